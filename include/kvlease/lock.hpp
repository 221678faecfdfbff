#pragma once

#include <kvlease/detail/lock_kinds.hpp>
#include <kvlease/detail/lockable.hpp>
#include <kvlease/object.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kvlease {

/// A lock as the server had it at one instant.
struct LockState {
    /// Owner ids, each of which starts with its client's id. A writer's ends in `:write`.
    std::vector<std::string> owners;
    std::optional<std::chrono::milliseconds> remainTimeToLive;
    /// The clients that listen for its release on its master, or that are in its queue.
    std::int64_t waitingClients = 0;
    /// A fair lock's waiters, first to last.
    std::vector<std::string> queue;
};

namespace detail {

struct DecodeLockState {
    LockState operator()(Outcome& outcome) const;
};

}  // namespace detail

/// A distributed mutex, shared with Java Redisson's `RLock` of the same name. No order of turns is promised.
/// The other kinds of lock are `RLock`s too.
class RLock : public detail::Lockable<RObject> {
public:
    using Lockable::Lockable;

    /// Whether anyone holds the lock: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto isLocked(Token&& token = {}) const {
        return send<detail::DecodeNonZero>(target()->kind->isLocked(*target()), std::forward<Token>(token));
    }

    /// What is left of the current holder's lease: `std::optional<std::chrono::milliseconds>`, empty if the lock is
    /// free, and `max()` if something other than a lock client left the key without an expiry. It follows `readMode`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto remainTimeToLive(Token&& token = {}) const {
        return send<detail::DecodeTimeToLive>(
            detail::Request::checkedRead(detail::Words::of("HLEN", key()), "PTTL", key()).followingReadMode(),
            std::forward<Token>(token));
    }

    /// Who holds it, for how long, and who waits: `LockState`. Either side of a read-write lock describes the whole.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getState(Token&& token = {}) const {
        const bool hasQueue = target()->kind->admission == detail::Admission::fair;
        return send<detail::DecodeLockState>(
            detail::Request::runAlone(detail::scripts::lockInspect, detail::Resend::harmless,
                                      target()->keys(hasQueue ? 1 : 0), target()->channel),
            std::forward<Token>(token));
    }

    /// Frees the lock whoever holds it, and answers whether anyone did: `bool`. A holder in another client learns of
    /// it at its next renewal. It is never resent, since that could evict the next holder too.
    template <detail::CallToken Token = detail::Blocking>
    auto forceUnlock(Token&& token = {}) const {
        return perform<detail::DecodeNonZero>({.request = target()->kind->forceUnlock(*target()),
                                               .limitsHolds = detail::HoldLimit{},
                                               .wakesWaiters = true},
                                              std::forward<Token>(token));
    }
};

/// A lock that is granted in the order in which it was asked for, across all clients. A call that does not wait never
/// joins the queue, and fails while anyone is in it. `unlink` also deletes the queue.
class RFairLock : public RLock {
public:
    using RLock::RLock;
};

}  // namespace kvlease
