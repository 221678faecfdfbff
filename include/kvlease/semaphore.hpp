#pragma once

#include <kvlease/detail/permit_source.hpp>
#include <kvlease/detail/semaphore_kinds.hpp>

#include <cstdint>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A count of permits, shared with Java Redisson's `RSemaphore`. Nobody owns a permit, so anyone may release one, and
/// those of a process that crashes are gone. `RPermitExpirableSemaphore` gets them back.
///
/// No change is ever resent. If its reply is lost it fails with `errc::outcomeUnknown`, and has counted once or not at
/// all.
class RSemaphore : public detail::CountedPermits {
public:
    using CountedPermits::CountedPermits;

    /// Creates the semaphore unless it exists, and answers whether it did: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto trySetPermits(std::int64_t permits, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(detail::Semaphore::trySetPermits(*target(), permits, {}),
                                              std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto trySetPermits(std::int64_t permits, Duration timeToLive, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(detail::Semaphore::trySetPermits(*target(), permits, timeToLive),
                                              std::forward<Token>(token));
    }

    /// Adds permits, and creates the semaphore if need be.
    template <detail::CallToken Token = detail::Blocking>
    auto release(std::int64_t permits, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(detail::Semaphore::giveBack(*target(), permits, false),
                                              std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto release(Token&& token = {}) const {
        return release(1, std::forward<Token>(token));
    }

    /// Answers whether it exists: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto releaseIfExists(std::int64_t permits, Token&& token = {}) const {
        return perform<detail::DecodeFound>(detail::Semaphore::giveBack(*target(), permits, true),
                                            std::forward<Token>(token));
    }

    /// A negative `change` takes permits away, and can leave fewer than none.
    template <detail::CallToken Token = detail::Blocking>
    auto addPermits(std::int64_t change, Token&& token = {}) const {
        return perform<detail::DecodeNothing>(detail::Semaphore::addPermits(*target(), change),
                                              std::forward<Token>(token));
    }

    /// Sets the count to 0, and answers what it was: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    auto drainPermits(Token&& token = {}) const {
        return send<detail::DecodeInteger>(
            detail::Request::run(detail::scripts::semaphoreDrain, detail::Resend::unsafe, key()),
            std::forward<Token>(token));
    }

    /// `std::int64_t`; 0 if it does not exist.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto availablePermits(Token&& token = {}) const {
        return send(detail::Request::onKey(detail::Resend::harmless, "GET", key()), std::forward<Token>(token),
                    detail::DecodeStoredInteger{target()});
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
