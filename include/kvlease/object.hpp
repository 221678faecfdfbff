#pragma once

#include <kvlease/detail/checks.hpp>
#include <kvlease/detail/decoders.hpp>
#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/scripts.hpp>
#include <kvlease/detail/target.hpp>
#include <kvlease/detail/tasks.hpp>
#include <kvlease/duration.hpp>

#include <cstdint>
#include <string>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

namespace detail {

/// What every handle is: cheap, copyable and thread-safe, with no state but the object that it names.
class Handle {
public:
    explicit Handle(SharedTarget target) noexcept : target_{std::move(target)} {}

    [[nodiscard]] const std::string& getName() const noexcept { return target_->name; }

    [[nodiscard]] friend const SharedTarget& targetOf(const Handle& handle) noexcept { return handle.target_; }

protected:
    [[nodiscard]] const SharedTarget& target() const noexcept { return target_; }
    [[nodiscard]] const std::string& key() const noexcept { return target_->key; }

    template <class Decode, class Token>
    auto send(Request request, Token&& token, Decode decode = {}) const {
        return drive(CommandTask{target_, std::move(request)}, std::forward<Token>(token), std::move(decode));
    }

    /// `task` needs no target.
    template <class Decode, class Token>
    auto perform(CommandTask task, Token&& token, Decode decode = {}) const {
        task.target = target_;
        return drive(std::move(task), std::forward<Token>(token), std::move(decode));
    }

private:
    SharedTarget target_;
};

}  // namespace detail

/// What all objects have in common.
///
/// A method's trailing `token` is nothing (block), a `std::stop_token` (block until stopped), or, with
/// <kvlease/asio.hpp>, a completion token. Blocking calls throw `Error`. The comments name the result's type.
class RObject : public detail::Handle {
public:
    using Handle::Handle;

    /// Whether Redis has its key: `bool`. It follows `readMode`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto isExists(Token&& token = {}) const {
        return send<detail::DecodeNonZero>(
            detail::Request::onKey(detail::Resend::harmless, "EXISTS", key()).followingReadMode(),
            std::forward<Token>(token));
    }

    /// Has Redis delete it after `timeToLive`, and answers whether it exists: `bool`. That ends its holds too, of which
    /// a holder in another client learns only at its next renewal.
    template <detail::CallToken Token = detail::Blocking>
    auto expire(Duration timeToLive, Token&& token = {}) const {
        return perform<detail::DecodeNonZero>({.request = expiryRequest(detail::inMilliseconds(timeToLive)),
                                               .refusal = detail::checkPositive("a time to live", timeToLive),
                                               .limitsHolds = detail::HoldLimit{timeToLive}},
                                              std::forward<Token>(token));
    }

    /// Deletes it, and answers whether it existed: `bool`. That ends its holds, as `RLock::forceUnlock` does.
    template <detail::CallToken Token = detail::Blocking>
    auto unlink(Token&& token = {}) const {
        return perform<detail::DecodeNonZero>(
            {.request = unlinkRequest(), .limitsHolds = detail::HoldLimit{}, .wakesWaiters = true},
            std::forward<Token>(token));
    }

protected:
    /// A time of 0 removes the expiry. A resend would restart the time, and could give another answer.
    [[nodiscard]] detail::Request expiryRequest(std::int64_t milliseconds) const {
        return detail::Request::runAlone(detail::scripts::objectExpire, detail::Resend::unsafe, ownedKeys(),
                                         milliseconds);
    }

private:
    [[nodiscard]] detail::Words ownedKeys() const { return target()->keys(target()->kind->ownedSideKeys); }

    [[nodiscard]] detail::Request unlinkRequest() const {
        if (target()->kind->unlink != nullptr) return target()->kind->unlink(*target());
        detail::Request request = detail::Request::command(detail::Resend::unsafe, "UNLINK", ownedKeys());
        request.keys = ownedKeys();
        return request;
    }
};

/// An object that may live for ever, as a lock may not.
class RExpirable : public RObject {
public:
    using RObject::RObject;

    /// Answers whether it had an expiry: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto clearExpire(Token&& token = {}) const {
        return send<detail::DecodeNonZero>(expiryRequest(0), std::forward<Token>(token));
    }

    /// `std::optional<std::chrono::milliseconds>`: empty if it does not exist, and `max()` if it has no expiry.
    /// It follows `readMode`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto remainTimeToLive(Token&& token = {}) const {
        return send<detail::DecodeTimeToLive>(
            detail::Request::onKey(detail::Resend::harmless, "PTTL", key()).followingReadMode(),
            std::forward<Token>(token));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
