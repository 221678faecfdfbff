#pragma once

#include <kvlease/detail/permit_source.hpp>

#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

namespace kvlease {

/// `rate` tokens come back in each `interval`, evenly, and the bucket holds at most `burst`.
struct TokenRate {
    std::int64_t rate = 0;
    Duration interval = std::chrono::seconds{1};
    std::int64_t burst = rate;
};

struct RateDecision {
    bool allowed = false;
    /// Whole tokens in the bucket after this call.
    std::int64_t remaining = 0;
    /// If not allowed, how long until the bucket has as many as were asked for.
    std::chrono::milliseconds retryAfter{};

    explicit operator bool() const noexcept { return allowed; }
};

namespace detail {

struct TokenBucket {
    /// Lua counts nanoseconds exactly for 104 days.
    static constexpr std::chrono::days longestRefill{100};

    /// The scripts' last two arguments. Throws `Error` if `limit` makes no sense.
    static Words settingsFor(const TokenRate& limit) {
        constexpr std::int64_t longest = std::chrono::nanoseconds{longestRefill}.count();
        firstOf(checkPositive("a token bucket's interval", limit.interval),
                checkRange("a token bucket's rate", limit.rate, 1, limit.interval.value().count()))
            .throwIfSet();
        const std::int64_t cost = (limit.interval.value().count() + limit.rate - 1) / limit.rate;
        checkRange("a token bucket's burst, which must refill within 100 days,", limit.burst, 1, longest / cost)
            .throwIfSet();
        return Words::of(cost, limit.burst);
    }

    static Request acquire(const Target& bucket, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::bucketAcquire, Resend::unsafe, bucket.key, claim.permits, bucket.settings);
    }
};

inline constexpr Kind tokenBucket{.noun = "token bucket",
                                  .admission = Admission::shared,
                                  .mostPermits = std::chrono::nanoseconds{TokenBucket::longestRefill}.count(),
                                  .datesGrants = true,
                                  .acquire = TokenBucket::acquire};

struct DecodeRateDecision {
    RateDecision operator()(const Outcome& outcome) const noexcept {
        const std::vector<Reply>& refusal = outcome.reply.elements;
        if (refusal.size() != 2) return {.allowed = true, .remaining = outcome.reply.integer};
        return {.remaining = refusal[0].integer, .retryAfter = std::chrono::milliseconds{refusal[1].integer}};
    }
};

}  // namespace detail

/// A token bucket, on the server's clock. Make a handle for each tenant when you need it: there is no set-up call, and
/// a bucket that is full has no key. Java Redisson has no such object.
///
/// Asking for more than the burst fails with `errc::invalidArgument`. No request is resent: if its reply is lost it
/// fails with `errc::outcomeUnknown`.
class RTokenBucket : public detail::PermitSource {
public:
    using PermitSource::PermitSource;
    using PermitSource::tryAcquire;

    /// Takes `tokens` if the bucket has them, in one round trip: `RateDecision`. Taking 0 only looks.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t tokens, Token&& token = {}) const {
        return detail::drive<detail::DecodeRateDecision, detail::WhenStopped::answerEmpty>(
            detail::CommandTask{.target = target(),
                                .request = detail::Request::run(detail::scripts::bucketTry, detail::Resend::unsafe,
                                                                key(), tokens, target()->settings)
                                               .expecting(detail::Reply::Type::nil),
                                .refusal = detail::checkRange("tokens", tokens, 0, detail::tokenBucket.mostPermits)},
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto tryAcquire(Token&& token = {}) const {
        return tryAcquire(1, std::forward<Token>(token));
    }
};

}  // namespace kvlease
