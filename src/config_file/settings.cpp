#include "config_file/settings.hpp"

#include "config_file/keys.hpp"
#include "config_file/readers.hpp"
#include "config_file/strings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kvlease::detail::config_file {

namespace {

std::string sectionsIn(Scope scope) {
    std::string names;
    for (const Key& key : allKeys()) {
        if ((key.opens & scope) != 0) names.append(names.empty() ? "" : " or ").append(key.name);
    }
    return names;
}

[[noreturn]] void refuseUnknown(const Value& entry, Scope scope) {
    const std::string written = upperCase(entry.printableKey());
    const auto distance = [&](const Key& key) { return editDistance(written, upperCase(key.name)); };
    const Key& nearest = *std::ranges::min_element(
        allKeys(), {}, [&](const Key& key) { return std::pair{distance(key), (key.scope & scope) == 0}; });
    // In {password: one,two}, the end of the password is a key without a value.
    if (!entry.isSet() && distance(nearest) > 2) entry.place.refuse("there is an unknown key without a value");
    if (entry.printableKey() != entry.key) entry.refuse("has stray characters in its key, or no space after its colon");
    entry.refuse(fmt::format("is not a known key; the nearest is {}", nearest.name));
}

void checkKeysOf(const Value& mapping, Scope scope) {
    for (const Value& entry : mapping.entries()) {
        const auto key = std::ranges::find(allKeys(), entry.key, &Key::name);
        if (key == allKeys().end()) refuseUnknown(entry, scope);
        if ((key->scope & scope) == 0) {
            entry.refuse(key->scope == in::root ? "belongs at the root" : "belongs in " + sectionsIn(key->scope));
        }
    }
}

/// Null if there is none. Its keys are checked.
const Value* findSection(const Value& root) {
    const Value* section = nullptr;
    for (const Value& entry : root.entries()) {
        const Scope scope = std::ranges::find(allKeys(), entry.key, &Key::name)->opens;
        if (scope == 0 || !entry.isSet()) continue;
        if (section != nullptr) entry.refuse(fmt::format("is a second section, after {}; keep one", section->key));
        checkKeysOf(entry, scope);
        section = &entry;
    }
    return section;
}

/// False if the value turns out to be null.
bool applyKey(const Key& key, const Value& written, Placeholders& placeholders, Draft& draft) {
    if (key.apply != nullptr) {
        // A section's values are expanded one by one, so that those without effect need no variables.
        const Value value = key.opens != 0 ? written : placeholders.expand(written);
        if (!value.isSet()) return false;
        key.apply(value, draft);
    } else if (key.refusal.empty() || (!key.harmlessClass.empty() && readRedissonClass(written) == key.harmlessClass)) {
        draft.noteWithoutEffect(key.name);
    } else {
        written.refuse(key.refusal);
    }
    return true;
}

}  // namespace

Config readSettings(const std::vector<Value>& documents, const Place& origin, Placeholders placeholders) {
    if (documents.empty()) origin.refuse("the configuration is empty");
    if (documents.size() > 1) documents[1].place.refuse("a Redisson configuration must be one document");
    const Value& root = documents.front();
    if (root.kind != Value::Kind::mapping) root.place.refuse("a configuration must be a YAML or JSON mapping");
    checkKeysOf(root, in::root);
    const Value* const section = findSection(root);

    Draft draft;
    for (const Key& key : allKeys()) {
        const Value* const atRoot = root.find(key.name);
        const Value* const inSection = section != nullptr ? section->find(key.name) : nullptr;
        if (atRoot != nullptr && applyKey(key, *atRoot, placeholders, draft)) {
            if (inSection != nullptr) draft.noteWithoutEffect(fmt::format("{}.{}", section->key, key.name));
        } else if (inSection != nullptr) {
            applyKey(key, *inSection, placeholders, draft);
        }
    }
    if (section == nullptr) root.place.refuse("there is no section; add " + sectionsIn(in::sections));
    return std::move(draft.config);
}

}  // namespace kvlease::detail::config_file
