#include "harness/meter.hpp"

#include "harness/usage.hpp"

#include <future>
#include <thread>
#include <vector>

namespace kvlease::bench {
namespace {

Tally keepTime(const Options& options, std::atomic<Phase>& phase) {
    std::this_thread::sleep_for(options.leadIn);
    const Seconds cpuBefore = processCpu();
    const Clock::time_point start = Clock::now();
    phase = Phase::measuring;
    std::this_thread::sleep_for(options.measured);
    phase = Phase::over;
    return {.elapsed = Clock::now() - start, .cpu = processCpu() - cpuBefore};
}

}  // namespace

bool Stopwatch::lap() noexcept {
    const Clock::time_point now = Clock::now();
    const Phase phase = *phase_;
    if (phase == Phase::measuring) latencies_.record(now - cycleStart_);
    cycleStart_ = now;
    return phase != Phase::over;
}

Tally measure(const Run& run, const std::function<void(std::span<Stopwatch>)>& drive) {
    std::atomic phase{Phase::leadIn};
    std::vector stopwatches(run.shape.callers, Stopwatch{phase});
    auto timekeeper = std::async(std::launch::async, [&] { return keepTime(run.options, phase); });
    drive(stopwatches);

    Tally tally = timekeeper.get();
    for (const Stopwatch& stopwatch : stopwatches) tally.latencies += stopwatch.latencies();
    return tally;
}

Tally measureThreads(const Run& run, const std::function<void(std::size_t, Stopwatch&)>& caller) {
    return measure(run, [&](std::span<Stopwatch> stopwatches) {
        inThreads(stopwatches.size(), [&](std::size_t index) { caller(index, stopwatches[index]); });
    });
}

void inThreads(std::size_t count, const std::function<void(std::size_t)>& body) {
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) threads.push_back(std::async(std::launch::async, body, index));
    for (std::future<void>& thread : threads) thread.get();
}

}  // namespace kvlease::bench
