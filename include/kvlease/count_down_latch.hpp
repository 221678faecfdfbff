#pragma once

#include <kvlease/object.hpp>

#include <cstdint>
#include <limits>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

namespace detail {

struct Latch {
    static void deriveNames(Target& latch) {
        latch.channel = "redisson_countdownlatch__channel__{" + latch.key + '}';  // whatever braces the name has
        latch.sideKeys = {latch.withOwnSuffix("kvlease_rounds")};
    }

    static Request await(const Target& latch, const Claim& claim, std::int64_t /*markLease*/) {
        return Request::run(scripts::latchAwait, Resend::harmless, latch.keys(), claim.terms.length.count());
    }
    static Request unlink(const Target& latch) {
        return Request::run(scripts::latchUnlink, Resend::unsafe, latch.keys(), latch.channel);
    }
};

inline constexpr Kind latch{.noun = "latch",
                            .deriveNames = Latch::deriveNames,
                            .admission = Admission::gate,
                            .acquire = Latch::await,
                            .unlink = Latch::unlink};

}  // namespace detail

/// Lets callers wait until a count has reached zero, shared with Java Redisson's `RCountDownLatch`. A latch that does
/// not exist is open, so `unlink` and expiry open it too. It can be set again at once: the waiters of the round that
/// has ended still return.
class RCountDownLatch : public RExpirable {
public:
    using RExpirable::RExpirable;

    /// Sets the count if the latch is open, and answers whether it was: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto trySetCount(std::int64_t count, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(
            {.request = detail::Request::run(detail::scripts::latchTrySet, detail::Resend::unsafe, target()->keys(),
                                             count, target()->channel),
             .refusal = detail::checkRange("the count", count, 0, std::numeric_limits<std::int64_t>::max())},
            std::forward<Token>(token));
    }

    /// Does nothing to an open latch. It is never resent: if its reply is lost it fails with `errc::outcomeUnknown`.
    template <detail::CallToken Token = detail::Blocking>
    auto countDown(Token&& token = {}) const {
        return perform<detail::DecodeNothing>(
            {.request = detail::Request::run(detail::scripts::latchCountDown, detail::Resend::unsafe, target()->keys(),
                                             target()->channel),
             .isRelease = true},
            std::forward<Token>(token));
    }

    /// `std::int64_t`
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getCount(Token&& token = {}) const {
        return send(detail::Request::onKey(detail::Resend::harmless, "GET", key()), std::forward<Token>(token),
                    detail::DecodeStoredInteger{target()});
    }

    /// Waits until the latch is open. Fails as `RLock::acquire` does.
    template <detail::CallToken Token = detail::Blocking>
    auto await(Token&& token = {}) const {
        return detail::drive<detail::DecodeNothing>(detail::AcquireTask{target()}, std::forward<Token>(token));
    }

    /// `bool`: false if it is still closed after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto await(Duration wait, Token&& token = {}) const {
        return detail::drive<detail::DecodeNonZero, detail::WhenStopped::answerEmpty>(
            detail::AcquireTask{target(), wait}, std::forward<Token>(token));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
