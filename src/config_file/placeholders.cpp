#include "config_file/placeholders.hpp"

#include "config_file/strings.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace kvlease::detail::config_file {

namespace {

constexpr std::size_t longestPlaceholder = 1'024;
constexpr std::size_t mostLookUps = 2'000;
constexpr int deepestReference = 16;

// Noncharacters, which Unicode reserves for a program's internal use.
constexpr std::string_view openingMask = "\xEF\xB7\x90";
constexpr std::string_view closingMask = "\xEF\xB7\x91";

struct Placeholder {
    std::size_t start;
    std::size_t size;
    std::string_view name;
    std::optional<std::string_view> fallback;
    /// Redisson's `:-`, as opposed to Spring's `:`.
    bool dashed;
};

/// What is between the braces of the `${` that starts `text`, if it closes on its line.
std::optional<std::string_view> bodyOf(std::string_view text) {
    int open = 0;
    for (std::size_t index = 1; index < std::min(text.size(), longestPlaceholder) && text[index] != '\n'; ++index) {
        if (text[index] == '{' && text[index - 1] == '$' && ++open > deepestReference) break;
        if (text[index] == '}' && --open == 0) return text.substr(2, index - 2);
    }
    return std::nullopt;
}

std::optional<Placeholder> firstPlaceholder(std::string_view text) {
    for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${", start + 1)) {
        const std::string_view body = bodyOf(text.substr(start)).value_or("");
        const auto [name, rest] = splitOnce(body, ":");
        if (name.empty() || !std::ranges::all_of(name, isNameCharacter)) continue;
        Placeholder found{.start = start, .size = body.size() + 3, .name = name, .dashed = rest.starts_with('-')};
        if (name != body) found.fallback = rest.substr(found.dashed ? 1 : 0);
        return found;
    }
    return std::nullopt;
}

std::optional<std::string> environmentVariable(const std::string& name) {
    const char* const value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): the library never sets one
    return value == nullptr ? std::nullopt : std::optional<std::string>{value};
}

/// Spring also finds `redis.host` in the variable `REDIS_HOST`.
std::string springVariableName(std::string_view name) {
    return replaceAll(replaceAll(upperCase(name), ".", "_"), "-", "_");
}

bool isQuoted(std::string_view text) {
    return text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
}

}  // namespace

std::string maskPlaceholders(std::string_view text) {
    std::string masked;
    while (const auto placeholder = firstPlaceholder(text)) {
        masked += text.substr(0, placeholder->start);
        const std::string whole{text.substr(placeholder->start, placeholder->size)};
        masked += replaceAll(replaceAll(whole, "{", openingMask), "}", closingMask);
        text.remove_prefix(placeholder->start + placeholder->size);
    }
    return masked += text;
}

std::string unmaskPlaceholders(std::string_view text) {
    return replaceAll(replaceAll(text, openingMask, "{"), closingMask, "}");
}

// NOLINTBEGIN(misc-no-recursion): bounded by the parser's nesting limit and by deepestReference

Value Placeholders::expand(Value value) {
    if (value.kind == Value::Kind::scalar) expandScalar(value);
    for (Value& child : value.children) {
        // Errors about a list's item name the list.
        child.key =
            value.kind == Value::Kind::list ? std::string{value.printableKey()} : expandText(child.key, child.place, 0);
        child = expand(std::move(child));
    }
    return value;
}

void Placeholders::expandScalar(Value& value) {
    const std::string written = std::exchange(value.scalar, expandText(value.scalar, value.place, 0));
    // Redisson substitutes before it parses, so a default that makes up an unquoted value may be null, or quoted.
    const auto placeholder = firstPlaceholder(written);
    const bool isDefault = placeholder && placeholder->size == written.size() && placeholder->fallback == value.scalar;
    if (!value.unquoted || !isDefault) return;
    if (value.scalar == "null" || value.scalar == "~") value.kind = Value::Kind::null;
    if (isQuoted(value.scalar)) value.scalar = value.scalar.substr(1, value.scalar.size() - 2);
}

std::string Placeholders::expandText(std::string_view text, const Place& place, int depth) {
    std::string expanded;
    while (const auto placeholder = firstPlaceholder(text)) {
        std::optional<std::string> replacement = lookUp(placeholder->name, place, depth);
        if (!replacement && !placeholder->fallback) {
            place.refuse(fmt::format("the variable {} is not set and has no default", placeholder->name));
        }
        if (!replacement && placeholder->dashed && expandedBySpring_) {
            place.refuse(fmt::format(
                "the variable {0} is not set, and Spring would keep the - of its default; write ${{{0}:default}}",
                placeholder->name));
        }
        if (!replacement) replacement = expandText(*placeholder->fallback, place, depth + 1);
        bytesAdded_ += replacement->size();
        if (bytesAdded_ > sizeLimit) place.refuse("placeholders expand to more than 1 MiB");
        expanded.append(text.substr(0, placeholder->start)).append(*replacement);
        text.remove_prefix(placeholder->start + placeholder->size);
    }
    return expanded += text;
}

std::optional<std::string> Placeholders::lookUp(std::string_view name, const Place& place, int depth) {
    if (depth > deepestReference) place.refuse(fmt::format("${{{}}} refers to itself, or is nested too deeply", name));
    if (++lookUps_ > mostLookUps) place.refuse("there are too many placeholders");
    if (auto value = environmentVariable(std::string{name}); value || !findProperty_) return value;
    if (auto value = environmentVariable(springVariableName(name))) return value;
    const Value* const property = findProperty_(name);
    if (property == nullptr) return std::nullopt;
    return property->isSet() ? expandText(property->text(), property->place, depth + 1) : "";
}

// NOLINTEND(misc-no-recursion)

}  // namespace kvlease::detail::config_file
