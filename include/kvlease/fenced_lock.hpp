#pragma once

#include <kvlease/lock.hpp>

#include <cstdint>
#include <optional>
#include <stop_token>
#include <utility>

namespace kvlease {

/// A lock whose every hold has a higher `fencingToken()` than the one before. A store that refuses a token lower than
/// one it has seen is safe from a holder that was paused past its lease. A re-entry keeps the token.
class RFencedLock : public RLock {
public:
    using RLock::RLock;

    /// As `lock` and `tryLock`, but they answer with the token.
    [[nodiscard]] std::int64_t lockAndGetToken(const std::stop_token& stop = {}) const {
        lock(stop);
        return currentToken();
    }
    [[nodiscard]] std::int64_t lockAndGetToken(FixedLease lease, const std::stop_token& stop = {}) const {
        lock(lease, stop);
        return currentToken();
    }
    [[nodiscard]] std::optional<std::int64_t> tryLockAndGetToken(Duration wait = detail::noWait,
                                                                 const std::stop_token& stop = {}) const {
        return tryLock(wait, stop) ? std::optional{currentToken()} : std::nullopt;
    }
    [[nodiscard]] std::optional<std::int64_t> tryLockAndGetToken(Duration wait, FixedLease lease,
                                                                 const std::stop_token& stop = {}) const {
        return tryLock(wait, lease, stop) ? std::optional{currentToken()} : std::nullopt;
    }
    [[nodiscard]] std::optional<std::int64_t> tryLockAndGetToken(Duration wait, Duration lease,
                                                                 const std::stop_token& stop = {}) const {
        return tryLockAndGetToken(wait, FixedLease{lease}, stop);
    }

    /// The last token issued to anyone, or 0: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getToken(Token&& token = {}) const {
        return send(detail::Request::onKey(detail::Resend::harmless, "GET", target()->sideKeys.front()),
                    std::forward<Token>(token), detail::DecodeStoredInteger{target()});
    }

private:
    [[nodiscard]] std::int64_t currentToken() const { return currentHold().fencingToken().value(); }
};

}  // namespace kvlease
