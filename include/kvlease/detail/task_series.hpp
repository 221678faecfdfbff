#pragma once

#include <kvlease/detail/driver.hpp>
#include <kvlease/detail/tasks.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace kvlease::detail {

/// The decoder of a call that is several commands. It has each sent after the one before, and adds up their answers.
template <class Result>
struct DecodeSum {
    Result operator()(const Outcome& outcome) {
        sum += outcome.reply.integer;
        if (sent < tasks.size()) throw FollowUp{makeOperation(std::move(tasks[sent++]))};
        return static_cast<Result>(sum);
    }

    std::vector<CommandTask> tasks;
    std::size_t sent = 1;
    std::int64_t sum = 0;
};

/// Runs `tasks`, of which there is at least one, until one fails.
template <class Result, class Token>
auto driveSeries(std::vector<CommandTask> tasks, Token&& token) {
    CommandTask first = std::move(tasks.front());
    return drive(std::move(first), std::forward<Token>(token), DecodeSum<Result>{std::move(tasks)});
}

}  // namespace kvlease::detail
