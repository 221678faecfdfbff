// What a client costs while nobody calls it.

#include "harness/meter.hpp"
#include "harness/usage.hpp"
#include "lock/benchmarks.hpp"

#include <kvlease/kvlease.hpp>

#include <atomic>
#include <vector>

namespace kvlease::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t heldLockCount = 100'000;
constexpr auto heldLease = 6s;
constexpr int leasesHeldFor = 3;

void forEachHeldLock(const std::function<void(std::size_t)>& body) {
    constexpr std::size_t threads = 32;
    inThreads(threads, [&](std::size_t first) {
        for (std::size_t index = first; index < heldLockCount; index += threads) body(index);
    });
}

Counters holdManyLocks(const Run& run) {
    Config config = run.config();
    config.lockWatchdogTimeout = heldLease;
    const Client client = Client::create(config);

    resetMemoryBaseline();
    const double baseline = residentBytes();
    std::vector<Lease> leases(heldLockCount);
    forEachHeldLock([&](std::size_t index) { leases[index] = client.getLock(run.ownName(index)).acquire(); });
    const double renewalCpu = cpuPercentOver(leasesHeldFor * heldLease);
    const double resident = residentBytes();
    const double peak = peakResidentBytes();

    // The server confirms a release only to the lock's owner, so this checks both sides' view.
    std::atomic<std::size_t> kept = 0;
    forEachHeldLock([&](std::size_t index) {
        try {
            leases[index].release();
            ++kept;
        } catch (const Error& failure) {
            if (failure.code() != errc::lost) throw;
        }
    });

    return {{"locks", heldLockCount},
            {"lost", static_cast<double>(heldLockCount - kept)},
            {"lease_s", Seconds{heldLease}.count()},
            {"held_s", Seconds{leasesHeldFor * heldLease}.count()},
            {"bytes_per_lock", (resident - baseline) / heldLockCount},
            {"peak_bytes_per_lock", (peak - baseline) / heldLockCount},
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
