#pragma once

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/tasks.hpp>
#include <kvlease/detail/thread_holds.hpp>
#include <kvlease/duration.hpp>
#include <kvlease/lease.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <system_error>
#include <utility>

namespace kvlease::detail {

/// The time until `deadline`. It cannot overflow, even for `time_point::max()`.
template <class Clock, class Unit>
[[nodiscard]] Duration timeUntil(std::chrono::time_point<Clock, Unit> deadline) {
    using Seconds = std::chrono::duration<double>;
    return Seconds{deadline.time_since_epoch()} - Seconds{Clock::now().time_since_epoch()};
}

/// Taking and giving up any kind of lock.
///
/// A hold belongs either to the calling thread (`lock`, `tryLock`, `unlock`; re-entrant) or to a `Lease` (`acquire`,
/// `tryAcquire`). It is renewed until it is released, unless the call names a lease time. A long pause or a server
/// failure can still end it: watch `lost()`. An outage is an error, never "busy". A grant that the caller did not
/// receive is released in the background and never renewed.
template <class Base>
class Lockable : public Base {
public:
    using Base::Base;

    /// Takes the lock for this thread, however long that takes. A thread that holds it gains one more hold, which
    /// keeps the first hold's renewal mode and never shortens its lease.
    ///
    /// Throws   `errc::cancelled` if stopped, `errc::lost` on re-entering a lost hold, and the cause of an outage
    ///          that has lasted `lockWatchdogTimeout`.
    void lock(const std::stop_token& stop = {}) const { lockForThisThread({this->target(), {}, {}}, stop); }
    void lock(FixedLease lease, const std::stop_token& stop = {}) const {
        lockForThisThread({this->target(), {}, lease}, stop);
    }

    /// As `lock`, but answers false if the lock is still busy after `wait`, or if stopped.
    [[nodiscard]] bool tryLock(Duration wait = noWait, const std::stop_token& stop = {}) const {
        return lockForThisThread({this->target(), wait, {}}, stop);
    }
    [[nodiscard]] bool tryLock(Duration wait, FixedLease lease, const std::stop_token& stop = {}) const {
        return lockForThisThread({this->target(), wait, lease}, stop);
    }
    [[nodiscard]] bool tryLock(Duration wait, Duration lease, const std::stop_token& stop = {}) const {
        return tryLock(wait, FixedLease{lease}, stop);
    }

    /// Gives up one of this thread's holds, even if the server cannot be told. A failure is returned and logged:
    /// `errc::notOwner`, `errc::lost`, or the cause of an outage.
    // NOLINTNEXTLINE(modernize-use-nodiscard): the standard guards discard it
    std::error_code unlock() const noexcept { return unlockForThisThread(this->target()); }

    /// The standard's TimedLockable, for `std::scoped_lock` and `std::unique_lock`.
    [[nodiscard]] bool try_lock() const { return tryLock(); }
    [[nodiscard]] bool try_lock_for(Duration wait) const { return tryLock(wait); }
    template <class Clock, class Unit>
    [[nodiscard]] bool try_lock_until(std::chrono::time_point<Clock, Unit> deadline) const {
        return tryLock(timeUntil(deadline));
    }

    /// These three need no round trip. After a loss they answer false, 0 and a view whose `lost()` is stopped.
    [[nodiscard]] bool isHeldByCurrentThread() const noexcept { return getHoldCount() > 0; }
    [[nodiscard]] std::size_t getHoldCount() const noexcept { return holdCountOfThisThread(this->target()); }
    [[nodiscard]] LeaseView currentHold() const { return LeaseView{holdOfThisThread(this->target())}; }

    /// Takes the lock as a `Lease`, however long that takes. Fails as `lock` does.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto acquire(Token&& token = {}) const {
        return take<WhenStopped::fail>({}, {}, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto acquire(FixedLease lease, Token&& token = {}) const {
        return take<WhenStopped::fail>({}, lease, std::forward<Token>(token));
    }

    /// As `acquire`, but the `Lease` is empty if the lock is still busy after `wait`, or if a stop token is stopped.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Token&& token = {}) const {
        return tryAcquire(noWait, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Token&& token = {}) const {
        return take<WhenStopped::answerEmpty>(wait, {}, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, FixedLease lease, Token&& token = {}) const {
        return take<WhenStopped::answerEmpty>(wait, lease, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Duration lease, Token&& token = {}) const {
        return tryAcquire(wait, FixedLease{lease}, std::forward<Token>(token));
    }

private:
    template <WhenStopped Stopped, class Token>
    [[nodiscard]] auto take(std::optional<Duration> wait, std::optional<FixedLease> lease, Token&& token) const {
        return drive<DecodeLease, Stopped>(AcquireTask{this->target(), wait, lease}, std::forward<Token>(token));
    }
};

}  // namespace kvlease::detail
