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

struct AnyObject {
    static Words ownedKeys(const Target& object) { return object.keys(object.kind->ownedSideKeys); }

    /// A time of 0 removes the expiry. A resend would restart the time, and could give another answer.
    static Request expiry(const Target& object, std::int64_t milliseconds) {
        return Request::runAlone(scripts::objectExpire, Resend::unsafe, ownedKeys(object), milliseconds);
    }
    static Request removal(const Target& object) {
        if (object.kind->unlink != nullptr) return object.kind->unlink(object);
        Request request = Request::command(Resend::unsafe, "UNLINK", ownedKeys(object));
        request.keys = ownedKeys(object);
        return request;
    }

    static CommandTask exists(const SharedTarget& object) {
        return {object, Request::onKey(Resend::harmless, "EXISTS", object->key).followingReadMode()};
    }
    static CommandTask expire(const SharedTarget& object, Duration timeToLive) {
        return {.target = object,
                .request = expiry(*object, inMilliseconds(timeToLive)),
                .refusal = checkPositive("a time to live", timeToLive),
                .limitsHolds = HoldLimit{timeToLive}};
    }
    static CommandTask unlink(const SharedTarget& object) {
        return {.target = object, .request = removal(*object), .limitsHolds = HoldLimit{}, .wakesWaiters = true};
    }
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
        return detail::drive<detail::DecodeNonZero>(detail::AnyObject::exists(target()), std::forward<Token>(token));
    }

    /// Has Redis delete it after `timeToLive`, and answers whether it exists: `bool`. That ends its holds too, of which
    /// a holder in another client learns only at its next renewal.
    template <detail::CallToken Token = detail::Blocking>
    auto expire(Duration timeToLive, Token&& token = {}) const {
        return detail::drive<detail::DecodeNonZero>(detail::AnyObject::expire(target(), timeToLive),
                                                    std::forward<Token>(token));
    }

    /// Deletes it, and answers whether it existed: `bool`. That ends its holds, as `RLock::forceUnlock` does.
    template <detail::CallToken Token = detail::Blocking>
    auto unlink(Token&& token = {}) const {
        return detail::drive<detail::DecodeNonZero>(detail::AnyObject::unlink(target()), std::forward<Token>(token));
    }
};

/// An object that may live for ever, as a lock may not.
class RExpirable : public RObject {
public:
    using RObject::RObject;

    /// Answers whether it had an expiry: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto clearExpire(Token&& token = {}) const {
        return send<detail::DecodeNonZero>(detail::AnyObject::expiry(*target(), 0), std::forward<Token>(token));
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
