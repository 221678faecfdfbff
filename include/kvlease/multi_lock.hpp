#pragma once

#include <kvlease/detail/task_series.hpp>
#include <kvlease/lock.hpp>

#include <span>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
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

    /// Its members, in the order of their keys. Each can be asked for its state.
    [[nodiscard]] std::vector<RLock> getLocks() const {
        std::vector<RLock> locks;
        locks.reserve(target()->members.size());
        for (const detail::SharedTarget& member : target()->members) locks.emplace_back(member);
        return locks;
    }

    /// These do as `RObject`'s to one member after the other, and answer whether any existed: `bool`.
    /// A failure leaves the later members as they were.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto isExists(Token&& token = {}) const {
        return onEach(detail::AnyObject::exists, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto expire(Duration timeToLive, Token&& token = {}) const {
        return onEach([&](const detail::SharedTarget& member) { return detail::AnyObject::expire(member, timeToLive); },
                      std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto unlink(Token&& token = {}) const {
        return onEach(detail::AnyObject::unlink, std::forward<Token>(token));
    }

private:
    template <class MakeTask, class Token>
    auto onEach(const MakeTask& makeTask, Token&& token) const {
        std::vector<detail::CommandTask> tasks;
        tasks.reserve(target()->members.size());
        for (const detail::SharedTarget& member : target()->members) tasks.push_back(makeTask(member));
        return detail::driveSeries<bool>(std::move(tasks), std::forward<Token>(token));
    }

    static detail::SharedTarget targetFor(std::span<const RLock> locks) {
        std::vector<detail::SharedTarget> targets;
        targets.reserve(locks.size());
        for (const RLock& lock : locks) targets.push_back(targetOf(lock));
        return detail::makeMultiLockTarget(std::move(targets));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
