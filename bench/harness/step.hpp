#pragma once

// Makes both forms of a step from one lambda that takes the call's token.

#include "harness/async_caller.hpp"
#include "harness/cycle.hpp"
#include "harness/suite.hpp"

#include <kvlease/asio.hpp>

#include <functional>
#include <stop_token>
#include <system_error>
#include <utility>

namespace kvlease::bench {

/// Its type depends on the result alone, so that steps share the library's instantiations.
template <class... Result>
struct StepHandler {
    using executor_type = AsyncCaller::Executor;

    [[nodiscard]] executor_type get_executor() const noexcept { return caller->executor(); }

    void operator()(boost::system::error_code failure, Result... result) const {
        if (failure) throw std::system_error{failure};
        if constexpr (sizeof...(Result) > 0) require((*isRight)(std::move(result)...), "a wrong answer");
        caller->proceed();
    }

    AsyncCaller* caller;
    const std::function<bool(Result...)>* isRight = nullptr;
};

/// For a call without a result.
template <class Call>
Step step(const Call& call) {
    return {[call] { call(std::stop_token{}); }, [call](AsyncCaller& caller) { call(StepHandler<>{&caller}); }};
}

template <class Call, class Predicate>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a function must decay
Step step(const Call& call, Predicate isRight) {
    using Result = decltype(call(std::stop_token{}));
    return {[call, isRight] { require(isRight(call(std::stop_token{})), "a wrong answer"); },
            [call, check = std::function<bool(Result)>{isRight}](AsyncCaller& caller) {
                call(StepHandler<Result>{&caller, &check});
            }};
}

template <class Value>
auto is(Value expected) {
    return [expected = std::move(expected)](const auto& answer) { return answer == expected; };
}

}  // namespace kvlease::bench
