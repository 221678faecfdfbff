#pragma once

#include "harness/cycle.hpp"
#include "harness/meter.hpp"

#include <boost/asio/io_context.hpp>

#include <cstddef>

namespace kvlease::bench {

/// Repeats a cycle on an event loop, each step when the one before is done.
class AsyncCaller {
public:
    using Executor = boost::asio::io_context::executor_type;

    AsyncCaller(boost::asio::io_context& loop, const Cycle& cycle, Stopwatch& stopwatch)
        : loop_{&loop}, cycle_{&cycle}, stopwatch_{&stopwatch} {}

    [[nodiscard]] Executor executor() const noexcept { return loop_->get_executor(); }

    void proceed() {
        if (next_ == cycle_->size()) {
            if (!stopwatch_->lap()) return;
            next_ = 0;
        }
        (*cycle_)[next_++].start(*this);
    }

private:
    boost::asio::io_context* loop_;
    const Cycle* cycle_;
    Stopwatch* stopwatch_;
    std::size_t next_ = 0;
};

}  // namespace kvlease::bench
