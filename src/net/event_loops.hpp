#pragma once

#include "core/monitor.hpp"
#include "core/pinned.hpp"
#include "core/worker_pool.hpp"

#include <cstddef>
#include <memory>
#include <thread>
#include <vector>

namespace boost::asio {
class io_context;
}

namespace kvlease::detail {

/// The I/O threads, each with its own Asio loop. The first also drives the monitor's timers.
class EventLoops : Pinned {
public:
    EventLoops(Monitor& monitor, std::size_t threads);
    ~EventLoops();

    [[nodiscard]] static bool onIoThread() noexcept;

    /// Any index will do; they wrap around.
    [[nodiscard]] const std::shared_ptr<boost::asio::io_context>& loop(std::size_t index) const {
        return loops_[index % loops_.size()];
    }

    /// For what would block a loop.
    [[nodiscard]] WorkerPool& lookups() noexcept { return lookups_; }

    /// Runs what has been posted so far, then joins the threads. Not during a turn, and not from an I/O thread.
    void stop();

private:
    class Alarm;

    std::vector<std::shared_ptr<boost::asio::io_context>> loops_;
    std::unique_ptr<Alarm> alarm_;
    WorkerPool lookups_;
    std::vector<std::thread> threads_;
};

}  // namespace kvlease::detail
