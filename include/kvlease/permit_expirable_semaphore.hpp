#pragma once

#include <kvlease/detail/semaphore_kinds.hpp>
#include <kvlease/lease.hpp>
#include <kvlease/object.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease {

namespace detail {

struct DecodeReleased {
    void operator()(const Outcome& outcome) const {
        if (outcome.reply.integer == 0 && anyWereNamed)
            throw Error{errc::notOwner, source->describe() + ": a permit is unknown, has expired or was released"};
    }

    SharedTarget source;
    bool anyWereNamed = true;
};

struct DecodePermitLease {
    std::optional<std::chrono::milliseconds> operator()(const Outcome& outcome) const noexcept {
        return outcome.reply.integer == 0 ? std::nullopt : DecodeTimeToLive{}(outcome);
    }
};

}  // namespace detail

/// A semaphore whose permits are leases, shared with Java Redisson's `RPermitExpirableSemaphore`. They are renewed
/// while their `Lease` lives, unless the call names a lease time, and come back by themselves if the holder crashes.
/// One `Lease` has up to 10,000 permits, which are taken all at once.
class RPermitExpirableSemaphore : public RExpirable {
public:
    using RExpirable::RExpirable;

    /// Waits however long it takes: `Lease`. Fails as `RLock::acquire` does.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(Token&& token = {}) const {
        return acquire(1, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(FixedLease lease, Token&& token = {}) const {
        return acquire(1, lease, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(std::int64_t permits, Token&& token = {}) const {
        return take<detail::WhenStopped::fail>(permits, {}, {}, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquire(std::int64_t permits, FixedLease lease, Token&& token = {}) const {
        return take<detail::WhenStopped::fail>(permits, {}, lease, std::forward<Token>(token));
    }

    /// The `Lease` is empty if there are still too few permits after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Token&& token = {}) const {
        return tryAcquire(1, detail::noWait, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Token&& token = {}) const {
        return tryAcquire(permits, detail::noWait, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Token&& token = {}) const {
        return tryAcquire(1, wait, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, FixedLease lease, Token&& token = {}) const {
        return tryAcquire(1, wait, lease, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Duration lease, Token&& token = {}) const {
        return tryAcquire(1, wait, FixedLease{lease}, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Duration wait, Token&& token = {}) const {
        return take<detail::WhenStopped::answerEmpty>(permits, wait, {}, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Duration wait, FixedLease lease, Token&& token = {}) const {
        return take<detail::WhenStopped::answerEmpty>(permits, wait, lease, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Duration wait, Duration lease, Token&& token = {}) const {
        return tryAcquire(permits, wait, FixedLease{lease}, std::forward<Token>(token));
    }

    /// Gives back permits by their ids (`LeaseView::permitIds`, or Java's), whoever took them. Their `Lease` is lost.
    ///
    /// Fails    with `errc::notOwner`, and changes nothing, if one is unknown, has expired or was released already.
    template <detail::CallToken Token = detail::Blocking>
    auto release(std::span<const std::string> permitIds, Token&& token = {}) const {
        return perform(releasing(permitIds), std::forward<Token>(token),
                       detail::DecodeReleased{target(), !permitIds.empty()});
    }
    template <detail::CallToken Token = detail::Blocking>
    auto release(const std::string& permitId, Token&& token = {}) const {
        return release(std::span{&permitId, 1}, std::forward<Token>(token));
    }

    /// As `release`, but answers how many were given back, all or 0: `std::int64_t`. For one id, `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryRelease(std::span<const std::string> permitIds, Token&& token = {}) const {
        return perform<detail::DecodeInteger>(releasing(permitIds), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryRelease(const std::string& permitId, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(releasing({&permitId, 1}), std::forward<Token>(token));
    }

    /// Lets a permit expire `lease` from now, and answers whether it was still leased: `bool`. The `Lease` of a single
    /// permit in this client follows. A holder elsewhere learns of a shorter time only at its next renewal.
    template <detail::CallToken Token = detail::Blocking>
    auto updateLeaseTime(const std::string& permitId, Duration lease, Token&& token = {}) const {
        detail::Failure refusal = detail::checkAtLeast("a lease", lease, FixedLease::shortest);
        std::string id = detail::LeasedPermits::decodeIds({&permitId, 1}, refusal);
        detail::Request request = leaseRequest(id, detail::inMilliseconds(lease));
        request.grantingReply = detail::inMilliseconds(lease);
        return perform<detail::DecodeNonZero>({.request = std::move(request),
                                               .refusal = std::move(refusal),
                                               .limitsHolds = detail::HoldLimit{lease, std::move(id)},
                                               .wakesWaiters = true},
                                              std::forward<Token>(token));
    }

    /// `std::optional<std::chrono::milliseconds>`: empty if it is not leased, and `max()` if Java took it for ever.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getLeaseTime(const std::string& permitId, Token&& token = {}) const {
        detail::Failure refusal;
        const std::string id = detail::LeasedPermits::decodeIds({&permitId, 1}, refusal);
        return perform<detail::DecodePermitLease>({.request = leaseRequest(id, 0), .refusal = std::move(refusal)},
                                                  std::forward<Token>(token));
    }

    /// Creates the semaphore unless it exists, and answers whether it did: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto trySetPermits(std::int64_t permits, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(detail::Semaphore::trySetPermits(*target(), permits, {}),
                                              std::forward<Token>(token));
    }

    /// These two change the total, and take no permit from its holder.
    template <detail::CallToken Token = detail::Blocking>
    auto setPermits(std::int64_t total, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(
            {.request = detail::Request::run(detail::scripts::permitSet, detail::Resend::unsafe, target()->keys(),
                                             total, target()->channel),
             .refusal = detail::checkRange("permits", total, 0, detail::Semaphore::mostPermits),
             .wakesWaiters = true},
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addPermits(std::int64_t change, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(detail::Semaphore::addPermits(*target(), change),
                                              std::forward<Token>(token));
    }

    /// The free permits, the leased ones, and both together: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto availablePermits(Token&& token = {}) const {
        return count("available", std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto acquiredPermits(Token&& token = {}) const {
        return count("acquired", std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getPermits(Token&& token = {}) const {
        return count("all", std::forward<Token>(token));
    }

private:
    template <detail::WhenStopped Stopped, class Token>
    [[nodiscard]] auto take(std::int64_t permits, std::optional<Duration> wait, std::optional<FixedLease> lease,
                            Token&& token) const {
        return detail::drive<detail::DecodeLease, Stopped>(detail::AcquireTask{target(), wait, lease, permits},
                                                           std::forward<Token>(token));
    }

    template <class Token>
    [[nodiscard]] auto count(std::string_view which, Token&& token) const {
        return send<detail::DecodeInteger>(detail::Request::run(detail::scripts::permitCount, detail::Resend::harmless,
                                                                target()->keys(), which, target()->channel),
                                           std::forward<Token>(token));
    }

    [[nodiscard]] detail::CommandTask releasing(std::span<const std::string> permitIds) const {
        detail::Failure refusal;
        const std::string ids = detail::LeasedPermits::decodeIds(permitIds, refusal);
        return {.request = detail::Request::run(detail::scripts::permitReleaseIds, detail::Resend::unsafe,
                                                target()->keys(), ids, target()->channel),
                .refusal = std::move(refusal),
                .limitsHolds = detail::HoldLimit{.permitIds = ids},
                .wakesWaiters = true,
                .isRelease = true};
    }

    [[nodiscard]] detail::Request leaseRequest(std::string_view id, std::int64_t lease) const {
        return detail::Request::run(detail::scripts::permitLease, detail::Resend::harmless, target()->sideKeys.front(),
                                    id, lease);
    }
};

}  // namespace kvlease
