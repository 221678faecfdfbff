#pragma once

#include <kvlease/object.hpp>

#include <cstdint>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease::detail {

/// Waiting for permits that are not leases. Callers that ask for the same number are served in order within a client,
/// and a large request holds up no smaller one. An outage is an error, never a refusal.
class PermitSource : public RExpirable {
public:
    using RExpirable::RExpirable;

    /// Takes all of `permits` at once, however long that takes.
    template <CallToken Token = Blocking>
    auto acquire(std::int64_t permits, Token&& token = {}) const {
        return drive<DecodeNothing>(AcquireTask{.target = target(), .permits = permits}, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    auto acquire(Token&& token = {}) const {
        return acquire(1, std::forward<Token>(token));
    }

    /// `bool`: false, and nothing is taken, if there are still too few after `wait` or a stop token is stopped.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Duration wait, Token&& token = {}) const {
        return drive<DecodeNonZero, WhenStopped::answerEmpty>(
            AcquireTask{.target = target(), .wait = wait, .permits = permits}, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Duration wait, Token&& token = {}) const {
        return tryAcquire(1, wait, std::forward<Token>(token));
    }
};

/// With the calls that do not wait, where those answer no more than the others.
class CountedPermits : public PermitSource {
public:
    using PermitSource::PermitSource;
    using PermitSource::tryAcquire;

    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(std::int64_t permits, Token&& token = {}) const {
        return tryAcquire(permits, noWait, std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto tryAcquire(Token&& token = {}) const {
        return tryAcquire(1, noWait, std::forward<Token>(token));
    }
};

}  // namespace kvlease::detail
// NOLINTEND(modernize-use-nodiscard)
