#pragma once

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/guard.hpp>
#include <kvlease/detail/reply.hpp>
#include <kvlease/detail/tasks.hpp>
#include <kvlease/lease.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// What Redis answered, as RESP2: `type` says which of `integer`, `text` and `elements` is set.
using Reply = detail::Reply;

/// What a raw command or a script does, which decides what happens when its reply is lost.
enum class CallEffect {
    writes,      ///< It is never resent, and fails with `errc::outcomeUnknown`.
    idempotent,  ///< Running it twice does no harm, so it is resent.
    readsOnly,   ///< It is resent, and follows `readMode`.
};

namespace detail {

inline constexpr Kind scriptKind{.noun = "script"};
inline constexpr Kind commandKind{.noun = "command"};

/// A token, in a place where another overload takes a `CallEffect`.
template <class T>
concept TokenNotEffect = CallToken<T> && !std::same_as<std::remove_cvref_t<T>, CallEffect>;

struct DecodeReply {
    Reply operator()(Outcome& outcome) const noexcept { return std::move(outcome.reply); }
};

[[nodiscard]] CommandTask rawCommand(const std::shared_ptr<Engine>& engine, const std::vector<std::string>& words,
                                     CallEffect effect);
[[nodiscard]] CommandTask scriptCall(const SharedTarget& target, const std::shared_ptr<const Script>& script,
                                     const std::vector<std::string>& keys, const std::vector<std::string>& arguments,
                                     CallEffect effect);

}  // namespace detail

/// A Lua script of your own. It is sent by its digest, and in full only to a server that lacks it.
class RScript {
public:
    RScript(detail::SharedTarget target, std::shared_ptr<const detail::Script> script, CallEffect effect) noexcept
        : target_{std::move(target)}, script_{std::move(script)}, effect_{effect} {}

    /// The same script, which the server runs only while `lease` is held. Otherwise it fails with `errc::lost`.
    [[nodiscard]] RScript guardedBy(const LeaseView& lease) const {
        return {detail::guardedBy(*target_, holdOf(lease)), script_, effect_};
    }

    /// Runs it with these `KEYS`, each after `Config::nameMapper`, and `ARGV`: `Reply`. An error reply fails the call.
    template <detail::CallToken Token = detail::Blocking>
    auto eval(const std::vector<std::string>& keys, const std::vector<std::string>& arguments,
              Token&& token = {}) const {
        return detail::drive<detail::DecodeReply>(detail::scriptCall(target_, script_, keys, arguments, effect_),
                                                  std::forward<Token>(token));
    }

private:
    detail::SharedTarget target_;
    std::shared_ptr<const detail::Script> script_;
    CallEffect effect_;
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
