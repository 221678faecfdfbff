#include "config_file/spring.hpp"

#include "config_file/placeholders.hpp"
#include "config_file/readers.hpp"
#include "config_file/settings.hpp"
#include "config_file/strings.hpp"
#include "config_file/yaml.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace kvlease::detail::config_file {

namespace {

/// The first of these that is set is used.
constexpr std::array<std::string_view, 4> redissonProperties{
    "spring.redis.redisson.config", "spring.redis.redisson.file", "redisson.config", "redisson.file"};

/// The value at a dotted `name`, however the file splits that name between nesting and dots.
const Value* findProperty(const Value& mapping, std::string_view name) {  // NOLINT(misc-no-recursion): depth is limited
    const Value* found = nullptr;
    for (const Value& entry : mapping.children) {
        if (entry.key.empty() || !name.starts_with(entry.key)) continue;
        const std::string_view rest = name.substr(entry.key.size());
        const Value* match = rest.empty() ? &entry : nullptr;
        if (rest.starts_with('.')) match = findProperty(entry, rest.substr(1));
        if (match == nullptr) continue;
        if (found != nullptr) match->refuse("is given twice");
        found = match;
    }
    return found;
}

/// The value that says for which profiles `document` is; null if it is for all.
const Value* profileCondition(const Value& document) {
    for (const std::string_view name :
         {"spring.config.activate.on-profile", "spring.config.activate.onProfile", "spring.profiles"}) {
        const Value* const condition = findProperty(document, name);
        if (condition != nullptr && condition->isSet() && condition->kind != Value::Kind::mapping) return condition;
    }
    return nullptr;
}

bool isForProfile(const Value& document, const Value& condition, std::string_view profile) {
    std::string names;
    for (const Value& item : condition.kind == Value::Kind::list ? condition.items() : std::vector{condition}) {
        names += replaceAll(item.text(), "|", ",") + ',';
    }
    if (names.find_first_of("!&(") != std::string::npos) {
        const auto isInDocument = [&](std::string_view name) { return findProperty(document, name) != nullptr; };
        const bool mightApply = contains(names, "!") || (!profile.empty() && contains(names, profile));
        if (mightApply && std::ranges::any_of(redissonProperties, isInDocument)) {
            condition.refuse("is an expression, which is not evaluated here; list the profiles by name");
        }
        return false;
    }
    for (std::string_view rest = names; !rest.empty(); rest = splitOnce(rest, ",").second) {
        if (!profile.empty() && trim(splitOnce(rest, ",").first) == profile) return true;
    }
    return false;
}

/// The last document first, since it overrides the others.
std::vector<const Value*> activeDocuments(const std::vector<Value>& documents, const Place& file,
                                          std::string_view profile) {
    std::vector<const Value*> active;
    bool profileFound = profile.empty();
    for (const Value& document : documents) {
        const Value* const condition = profileCondition(document);
        if (condition != nullptr && !isForProfile(document, *condition, profile)) continue;
        profileFound = profileFound || condition != nullptr;
        active.push_back(&document);
    }
    if (!profileFound) file.refuse(fmt::format("no document is for the profile {}", profile));
    std::ranges::reverse(active);
    return active;
}

Config readNamedFile(const Value& location) {
    std::filesystem::path path = readPath(location);
    // To Spring, a plain path is a resource beside application.yml, and a file: URL starts at the working directory.
    if (!location.text().starts_with("file:")) path = std::filesystem::path{*location.place.file}.parent_path() / path;
    const std::vector<Value> documents = parseYamlFile(path.string(), location.place);
    if (isSpringFile(documents)) location.refuse("must name a Redisson configuration, not a Spring file");
    return readSettings(documents, location.place, {});
}

}  // namespace

bool isSpringFile(const std::vector<Value>& documents) {
    return std::ranges::any_of(documents, [](const Value& document) {
        return std::ranges::any_of(document.children, [](const Value& entry) {
            const std::string_view prefix = splitOnce(entry.key, ".").first;
            return prefix == "spring" || prefix == "redisson";
        });
    });
}

Config readSpringFile(const std::vector<Value>& documents, const Place& file, std::string_view profile) {
    const std::vector<const Value*> active = activeDocuments(documents, file, profile);
    const auto findActive = [&](std::string_view name) -> const Value* {
        for (const Value* document : active) {
            if (const Value* const value = findProperty(*document, name)) return value;
        }
        return nullptr;
    };
    for (const std::string_view name : redissonProperties) {
        const Value* const value = findActive(name);
        if (value == nullptr || !value->isSet()) continue;
        Placeholders placeholders{findActive, name.starts_with("spring.")};
        if (name.ends_with(".file")) return readNamedFile(placeholders.expand(*value));
        const bool isString = value->kind == Value::Kind::scalar;
        return readSettings(isString ? parseEmbeddedYaml(*value) : std::vector{*value}, value->place, placeholders);
    }
    file.refuse(
        "this Spring file sets neither spring.redis.redisson.config nor spring.redis.redisson.file; Spring's own Redis "
        "keys are not read, and a profile's document only if the profile is named");
}

}  // namespace kvlease::detail::config_file
