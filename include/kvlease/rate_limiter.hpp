#pragma once

#include <kvlease/detail/permit_source.hpp>

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease {

enum class RateType {
    overall,    ///< All clients share the rate.
    perClient,  ///< Each `Client` has the whole rate.
};

struct RateLimiterConfig {
    RateType rateType = RateType::overall;
    std::int64_t rate = 0;
    std::chrono::milliseconds rateInterval{};
    /// Zero for none.
    std::chrono::milliseconds keepAliveTime{};

    bool operator==(const RateLimiterConfig&) const = default;
};

namespace detail {

struct RateLimiter {
    /// Lua counts exactly up to 2^53.
    static constexpr std::int64_t highestRate = std::int64_t{1} << 52;

    static void deriveNames(Target& limiter) {
        const std::string value = limiter.withSuffix("value");
        const std::string log = limiter.withSuffix("permits");
        const std::string own = ':' + limiter.clientId();
        limiter.sideKeys = {value, log, value + own, log + own, limiter.withSuffix("kvlease_rate") + own};
    }

    static Request acquire(const Target& limiter, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::limiterAcquire, Resend::harmless, limiter.keys(), claim.owner, claim.permits);
    }
    static Request undo(const Target& limiter, const Claim& claim) {
        return Request::run(scripts::limiterUndo, Resend::harmless, limiter.keys(), claim.owner, claim.permits);
    }
};

inline constexpr Kind rateLimiter{.noun = "rate limiter",
                                  .deriveNames = RateLimiter::deriveNames,
                                  .ownedSideKeys = 5,
                                  .admission = Admission::shared,
                                  .ownerForm = OwnerForm::binary,
                                  .mostPermits = std::numeric_limits<std::uint32_t>::max(),
                                  .datesGrants = true,
                                  .acquire = RateLimiter::acquire,
                                  .release = RateLimiter::undo};

struct DecodeRateLimiterConfig {
    std::optional<RateLimiterConfig> operator()(const Outcome& outcome) const {
        const std::vector<Reply>& fields = outcome.reply.elements;
        if (fields.size() != 4 || fields[0].type == Reply::Type::nil) return std::nullopt;
        return RateLimiterConfig{storedInteger(fields[0], *source) == 0 ? RateType::overall : RateType::perClient,
                                 storedInteger(fields[1], *source),
                                 std::chrono::milliseconds{storedInteger(fields[2], *source)},
                                 std::chrono::milliseconds{storedInteger(fields[3], *source)}};
    }

    SharedTarget source;
};

}  // namespace detail

/// Grants at most `rate` permits in any `interval`, on the server's clock; shared with Java Redisson's `RRateLimiter`.
/// Each grant comes back whole, one interval after it was made, and takes memory until then.
///
/// Acquiring fails with `errc::notConfigured` if there is no rate, and `errc::invalidArgument` for more permits than
/// the rate. A grant counts once, however often its request is resent.
class RRateLimiter : public detail::CountedPermits {
public:
    using CountedPermits::CountedPermits;

    /// Sets the rate unless there is one, and answers whether it did: `bool`. With a `keepAliveTime`, which must be at
    /// least the interval, the limiter is deleted once it has not been used for that long.
    template <detail::CallToken Token = detail::Blocking>
    auto trySetRate(RateType type, std::int64_t rate, Duration interval, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(setting("new", type, rate, interval, {}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto trySetRate(RateType type, std::int64_t rate, Duration interval, Duration keepAliveTime,
                    Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(setting("new", type, rate, interval, keepAliveTime),
                                              std::forward<Token>(token));
    }

    /// Sets the rate, and forgets the grants so far; with `RateType::perClient`, only this client's.
    template <detail::CallToken Token = detail::Blocking>
    auto setRate(RateType type, std::int64_t rate, Duration interval, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(setting("reset", type, rate, interval, {}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto setRate(RateType type, std::int64_t rate, Duration interval, Duration keepAliveTime,
                 Token&& token = {}) const {
        return perform<detail::DecodeNothing>(setting("reset", type, rate, interval, keepAliveTime),
                                              std::forward<Token>(token));
    }

    /// Changes the rate if there is one, and answers whether there was: `bool`. The grants so far count against it.
    template <detail::CallToken Token = detail::Blocking>
    auto updateRate(RateType type, std::int64_t rate, Duration interval, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(setting("update", type, rate, interval, {}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto updateRate(RateType type, std::int64_t rate, Duration interval, Duration keepAliveTime,
                    Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(setting("update", type, rate, interval, keepAliveTime),
                                              std::forward<Token>(token));
    }

    /// Gives permits back early, out of the oldest grants. It is never resent.
    template <detail::CallToken Token = detail::Blocking>
    auto release(std::int64_t permits, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(
            {.request = detail::Request::run(detail::scripts::limiterRelease, detail::Resend::unsafe, target()->keys(),
                                             permits),
             .refusal = detail::checkRange("permits", permits, 0, detail::RateLimiter::highestRate),
             .wakesWaiters = true},
            std::forward<Token>(token));
    }

    /// `std::int64_t`
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto availablePermits(Token&& token = {}) const {
        return send<detail::DecodeInteger>(
            detail::Request::run(detail::scripts::limiterAvailable, detail::Resend::harmless, target()->keys()),
            std::forward<Token>(token));
    }

    /// `std::optional<RateLimiterConfig>`, empty if there is no rate.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getConfig(Token&& token = {}) const {
        return send(detail::Request::onKey(detail::Resend::harmless, "HMGET", key(), "type", "rate", "interval",
                                           "keepAliveTime"),
                    std::forward<Token>(token), detail::DecodeRateLimiterConfig{target()});
    }

private:
    [[nodiscard]] detail::CommandTask setting(std::string_view mode, RateType type, std::int64_t rate,
                                              Duration interval, std::optional<Duration> keepAliveTime) const {
        const std::chrono::milliseconds window{detail::inMilliseconds(interval)};
        const std::chrono::milliseconds keepAlive{keepAliveTime ? detail::inMilliseconds(*keepAliveTime) : 0};
        return {
            .request =
                detail::Request::run(detail::scripts::limiterSet, detail::Resend::unsafe, target()->keys(), rate,
                                     window.count(), type == RateType::overall ? "0" : "1", keepAlive.count(), mode),
            .refusal = detail::firstOf(
                detail::checkRange("the rate", rate, 1, detail::RateLimiter::highestRate),
                detail::checkPositive("the interval", interval),
                keepAlive.count() == 0 ? detail::Failure{} : detail::checkAtLeast("keepAliveTime", keepAlive, window)),
            .wakesWaiters = true};
    }
};

}  // namespace kvlease
