#include <kvlease/detail/target.hpp>

#include "coordination/engine.hpp"
#include "coordination/key_names.hpp"
#include "core/text.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

constexpr Kind multiLock{.noun = "multi-lock"};

void requireOneSlot(const Config& config, const Target& target) {
    const auto check = [&](const std::string& derived) {
        if (derived.empty() || shareSlot(config, target.key, derived)) return;
        throw Error{errc::invalidArgument,
                    fmt::format("on a cluster, the braces in the name of {} put {} in another slot; they must form a "
                                "hash tag such as {{tenant}}:order, and a latch's name can have none",
                                target.describe(), quote(derived))};
    };
    check(target.channel);
    std::ranges::for_each(target.sideKeys, check);
}

}  // namespace

// Redisson's rule looks only for an opening brace.

std::string Target::withPrefix(std::string_view prefix) const {
    return contains(key, "{") ? fmt::format("{}:{}", prefix, key) : fmt::format("{}:{{{}}}", prefix, key);
}

std::string Target::withSuffix(std::string_view suffix) const {
    return contains(key, "{") ? fmt::format("{}:{}", key, suffix) : fmt::format("{{{}}}:{}", key, suffix);
}

std::string Target::withOwnSuffix(std::string_view suffix) const {
    return withSuffix(suffix) + (contains(key, "{") ? ":tagged" : "");
}

const std::string& Target::clientId() const noexcept { return engine->id(); }

Words Target::keys(std::size_t sideKeyLimit) const {
    Words words = Words::of(key);
    for (std::size_t index = 0; index < std::min(sideKeys.size(), sideKeyLimit); ++index) words.add(sideKeys[index]);
    return words;
}

std::string Target::describe() const { return fmt::format("{} {}", kind->noun, quote(key)); }

Failure Target::blame(const Failure& failure) const {
    return failure ? Failure{failure.code, fmt::format("{}: {}", describe(), failure.cause)} : failure;
}

SharedTarget makeTarget(std::shared_ptr<Engine> engine, const Kind& kind, std::string_view name, Words settings) {
    if (name.empty()) throw Error{errc::invalidArgument, fmt::format("the {}'s name must not be empty", kind.noun)};
    const Config& config = engine->runtime().config();
    auto target = std::make_shared<Target>();
    target->engine = std::move(engine);
    target->kind = &kind;
    target->name = name;
    target->key = keyFor(config, name);
    target->keyHash = std::hash<std::string>{}(target->key);
    target->settings = std::move(settings);
    if (kind.deriveNames != nullptr) {
        kind.deriveNames(*target);
        requireOneSlot(config, *target);
    }
    return target;
}

SharedTarget asKind(const Target& target, const Kind& kind) {
    auto other = std::make_shared<Target>(target);
    other->kind = &kind;
    return other;
}

SharedTarget makeMultiLockTarget(std::vector<SharedTarget> locks) {
    if (locks.empty()) throw Error{errc::invalidArgument, "a multi-lock needs at least one lock"};
    std::ranges::sort(locks, {}, [](const SharedTarget& lock) -> const std::string& { return lock->key; });
    auto multi = std::make_shared<Target>(Target{.engine = locks.front()->engine, .kind = &multiLock});
    for (SharedTarget& lock : locks) {
        if (lock->engine != multi->engine)
            throw Error{errc::invalidArgument, lock->describe() + " is of another client than the other locks"};
        if (!multi->members.empty() && multi->members.back()->key == lock->key) {
            if (*multi->members.back()->kind == *lock->kind) continue;
            throw Error{errc::invalidArgument, fmt::format("{} and {} exclude each other",
                                                           multi->members.back()->describe(), lock->describe())};
        }
        multi->name += (multi->members.empty() ? "" : ", ") + lock->name;
        multi->members.push_back(std::move(lock));
    }
    multi->key = multi->name;
    return multi;
}

}  // namespace kvlease::detail
