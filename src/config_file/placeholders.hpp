#pragma once

#include "config_file/value.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace kvlease::detail::config_file {

/// Hides the braces of each `${...}` from the YAML parser, to which they are structure inside `[]` and `{}`.
[[nodiscard]] std::string maskPlaceholders(std::string_view text);
[[nodiscard]] std::string unmaskPlaceholders(std::string_view text);

/// Expands `${NAME}`, `${NAME:-default}` and `${NAME:default}`. It works on parsed values, so what a variable holds
/// cannot change the structure.
class Placeholders {
public:
    /// Returns the value of a dotted name elsewhere in a Spring file, or null.
    using PropertyFinder = std::function<const Value*(std::string_view name)>;

    /// Knows only the environment.
    Placeholders() = default;
    /// `expandedBySpring` says that on the Java side, Spring sees the placeholders before Redisson does.
    Placeholders(PropertyFinder findProperty, bool expandedBySpring)
        : findProperty_{std::move(findProperty)}, expandedBySpring_{expandedBySpring} {}

    /// Expands everything in `value`. Refuses a name that has neither a value nor a default.
    [[nodiscard]] Value expand(Value value);

private:
    [[nodiscard]] std::string expandText(std::string_view text, const Place& place, int depth);
    [[nodiscard]] std::optional<std::string> lookUp(std::string_view name, const Place& place, int depth);
    void expandScalar(Value& value);

    PropertyFinder findProperty_;
    bool expandedBySpring_ = false;
    std::size_t lookUps_ = 0;
    std::size_t bytesAdded_ = 0;
};

}  // namespace kvlease::detail::config_file
