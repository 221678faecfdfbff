#include "config_file/value.hpp"

#include "config_file/strings.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace kvlease::detail::config_file {

void Place::refuse(std::string_view cause) const {
    throw Error{errc::invalidConfig,
                line == 0 ? fmt::format("{}: {}", *file, cause) : fmt::format("{}:{}: {}", *file, line, cause)};
}

std::string_view Value::printableKey() const {
    constexpr std::size_t longest = 80;
    return std::string_view{key.begin(), std::ranges::find_if_not(key, isNameCharacter)}.substr(0, longest);
}

void Value::refuse(std::string_view complaint) const {
    place.refuse(fmt::format("{} {}", printableKey().empty() ? "this entry" : printableKey(), complaint));
}

const std::string& Value::text() const {
    if (kind != Kind::scalar) refuse("must be a single value; quote one that starts with [ or {");
    if (!tag.empty()) refuse("takes no tag; quote a value that starts with !");
    return scalar;
}

const std::vector<Value>& Value::items() const {
    if (kind != Kind::list) refuse("must be a list, such as [a, b]");
    return children;
}

const std::vector<Value>& Value::entries() const {
    const bool bareTag = kind == Kind::scalar && scalar.empty() && !tag.empty();
    if (kind != Kind::mapping && !bareTag) refuse("must be a mapping of keys to values");
    return children;
}

const Value* Value::find(std::string_view name) const {
    const auto entry = std::ranges::find(entries(), name, &Value::key);
    return entry != children.end() && entry->isSet() ? &*entry : nullptr;
}

}  // namespace kvlease::detail::config_file
