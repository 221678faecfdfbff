#pragma once

#include "harness/run.hpp"
#include "harness/tally.hpp"

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>

namespace kvlease::bench {

enum class Phase { leadIn, measuring, over };

/// Times one caller's cycles, which follow each other without a pause.
class Stopwatch {
public:
    explicit Stopwatch(const std::atomic<Phase>& phase) noexcept : phase_{&phase} {}

    /// Ends a cycle, and answers whether to start another.
    [[nodiscard]] bool lap() noexcept;

    template <class Cycle>
    void repeat(Cycle cycle) {
        do {
            cycle();
        } while (lap());
    }

    [[nodiscard]] const Histogram& latencies() const noexcept { return latencies_; }

private:
    const std::atomic<Phase>* phase_;
    Clock::time_point cycleStart_ = Clock::now();
    Histogram latencies_;
};

/// Gives `drive` a stopwatch for each caller. It returns when they have all been told to stop.
[[nodiscard]] Tally measure(const Run& run, const std::function<void(std::span<Stopwatch>)>& drive);

/// As `measure`, with a thread for each caller.
[[nodiscard]] Tally measureThreads(const Run& run, const std::function<void(std::size_t, Stopwatch&)>& caller);

/// Repeats `cycle` on this thread until the measured time is over, and times every cycle to its end.
[[nodiscard]] Tally measureWholeCycles(const Run& run, const std::function<void()>& cycle);

/// Calls `body(0)` to `body(count - 1)`, from enough threads to keep a server busy.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& body);

/// Runs `body(0)`, on this thread, to `body(count - 1)` at once. Waits for all, and rethrows the first failure.
void inThreads(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace kvlease::bench
