// What a crowd of waiters costs while it waits, and how long it takes to serve.

#include "harness/meter.hpp"
#include "harness/usage.hpp"
#include "operations/benchmarks.hpp"

#include <kvlease/asio.hpp>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace kvlease::bench {
namespace {

/// There are `elements` waiters. Another client holds their one shared lock, or the lock of each.
Counters serveWaiters(const Run& run) {
    const std::size_t count = run.shape.elements;
    std::atomic<std::size_t> answered = 0;
    std::atomic<std::size_t> granted = 0;
    std::promise<void> allAnswered;
    const Client holder = Client::create(run.config());
    const Client client = Client::create(run.config());

    std::vector<Lease> held(run.shape.shared ? 1 : count);
    forEachInParallel(held.size(),
                      [&](std::size_t index) { held[index] = holder.getLock(run.nameFor(index)).acquire(); });

    resetMemoryBaseline();
    const double baseline = residentBytes();
    const Seconds cpuBefore = processCpu();
    for (std::size_t index = 0; index < count; ++index) {
        client.getLock(run.nameFor(index)).acquire([&](boost::system::error_code failure, Lease lease) {
            if (!failure && lease) ++granted;
            lease = {};
            if (++answered == count) allAnswered.set_value();
        });
    }
    std::this_thread::sleep_for(std::chrono::seconds{1});  // to try and to subscribe
    const Seconds joining = processCpu() - cpuBefore;
    const double waitingCpu = cpuPercentOver(std::chrono::seconds{1});
    const double resident = residentBytes();
    require(answered == 0, "a waiter was answered while its lock was held");

    const Clock::time_point start = Clock::now();
    held.clear();
    // Shorter than a lease, so a missed wake-up is not hidden by the retry at its expiry.
    require(allAnswered.get_future().wait_for(std::chrono::seconds{20}) == std::future_status::ready,
            "a waiter was not woken");
    const Seconds serving = Clock::now() - start;
    require(granted == count, "a waiter failed");

    const auto waiters = static_cast<double>(count);
    return {{"bytes_per_waiter", (resident - baseline) / waiters},
            {"joining_cpu_us", 1e6 * joining.count() / waiters},
            {"serving_us", 1e6 * serving.count() / waiters},
            {"cpu_percent", waitingCpu}};
}

}  // namespace

void addWaiters(Suite& suite) { suite.add("waiters", serveWaiters); }

}  // namespace kvlease::bench
