#pragma once

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/lock_target.hpp>
#include <kvlease/detail/scripts.hpp>
#include <kvlease/detail/tasks.hpp>
#include <kvlease/detail/thread_holds.hpp>
#include <kvlease/duration.hpp>
#include <kvlease/lease.hpp>

#include <chrono>
#include <cstddef>
#include <optional>
#include <stop_token>
#include <string>
#include <system_error>
#include <utility>

namespace kvlease {

namespace detail {

inline constexpr LockKind plainLock{.acquire = &scripts::lockAcquire,
                                    .handOver = &scripts::lockHandOver,
                                    .release = &scripts::lockRelease,
                                    .renew = &scripts::lockRenew,
                                    .recount = &scripts::lockRecount,
                                    .channelPrefix = "redisson_lock__channel"};

struct DecodeTimeToLive {
    std::optional<std::chrono::milliseconds> operator()(const Outcome& outcome) const noexcept {
        constexpr int noExpiry = -1;
        if (outcome.reply.type != Reply::Type::integer || outcome.reply.integer < noExpiry) return std::nullopt;
        if (outcome.reply.integer == noExpiry) return std::chrono::milliseconds::max();
        return std::chrono::milliseconds{outcome.reply.integer};
    }
};

}  // namespace detail

/// A distributed mutex, shared with Java Redisson's `RLock` of the same name. No order of turns is promised.
///
/// The handle is cheap, copyable and thread-safe, and holds nothing itself. A hold belongs either to the calling
/// thread (`lock`, `tryLock`, `unlock`; re-entrant) or to a `Lease` (`acquire`, `tryAcquire`). It is renewed until it
/// is released, unless the call names a lease time. A long pause or a server failure can still end it: watch `lost()`.
///
/// A trailing `token` is nothing (block), a `std::stop_token` (block until stopped), or, with <kvlease/asio.hpp>,
/// a completion token. Blocking calls throw `Error`; an outage is an error, never "busy". A grant that the caller
/// did not receive is released in the background and never renewed.
class RLock {
public:
    explicit RLock(detail::SharedTarget target) noexcept : target_{std::move(target)} {}

    [[nodiscard]] const std::string& getName() const noexcept { return target_->name; }

    /// Takes the lock for this thread, however long that takes. A thread that holds it gains one more hold, which
    /// keeps the first hold's renewal mode and never shortens its lease.
    ///
    /// Throws   `errc::cancelled` if stopped, `errc::lost` on re-entering a lost hold, and the cause of an outage
    ///          that has lasted `lockWatchdogTimeout`.
    void lock(const std::stop_token& stop = {}) const { detail::lockForThisThread({target_, {}, {}}, stop); }
    void lock(FixedLease lease, const std::stop_token& stop = {}) const {
        detail::lockForThisThread({target_, {}, lease}, stop);
    }

    /// As `lock`, but answers false if the lock is still busy after `wait`, or if stopped.
    [[nodiscard]] bool tryLock(Duration wait = noWait, const std::stop_token& stop = {}) const {
        return detail::lockForThisThread({target_, wait, {}}, stop);
    }
    [[nodiscard]] bool tryLock(Duration wait, FixedLease lease, const std::stop_token& stop = {}) const {
        return detail::lockForThisThread({target_, wait, lease}, stop);
    }
    [[nodiscard]] bool tryLock(Duration wait, Duration lease, const std::stop_token& stop = {}) const {
        return tryLock(wait, FixedLease{lease}, stop);
    }

    /// Gives up one of this thread's holds, even if the server cannot be told. A failure is returned and logged:
    /// `errc::notOwner`, `errc::lost`, or the cause of an outage.
    // NOLINTNEXTLINE(modernize-use-nodiscard): the standard guards discard it
    std::error_code unlock() const noexcept { return detail::unlockForThisThread(*target_); }

    /// The standard's TimedLockable, for `std::scoped_lock` and `std::unique_lock`.
    [[nodiscard]] bool try_lock() const { return tryLock(); }
    [[nodiscard]] bool try_lock_for(Duration wait) const { return tryLock(wait); }
    template <class Clock, class Unit>
    [[nodiscard]] bool try_lock_until(std::chrono::time_point<Clock, Unit> deadline) const {
        using Seconds = std::chrono::duration<double>;  // cannot overflow, even for time_point::max()
        return tryLock(Seconds{deadline.time_since_epoch()} - Seconds{Clock::now().time_since_epoch()});
    }

    /// These three need no round trip. After a loss they answer false, 0 and a view whose `lost()` is stopped.
    [[nodiscard]] bool isHeldByCurrentThread() const noexcept { return getHoldCount() > 0; }
    [[nodiscard]] std::size_t getHoldCount() const noexcept { return detail::holdCountOfThisThread(*target_); }
    [[nodiscard]] LeaseView currentHold() const noexcept { return LeaseView{detail::holdOfThisThread(*target_)}; }

    /// Takes the lock as a `Lease`, however long that takes. Fails as `lock` does.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(Token&& token = {}) const {
        return take<detail::WhenStopped::fail>({}, {}, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(FixedLease lease, Token&& token = {}) const {
        return take<detail::WhenStopped::fail>({}, lease, std::forward<Token>(token));
    }

    /// As `acquire`, but the `Lease` is empty if the lock is still busy after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Token&& token = {}) const {
        return tryAcquire(noWait, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Token&& token = {}) const {
        return take<detail::WhenStopped::answerEmpty>(wait, {}, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, FixedLease lease, Token&& token = {}) const {
        return take<detail::WhenStopped::answerEmpty>(wait, lease, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Duration lease, Token&& token = {}) const {
        return tryAcquire(wait, FixedLease{lease}, std::forward<Token>(token));
    }

    /// Whether anyone holds the lock: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto isLocked(Token&& token = {}) const {
        // No owner has an empty id, so this write changes nothing, but a demoted master refuses it.
        auto request =
            detail::Request::checkedRead(detail::Words{}.add("HDEL").add(target_->key).add(""), "HLEN", target_->key);
        return detail::drive<detail::DecodeNonZero>(detail::CommandTask{target_, std::move(request)},
                                                    std::forward<Token>(token));
    }

    /// What is left of the current holder's lease: `std::optional<std::chrono::milliseconds>`, empty if the lock is
    /// free, and `max()` if something other than a lock client left the key without an expiry. It follows `readMode`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto remainTimeToLive(Token&& token = {}) const {
        auto request =
            detail::Request::checkedRead(detail::Words{}.add("HLEN").add(target_->key), "PTTL", target_->key);
        request.mayUseReplica = true;
        return detail::drive<detail::DecodeTimeToLive>(detail::CommandTask{target_, std::move(request)},
                                                       std::forward<Token>(token));
    }

    /// Frees the lock whoever holds it, and answers whether anyone did: `bool`. A holder in another client learns of
    /// it at its next renewal. It is never resent, since that could evict the next holder too.
    template <detail::CallToken Token = detail::Blocking>
    auto forceUnlock(Token&& token = {}) const {
        auto request = detail::Request::run(detail::scripts::lockForceUnlock, detail::Resend::unsafe, target_->key,
                                            target_->channel);
        return detail::drive<detail::DecodeNonZero>(
            detail::CommandTask{.target = target_, .request = std::move(request), .evictsHolder = true},
            std::forward<Token>(token));
    }

private:
    static constexpr Duration noWait = std::chrono::seconds::zero();

    template <detail::WhenStopped Stopped, class Token>
    [[nodiscard]] auto take(std::optional<Duration> wait, std::optional<FixedLease> lease, Token&& token) const {
        return detail::drive<detail::DecodeLease, Stopped>(detail::AcquireTask{target_, wait, lease},
                                                           std::forward<Token>(token));
    }

    detail::SharedTarget target_;
};

}  // namespace kvlease
