#pragma once

// Lets every method with a trailing token take an Asio completion token: a callback, `use_future`, `use_awaitable`,
// `deferred` and so on. Signatures are `void(boost::system::error_code, T)`, and the code compares to `kvlease::errc`.
//
// A handler runs on its associated executor, or on the client's callback pool if it has none; never inline.
// Any type of cancellation ends the call with `operation_aborted`. Destroying the handler's `io_context` cancels it
// too.

#include <kvlease/detail/async_driver.hpp>
#include <kvlease/detail/handler_keeper.hpp>
#include <kvlease/kvlease.hpp>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/cancellation_type.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/execution/context.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/system/error_code.hpp>

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace kvlease::detail {

template <class Result>
struct SignatureFor {
    using Type = void(boost::system::error_code, Result);
};

template <>
struct SignatureFor<void> {
    using Type = void(boost::system::error_code);
};

template <class Decode, class Handler>
std::unique_ptr<Completion> makeCompletion(Decode decode, Handler handler, const std::shared_ptr<Operation>& operation);

template <class Decode, class Handler>
void invokeHandler(Decode decode, Handler handler, Outcome& outcome) {
    using Result = Decoded<Decode>;
    // NOLINTNEXTLINE(misc-const-correctness): it is set unless there is no result
    std::optional<std::conditional_t<std::is_void_v<Result>, bool, Result>> result;
    try {
        if constexpr (!std::is_void_v<Result>) {
            if (!outcome.failure) result.emplace(decode(outcome));
        } else if (!outcome.failure) {
            decode(outcome);
        }
    } catch (const FollowUp& next) {
        // The call has taken effect, so it is past cancelling. Here on the pool, the slot would race with its signal.
        runFollowUp(next.operation, makeCompletion(std::move(decode), std::move(handler), next.operation));
        return;
    } catch (const Error& error) {
        outcome.failure.code = static_cast<errc>(error.code().value());
    }

    boost::system::error_code code = outcome.failure.errorCode();
    if (outcome.failure.code == errc::cancelled) code = boost::asio::error::operation_aborted;
    if constexpr (std::is_void_v<Result>) {
        std::move(handler)(code);
    } else {
        std::move(handler)(code, result ? *std::move(result) : Result{});
    }
}

template <class Decode, class Handler>
class PoolCompletion final : public Completion {
public:
    PoolCompletion(Decode decode, Handler handler) : decode_{std::move(decode)}, handler_{std::move(handler)} {}

    [[nodiscard]] bool needsCallbackPool() const noexcept override { return true; }
    void complete(Outcome outcome) override { invokeHandler(std::move(decode_), std::move(handler_), outcome); }

private:
    [[no_unique_address]] Decode decode_;
    Handler handler_;
};

template <class Decode, class Handler>
class ExecutorCompletion final : public Completion {
public:
    ExecutorCompletion(Decode decode, Handler handler)
        : executor_{trackWork(handler)}, decode_{std::move(decode)}, handler_{std::move(handler)} {}

    [[nodiscard]] bool needsCallbackPool() const noexcept override { return false; }
    void complete(Outcome outcome) override {
        boost::asio::post(executor_, [decode = std::move(decode_), handler = std::move(handler_),
                                      outcome = std::move(outcome)]() mutable {
            invokeHandler(std::move(decode), std::move(handler), outcome);
        });
    }

private:
    /// Keeps the handler's `io_context::run()` from returning while the call is under way.
    static auto trackWork(const Handler& handler) {
        return boost::asio::prefer(boost::asio::get_associated_executor(handler),
                                   boost::asio::execution::outstanding_work_t::tracked);
    }

    decltype(trackWork(std::declval<const Handler&>())) executor_;
    [[no_unique_address]] Decode decode_;
    Handler handler_;
};

/// Gives an execution context its `HandlerKeeper`.
class HandlerService final : public boost::asio::execution_context::service {
public:
    static inline boost::asio::execution_context::id id;

    explicit HandlerService(boost::asio::execution_context& context) : service{context} {}

    HandlerKeeper keeper;

private:
    void shutdown() override { keeper.dropAll(); }
};

template <class Decode, class Handler>
std::unique_ptr<Completion> makeCompletion(Decode decode, Handler handler,
                                           const std::shared_ptr<Operation>& operation) {
    namespace asio = boost::asio;
    using Executor = asio::associated_executor_t<Handler>;
    using NoExecutor = asio::associated_executor_t<void (*)()>;  // which type this is depends on Boost's version
    if constexpr (std::is_same_v<Executor, NoExecutor> || std::is_same_v<Executor, asio::system_executor>) {
        return std::make_unique<PoolCompletion<Decode, Handler>>(std::move(decode), std::move(handler));
    } else if constexpr (asio::can_query_v<const Executor&, asio::execution::context_t>) {
        asio::execution_context& context =
            asio::query(asio::get_associated_executor(handler), asio::execution::context);
        return asio::use_service<HandlerService>(context).keeper.keep(
            std::make_unique<ExecutorCompletion<Decode, Handler>>(std::move(decode), std::move(handler)), operation);
    } else {
        return std::make_unique<ExecutorCompletion<Decode, Handler>>(std::move(decode), std::move(handler));
    }
}

template <class Decode>
struct Initiation {
    template <class Handler, class Task>
    void operator()(Handler handler, Task task) {
        const std::shared_ptr<Operation> operation = makeOperation(std::move(task));
        // Before the start, after which the handler may run and its signal be gone at any moment.
        if (auto slot = boost::asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
            slot.assign([weak = std::weak_ptr{operation}](boost::asio::cancellation_type type) {
                const std::shared_ptr<Operation> pending = weak.lock();
                if (pending && type != boost::asio::cancellation_type::none) cancelOperation(*pending);
            });
        }
        runAsync(operation, makeCompletion(std::move(decode), std::move(handler), operation));
    }

    Decode decode;
};

template <class PlainToken>
struct IncludeKvleaseAsioHppToPass {
    template <class Decode, class Task, class Token>
    // NOLINTNEXTLINE(cppcoreguidelines-missing-std-forward): Asio forwards it
    static auto launch(Task task, Token&& token, Decode decode) {
        using Signature = SignatureFor<Decoded<Decode>>::Type;
        return boost::asio::async_initiate<Token, Signature>(Initiation<Decode>{std::move(decode)}, token,
                                                             std::move(task));
    }
};

}  // namespace kvlease::detail
