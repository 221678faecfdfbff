// RLock's blocking calls, with a thread for each caller.

#include "harness/exclusive_work.hpp"
#include "harness/meter.hpp"
#include "lock/benchmarks.hpp"

#include <kvlease/kvlease.hpp>

#include <mutex>
#include <optional>
#include <system_error>

namespace kvlease::bench {
namespace {

using Cycle = void (*)(const RLock&);

/// Who holds a caller's lock for the whole run.
enum class Holder { nobody, caller, anotherClient };

void unlock(const RLock& lock) {
    if (const std::error_code failure = lock.unlock()) throw std::system_error{failure, "unlock"};
}

void lockAndUnlock(const RLock& lock) {
    lock.lock();
    unlock(lock);
}

void acquireAndRelease(const RLock& lock) { lock.acquire().release(); }
void acquireAndDrop(const RLock& lock) { const Lease dropped = lock.acquire(); }
void tryBusyLock(const RLock& lock) { require(!lock.tryLock(), "tryLock took a busy lock"); }
void askIsLocked(const RLock& lock) { require(lock.isLocked(), "a held lock is reported free"); }
void askTimeToLive(const RLock& lock) { require(lock.remainTimeToLive().has_value(), "a held lock has no lease"); }
void forceFreeLock(const RLock& lock) { require(!lock.forceUnlock(), "a free lock is reported held"); }

Operation onOwnLocks(Cycle cycle, Holder holder = Holder::nobody) {
    return [cycle, holder](const Run& run) {
        const Client client = Client::create(run.config());
        std::optional<Client> another;
        if (holder == Holder::anotherClient) another = Client::create(run.config());

        return measureThreads(run, [&](std::size_t caller, Stopwatch& stopwatch) {
            const RLock lock = client.getLock(run.ownName(caller));
            const Lease othersHold = another ? another->getLock(lock.getName()).acquire() : Lease{};
            std::unique_lock outerHold{lock, std::defer_lock};
            if (holder == Holder::caller) outerHold.lock();
            stopwatch.repeat([&] { cycle(lock); });
        });
    };
}

Operation onHotLock() {
    return [work = ExclusiveWork{}](const Run& run) {
        const Client client = Client::create(run.config());
        const RLock lock = client.getLock(run.sharedName());
        return measureThreads(run, [&](std::size_t /*caller*/, Stopwatch& stopwatch) {
            stopwatch.repeat([&] {
                lock.lock();
                work(run.shape);
                unlock(lock);
            });
        });
    };
}

/// A cycle lasts until a lock succeeds. Each try has a new name in one slot, so none waits for a stranded lease.
Tally throughFailover(const Run& run) {
    const Client client = Client::create(run.config());
    return measureThreads(run, [&](std::size_t caller, Stopwatch& stopwatch) {
        std::size_t tries = 0;
        const auto succeeds = [&] {
            try {
                const RLock lock = client.getLock(run.ownName(caller) + "{failover}" + std::to_string(++tries));
                return lock.tryLock() && !lock.unlock();
            } catch (const Error&) {
                return false;
            }
        };
        stopwatch.repeat([&] {
            const Clock::time_point giveUpAt = Clock::now() + std::chrono::seconds{30};
            while (!succeeds()) require(Clock::now() < giveUpAt, "the server did not come back");
        });
    });
}

}  // namespace

void addBlockingLocks(Suite& suite) {
    suite.addOperation("lock", onOwnLocks(lockAndUnlock),
                       {{.callers = 1}, {.callers = 16}, {.callers = 64}, {.nameBytes = 1024}});
    suite.addOperation(
        "hotLock", onHotLock(),
        {{.callers = 16, .workMicroseconds = 20}, {.callers = 8, .processes = 2, .workMicroseconds = 20}});
    suite.addOperation("leaseReleased", onOwnLocks(acquireAndRelease));
    suite.addOperation("leaseDropped", onOwnLocks(acquireAndDrop));
    suite.addOperation("reenter", onOwnLocks(lockAndUnlock, Holder::caller));
    suite.addOperation("tryLockBusy", onOwnLocks(tryBusyLock, Holder::anotherClient));
    suite.addOperation("isLocked", onOwnLocks(askIsLocked, Holder::anotherClient));
    suite.addOperation("remainTimeToLive", onOwnLocks(askTimeToLive, Holder::anotherClient));
    suite.addOperation("forceUnlock", onOwnLocks(forceFreeLock));
    suite.addOperation("failover", throughFailover);
}

}  // namespace kvlease::bench
