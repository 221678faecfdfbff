#pragma once

#include "torture/dice.hpp"
#include "torture/journal.hpp"

#include <kvlease/asio.hpp>
#include <kvlease/kvlease.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>

#include <atomic>
#include <optional>
#include <type_traits>

namespace kvlease::torture {

struct Intent {
    const char* verb = "other";
    std::string object;
    std::int64_t amount = 0;
    bool mayCancel = false;
};

template <class Value>
struct Answer {
    std::int64_t id = 0;
    std::error_code error;
    Value value{};
};

/// Makes one thread's calls, blocking or asynchronously, and records each.
class Caller {
    template <class Start, class Result = std::invoke_result_t<Start, std::stop_token>>
    using ValueOf = std::conditional_t<std::is_void_v<Result>, bool, Result>;

public:
    Caller(const Journal& journal, bool isAsync, Dice& dice) : journal_{journal}, isAsync_{isAsync}, dice_{dice} {}

    /// `start` is given the token to call with. A call without a result has the value `true`.
    template <class Start>
    Answer<ValueOf<Start>> call(const Intent& intent, Start start) {
        if (!isAsync_) return block(intent, start);
        Answer<ValueOf<Start>> answer{begin(intent)};
        boost::asio::cancellation_signal cancellation;
        const auto handler = [&](boost::system::error_code error, auto... value) {
            answer.error = libraryCode(error);
            store(answer.value, error, std::move(value)...);
            end(answer);
        };
        start(boost::asio::bind_cancellation_slot(cancellation.slot(), boost::asio::bind_executor(loop_, handler)));
        loop_.restart();
        if (const auto patience = patienceFor(intent)) {
            loop_.run_for(*patience);
            cancellation.emit(boost::asio::cancellation_type::terminal);
        }
        loop_.run();
        return answer;
    }

    /// As `call`, for what has no asynchronous form.
    template <class Start>
    Answer<ValueOf<Start>> block(const Intent& intent, Start start) {
        Answer<ValueOf<Start>> answer{begin(intent)};
        const std::stop_source cancellation;
        std::jthread canceller;
        if (const auto patience = patienceFor(intent)) {
            canceller = std::jthread{[&cancellation, patience] {
                std::this_thread::sleep_for(*patience);
                cancellation.request_stop();
            }};
        }
        try {
            if constexpr (std::is_void_v<std::invoke_result_t<Start, std::stop_token>>) {
                start(cancellation.get_token());
                answer.value = true;
            } else {
                answer.value = start(cancellation.get_token());
            }
        } catch (const std::system_error& error) {
            answer.error = error.code();
        }
        end(answer);
        return answer;
    }

    [[nodiscard]] bool isAsync() const { return isAsync_; }

    [[nodiscard]] std::int64_t begin(const Intent& intent) const {
        static std::atomic<std::int64_t> lastId = 0;
        const std::int64_t id = ++lastId;
        journal_.write("call", id, intent.verb, intent.object, intent.amount);
        return id;
    }

private:
    static void store(bool& succeeded, boost::system::error_code error) { succeeded = !error; }
    template <class Value>
    static void store(Value& slot, boost::system::error_code /*error*/, Value value) {
        slot = std::move(value);
    }

    static std::error_code libraryCode(boost::system::error_code error) {
        if (error == boost::asio::error::operation_aborted) return errc::cancelled;
        return error;
    }

    std::optional<std::chrono::milliseconds> patienceFor(const Intent& intent) {
        if (!intent.mayCancel || !dice_.oneIn(10)) return std::nullopt;
        return dice_.millis(0, dice_.oneIn(2) ? 1 : 60);
    }

    template <class Value>
    void end(const Answer<Value>& answer) const {
        if (answer.error) {
            const bool hadNoEffect = answer.error == errc::notSent || answer.error == errc::unavailable;
            journal_.write(hadNoEffect ? "failed" : "unknown", answer.id, 0, answer.error.message());
        } else if constexpr (std::is_same_v<Value, std::int64_t>) {
            journal_.write("ok", answer.id, answer.value);
        } else if constexpr (std::is_convertible_v<const Value&, LeaseView>) {
            const LeaseView hold = answer.value;
            const auto token = hold.fencingToken() ? hold.fencingToken() : hold.member("fenced").fencingToken();
            journal_.write(holdOf(hold) ? "ok" : "no", answer.id, token.value_or(0));
        } else {
            journal_.write(answer.value ? "ok" : "no", answer.id, 0);
        }
    }

    const Journal& journal_;
    bool isAsync_;
    Dice& dice_;
    boost::asio::io_context loop_{1};
};

}  // namespace kvlease::torture
