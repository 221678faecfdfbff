// What a client costs while nobody calls it.

#include "harness/meter.hpp"
#include "harness/usage.hpp"
#include "operations/benchmarks.hpp"

#include <kvlease/kvlease.hpp>

#include <algorithm>
#include <atomic>
#include <vector>

namespace kvlease::bench {
namespace {

using namespace std::chrono_literals;

Counters holdManyLocks(const Run& run) {
    const std::size_t count = run.shape.elements;
    // Short, so that the run soon outlasts it, but long enough for this many renewals.
    const std::chrono::milliseconds lease = std::max<std::chrono::milliseconds>(6s, 15ms * (count / 1000));
    const Seconds held = lease + 12s;
    Config config = run.config();
    config.lockWatchdogTimeout = lease;
    const Client client = Client::create(config);

    resetMemoryBaseline();
    const double baseline = residentBytes();
    std::vector<Lease> leases(count);
    const Clock::time_point start = Clock::now();
    forEachInParallel(count, [&](std::size_t index) { leases[index] = client.getLock(run.ownName(index)).acquire(); });
    const Seconds taking = Clock::now() - start;
    const double renewalCpu = cpuPercentOver(held);
    const double resident = residentBytes();
    const double peak = peakResidentBytes();

    // The server confirms a release only to the lock's owner, so this checks both sides' view.
    std::atomic<std::size_t> kept = 0;
    forEachInParallel(count, [&](std::size_t index) {
        try {
            leases[index].release();
            ++kept;
        } catch (const Error& failure) {
            if (failure.code() != errc::lost) throw;
        }
    });

    const auto locks = static_cast<double>(count);
    return {{"lost", static_cast<double>(count - kept)},
            {"lease_s", Seconds{lease}.count()},
            {"held_s", held.count()},
            {"us_per_lock", 1e6 * taking.count() / locks},
            {"bytes_per_lock", (resident - baseline) / locks},
            {"peak_bytes_per_lock", (peak - baseline) / locks},
            {"cpu_percent", renewalCpu}};
}

Counters stayIdle(const Run& run) {
    const Config config = run.config();
    const Client client = Client::create(config);
    client.getLock(run.ownName(0)).acquire().release();
    // Long enough for heartbeats to be part of the cost.
    const Seconds period = 2 * config.pingConnectionInterval;
    return {{"idle_s", period.count()}, {"cpu_percent", cpuPercentOver(period)}};
}

}  // namespace

void addFootprint(Suite& suite) {
    suite.add("heldLocks", holdManyLocks);
    suite.add("idle", stayIdle);
}

}  // namespace kvlease::bench
