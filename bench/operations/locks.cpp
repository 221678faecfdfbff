// Every kind of lock, and RLock's other calls.

#include "operations/benchmarks.hpp"
#include "operations/drivers.hpp"
#include "operations/holding.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

namespace kvlease::bench {
namespace {

template <class Lock>
Cycle exclusively(const Caller& caller, const Lock& lock) {
    return locking(lock, [caller] { caller.workAlone(); });
}

Cycle onPlainLock(const Caller& caller) { return exclusively(caller, caller.client.getLock(caller.name())); }
Cycle onFairLock(const Caller& caller) { return exclusively<RLock>(caller, caller.client.getFairLock(caller.name())); }

Cycle onReadLock(const Caller& caller) {
    return locking(caller.client.getReadWriteLock(caller.name()).readLock(), [] {});
}

Cycle onWriteLock(const Caller& caller) {
    return exclusively(caller, caller.client.getReadWriteLock(caller.name()).writeLock());
}

Cycle onMultiLock(const Caller& caller) {
    const auto member = [&](const char* suffix) { return caller.client.getLock(caller.name() + suffix); };
    return exclusively(caller, caller.client.getMultiLock(member(":a"), member(":b"), member(":c")));
}

std::function<void(const Lease&)> underRisingToken(const Caller& caller) {
    return [caller, last = std::make_shared<std::int64_t>()](const Lease& lease) {
        const std::int64_t token = lease.fencingToken().value();
        require(std::exchange(*last, token) < token, "a fencing token did not rise");
        caller.workAlone();
    };
}

Cycle onFencedLock(const Caller& caller) {
    const RFencedLock lock = caller.client.getFencedLock(caller.name());
    return leasing([lock](auto token) { return lock.acquire(token); }, underRisingToken(caller));
}

Cycle onElection(const Caller& caller) {
    const RLeaderElection election = caller.client.getLeaderElection(caller.name());
    return leasing([election](auto token) { return election.campaign(token); }, underRisingToken(caller));
}

Cycle reentering(const Caller& caller) {
    require(caller.run.shape.callers == 1, "re-entry is for one caller");
    struct OuterHold {
        explicit OuterHold(RLock taken) : lock{std::move(taken)} {}

        RLock lock;
        std::unique_lock<RLock> guard{lock};
    };
    const auto outer = std::make_shared<OuterHold>(caller.client.getLock(caller.name()));
    return locking(outer->lock, [outer] {});
}

using LockCall = bool (*)(const RLock&);

Operation onFreeLock(LockCall answersRightly) {
    return repeating([answersRightly](const Caller& caller) -> Cycle {
        const RLock lock = caller.client.getLock(caller.name());
        return {{[=] { require(answersRightly(lock), "a wrong answer about a free lock"); }}};
    });
}

Operation onBusyLock(LockCall answersRightly) {
    return repeating([answersRightly](const Caller& caller) -> Cycle {
        struct Holder {
            Client client;
            Lease lease;
        };
        const auto holder = std::make_shared<Holder>(Holder{Client::create(caller.run.config()), {}});
        holder->lease = holder->client.getLock(caller.name()).acquire();
        const RLock lock = caller.client.getLock(caller.name());
        return {
            {[holder, lock, answersRightly] { require(answersRightly(lock), "a wrong answer about a busy lock"); }}};
    });
}

bool acquireAndRelease(const RLock& lock) {
    lock.acquire().release();
    return true;
}

/// A cycle lasts until a lock succeeds. Each try has a new name in one slot, so none waits for a stranded lease.
Cycle throughFailover(const Caller& caller) {
    const auto succeeds = [caller, tries = std::make_shared<std::size_t>()] {
        try {
            const RLock lock = caller.client.getLock(caller.name() + "{failover}" + std::to_string(++*tries));
            return lock.tryLock() && !lock.unlock();
        } catch (const Error&) {
            return false;
        }
    };
    return {{[succeeds] {
        const Clock::time_point giveUpAt = Clock::now() + std::chrono::seconds{30};
        while (!succeeds()) require(Clock::now() < giveUpAt, "the server did not come back");
    }}};
}

}  // namespace

void addLocks(Suite& suite) {
    suite.addOperation("lock", repeating(onPlainLock));
    suite.addOperation("fairLock", repeating(onFairLock));
    suite.addOperation("readLock", repeating(onReadLock));
    suite.addOperation("writeLock", repeating(onWriteLock));
    suite.addOperation("fencedLock", repeating(onFencedLock));
    suite.addOperation("multiLock", repeating(onMultiLock));
    suite.addOperation("leaderElection", repeating(onElection));
    suite.addOperation("reenter", repeating(reentering));
    suite.addOperation("failover", repeating(throughFailover));
    suite.addOperation("leaseReleased", onFreeLock(acquireAndRelease));
    suite.addOperation("leaseDropped", onFreeLock([](const RLock& lock) { return static_cast<bool>(lock.acquire()); }));
    suite.addOperation("forceUnlock", onFreeLock([](const RLock& lock) { return !lock.forceUnlock(); }));
    suite.addOperation("tryLockBusy", onBusyLock([](const RLock& lock) { return !lock.tryLock(); }));
    suite.addOperation("isLocked", onBusyLock([](const RLock& lock) { return lock.isLocked(); }));
    suite.addOperation("remainTimeToLive",
                       onBusyLock([](const RLock& lock) { return lock.remainTimeToLive().has_value(); }));
}

}  // namespace kvlease::bench
