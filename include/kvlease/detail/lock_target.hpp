#pragma once

#include <kvlease/detail/request.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace kvlease::detail {

class Engine;

/// What sets one kind of lock apart for the acquire engine. Each script's file states its interface.
struct LockKind {
    const Script* acquire;
    const Script* handOver;
    const Script* release;
    const Script* renew;
    const Script* recount;
    std::string_view channelPrefix;
};

/// One named lock of one client. Immutable, and shared by the handles and holds of that lock.
struct LockTarget {
    std::shared_ptr<Engine> engine;
    const LockKind* kind = nullptr;
    std::string name;
    /// The name after `Config::nameMapper`.
    std::string key;
    std::string channel;
    std::size_t keyHash = 0;
};

/// Hash and equality for tables of locks. Handles of one lock may have different targets.
struct SameLock {
    std::size_t operator()(const LockTarget* target) const noexcept { return target->keyHash; }
    bool operator()(const LockTarget* left, const LockTarget* right) const noexcept {
        return left == right ||
               (left->keyHash == right->keyHash && left->engine == right->engine && left->key == right->key);
    }
};

using SharedTarget = std::shared_ptr<const LockTarget>;

/// Throws `Error` if `name` cannot name a lock.
[[nodiscard]] SharedTarget makeLockTarget(std::shared_ptr<Engine> engine, const LockKind& kind, std::string_view name);

}  // namespace kvlease::detail
