#pragma once

#include <kvlease/lock.hpp>

#include <span>
#include <utility>
#include <vector>

namespace kvlease {

/// Several locks of one client, of any kinds and in any slots, taken all or none. It waits for them in the order of
/// their keys, so multi-locks cannot deadlock whatever order they were given in. It stores nothing of its own.
///
/// Its hold is valid while all of its members' are, and `lost()` fires when any is lost. A thread that locks it holds
/// each member as if it had locked that one itself.
class RMultiLock : public detail::Lockable<detail::Handle> {
public:
    /// Throws `Error` if there is no lock, if they are of several clients, or if two kinds have one name.
    explicit RMultiLock(std::span<const RLock> locks) : Lockable{targetFor(locks)} {}

private:
    static detail::SharedTarget targetFor(std::span<const RLock> locks) {
        std::vector<detail::SharedTarget> targets;
        targets.reserve(locks.size());
        for (const RLock& lock : locks) targets.push_back(targetOf(lock));
        return detail::makeMultiLockTarget(std::move(targets));
    }
};

}  // namespace kvlease
