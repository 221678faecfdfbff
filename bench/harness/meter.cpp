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

Tally measureWholeCycles(const Run& run, const std::function<void()>& cycle) {
    const std::atomic phase{Phase::measuring};
    const Seconds cpuBefore = processCpu();
    const Clock::time_point start = Clock::now();
    Stopwatch stopwatch{phase};
    do {
        cycle();
    } while (stopwatch.lap() && Clock::now() - start < run.options.measured);
    return {stopwatch.latencies(), Clock::now() - start, processCpu() - cpuBefore};
}

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& body) {
    constexpr std::size_t threads = 32;
    inThreads(threads, [&](std::size_t first) {
        for (std::size_t index = first; index < count; index += threads) body(index);
    });
}

void inThreads(std::size_t count, const std::function<void(std::size_t)>& body) {
    std::vector<std::future<void>> threads;
    threads.reserve(count);
    for (std::size_t index = 1; index < count; ++index) threads.push_back(std::async(std::launch::async, body, index));
    body(0);
    for (std::future<void>& thread : threads) thread.get();
}

}  // namespace kvlease::bench
