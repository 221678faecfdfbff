#pragma once

// Chooses, from a method's last argument, how its operation is run.

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/hold_handle.hpp>
#include <kvlease/detail/reply.hpp>
#include <kvlease/duration.hpp>

#include <concepts>
#include <memory>
#include <stop_token>
#include <type_traits>
#include <utility>

namespace kvlease::detail {

class Operation;

struct Outcome {
    Failure failure;
    Reply reply;
    HoldHandle hold;
};

/// Runs `operation` to its end on the calling thread.
[[nodiscard]] Outcome runBlocking(const std::shared_ptr<Operation>& operation, const std::stop_token& stop);

/// The default token: block, and never stop early.
struct Blocking {};

/// `Blocking`, a `std::stop_token`, or an Asio completion token; never something meant as a time.
template <class T>
concept CallToken = !std::is_arithmetic_v<std::remove_cvref_t<T>> && !std::convertible_to<T, Duration> &&
                    !std::same_as<std::remove_cvref_t<T>, FixedLease>;

/// Defined in <kvlease/asio.hpp>. The name is the hint that the compiler prints when that header is missing.
template <class Token>
struct IncludeKvleaseAsioHppToPass;

/// What a stopped blocking call does.
enum class WhenStopped : bool { fail, answerEmpty };

/// Thrown by a decoder that needs another step first. The driver runs it, and shows the decoder that outcome instead.
struct FollowUp {
    std::shared_ptr<Operation> operation;
};

template <class Decode>
using Decoded = std::invoke_result_t<Decode&, Outcome&>;

/// Runs `task` as `token` asks. `decode` turns a successful outcome into the result, or throws `Error` or `FollowUp`.
/// It runs on the caller's thread or the handler's executor. The result must be default-constructible.
template <class Decode, WhenStopped Stopped = WhenStopped::fail, class Task, class Token>
// NOLINTNEXTLINE(performance-unnecessary-value-param): some decoders change as they run
auto drive(Task task, Token&& token, Decode decode = {}) {
    using Plain = std::remove_cvref_t<Token>;
    if constexpr (std::same_as<Plain, Blocking>) {
        return drive<Decode, Stopped>(std::move(task), std::stop_token{}, std::move(decode));
    } else if constexpr (std::same_as<Plain, std::stop_token>) {
        // NOLINTNEXTLINE(misc-const-correctness): some decoders move from it
        for (Outcome outcome = runBlocking(makeOperation(std::move(task)), token);;) {
            if (Stopped == WhenStopped::answerEmpty && outcome.failure.code == errc::cancelled)
                return Decoded<Decode>();
            outcome.failure.throwIfSet();
            try {
                return decode(outcome);
            } catch (const FollowUp& next) {
                outcome = runBlocking(next.operation, {});
            }
        }
    } else {
        return IncludeKvleaseAsioHppToPass<Plain>::launch(std::move(task), std::forward<Token>(token),
                                                          std::move(decode));
    }
}

}  // namespace kvlease::detail
