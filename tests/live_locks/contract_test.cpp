// What every exclusive kind of lock promises, on every topology.

#include "live_locks/fixture.hpp"

#include <atomic>

namespace kvlease::test {
namespace {

class EveryLockKind : public KindContractTest {
protected:
    /// One lease of each kind, so that they share a test's waiting.
    [[nodiscard]] static std::vector<Lease> acquireAll(const Client& client, std::optional<FixedLease> lease = {}) {
        std::vector<Lease> leases;
        forEachKind([&](const LockKind& kind) {
            leases.push_back(lease ? kind.of(client).acquire(*lease) : kind.of(client).acquire());
        });
        return leases;
    }

    [[nodiscard]] int storedHoldCountOf(const std::string& name) {
        Command counts = redis(name).run({"HVALS", name});
        std::erase(counts, "write");
        return std::stoi(counts.at(0));
    }

    /// Those that are one object in Redis.
    [[nodiscard]] static std::vector<RLock> singleLocks(const Client& client) {
        return {client.getLock("plain"), client.getFairLock("fair"), client.getFencedLock("fenced"),
                client.getReadWriteLock("write").writeLock(), client.getReadWriteLock("read").readLock()};
    }
};
KVLEASE_ON_EVERY_TOPOLOGY(EveryLockKind);

TEST_P(EveryLockKind, AdmitsOneHolderAtATimeAmongThreadsAndClients) {
    const std::array clients{&newClient(), &newClient()};
    forEachKind([&](const LockKind& kind) {
        std::atomic<int> inside = 0;
        onThreads(6, [&](int thread) {
            const AnyLock lock = kind.of(*clients.at(static_cast<std::size_t>(thread % 2)));
            for (int turn = 0; turn < 15; ++turn) {
                ASSERT_TRUE(lock.tryLock(promptly * 2)) << kind.name;
                EXPECT_EQ(++inside, 1) << kind.name;
                std::this_thread::sleep_for(100us);
                --inside;
                EXPECT_TRUE(succeeded(lock.unlock())) << kind.name;
            }
        });
    });
}

TEST_P(EveryLockKind, ThreadReentersAndOnlyItsLastUnlockFrees) {
    const Client& client = newClient();
    const Client& rival = newClient();
    forEachKind([&](const LockKind& kind) {
        const AnyLock lock = kind.of(client);
        lock.lock();
        ASSERT_TRUE(kind.of(client).tryLock());
        EXPECT_EQ(lock.getHoldCount(), 2);
        EXPECT_EQ(storedHoldCountOf(kind.name), 2);
        onThreads(1, [&](int) {
            EXPECT_FALSE(lock.tryLock());
            EXPECT_EQ(lock.unlock(), errc::notOwner);
        });

        EXPECT_TRUE(succeeded(lock.unlock()));
        EXPECT_TRUE(lock.currentHold());
        EXPECT_FALSE(kind.of(rival).tryAcquire());
        EXPECT_TRUE(succeeded(lock.unlock()));
        EXPECT_FALSE(lock.isHeldByCurrentThread());
        EXPECT_FALSE(isStored(kind.name));
        EXPECT_EQ(lock.unlock(), errc::notOwner);
    });
}

TEST_P(EveryLockKind, LeaseNeverReentersCrossesThreadsAndIsReleasedOnce) {
    const Client& client = newClient();
    forEachKind([&](const LockKind& kind) {
        const AnyLock lock = kind.of(client);
        Lease lease = lock.acquire();
        const LeaseView view = lease.view();
        const std::stop_token lost = lease.lost();
        EXPECT_FALSE(lock.tryAcquire());
        EXPECT_FALSE(lock.tryLock(20ms));
        onThreads(1, [&](int) { lease.release(); });
        EXPECT_FALSE(view);
        EXPECT_FALSE(isStored(kind.name));
        EXPECT_TRUE(failsWith(errc::notOwner, [&] { lease.release(); }));

        for (int dropped = 0; dropped < 5; ++dropped) EXPECT_TRUE(lock.tryAcquire());
        EXPECT_FALSE(lost.stop_requested());
    });
}

TEST_P(EveryLockKind, ReleaseWakesAWaiterInAnotherClient) {
    const Client& client = newClient();
    const Client& rival = newClient();
    forEachKind([&](const LockKind& kind) {
        Lease lease = kind.of(client).acquire();
        auto waiter = acquireInBackground(kind.of(rival));
        awaitSleeper(kind.name);
        lease.release();
        EXPECT_TRUE(isGranted(waiter, beforeAnyPoll));
    });
}

TEST_P(EveryLockKind, IsRenewedWhileHeldAndReportsItsDeletion) {
    std::vector<Lease> leases = acquireAll(connect(withShortLease()));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return std::ranges::all_of(leases, &Lease::operator bool); }));
    forEachKind([&](const LockKind& kind) {
        EXPECT_TRUE(storedTimeToLive(kind.name) > 0ms && storedTimeToLive(kind.name) <= shortLease);
        deleteKey(kind.name);
    });
    for (Lease& lease : leases) {
        EXPECT_TRUE(becomesLost(lease.view(), promptly));
        EXPECT_TRUE(failsWith(errc::lost, [&] { lease.release(); }));
    }
}

TEST_P(EveryLockKind, FixedLeaseIsLostBeforeAWaiterIsGranted) {
    const Client& rival = newClient();
    const std::vector<Lease> leases = acquireAll(newClient(), FixedLease{700ms});
    onThreads(static_cast<int>(leases.size()), [&](int thread) {
        const auto index = static_cast<std::size_t>(thread);
        SCOPED_TRACE(exclusiveKinds.at(index).name);
        const Lease next = exclusiveKinds.at(index).of(rival).tryAcquire(700ms + promptly);
        EXPECT_TRUE(next);
        EXPECT_FALSE(leases[index]);
        EXPECT_TRUE(becomesLost(leases[index].view(), promptly));
    });
}

TEST_P(EveryLockKind, WaiterThatIsStoppedOrTimesOutLeavesNothingBehind) {
    const Client& client = newClient();
    const Client& rival = newClient();
    forEachKind([&](const LockKind& kind) {
        const AnyLock lock = kind.of(rival);
        Lease lease = kind.of(client).acquire();
        std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
        auto stopped = std::async(std::launch::async, [&] { lock.lock(source.get_token()); });
        EXPECT_FALSE(lock.tryLock(30ms));
        awaitSleeper(kind.name);
        source.request_stop();
        EXPECT_TRUE(failsWith(errc::cancelled, [&] { stopped.get(); }));
        EXPECT_FALSE(lock.tryAcquire(patience, source.get_token()));
        lease.release();
        EXPECT_TRUE(kind.of(client).tryAcquire(promptly));
    });
}

TEST_P(EveryLockKind, ThreadThatEndsReleasesItsHolds) {
    const Client& client = newClient();
    forEachKind([&](const LockKind& kind) {
        std::jthread{[&] {
            kind.of(client).lock();
            kind.of(client).lock();
        }}.join();
        EXPECT_TRUE(kind.of(client).tryAcquire(promptly));
    });
}

TEST_P(EveryLockKind, RefusesABadLeaseAndStoresNothing) {
    const Client& client = newClient();
    forEachKind([&](const LockKind& kind) {
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { kind.of(client).lock(FixedLease{0ms}); }, "lease"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return kind.of(client).tryAcquire(1s, -1s); }, "lease"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return kind.open(client, ""); }, "name"));
    });
    EXPECT_TRUE(storedKeys().empty());
}

TEST_P(EveryLockKind, LeavesAKeyOfAnotherTypeAlone) {
    const Client& client = newClient();
    for (const RLock& lock : singleLocks(client)) {
        const std::string& name = lock.getName();
        SCOPED_TRACE(name);
        redis(name).run({"SET", name, "data"});
        EXPECT_TRUE(failsWith(errc::wrongType, [&] { lock.lock(); }, name));
        EXPECT_TRUE(failsWith(errc::wrongType, [&] { return lock.forceUnlock(); }));
        EXPECT_EQ(redis(name).run({"GETDEL", name}), Command{"data"});
    }
}

TEST_P(EveryLockKind, UnlinkAndForceUnlockEndTheHold) {
    for (const RLock& lock : singleLocks(newClient())) {
        SCOPED_TRACE(lock.getName());
        EXPECT_FALSE(lock.isLocked() || lock.isExists() || lock.unlink() || lock.forceUnlock() || lock.expire(1s));
        for (const bool unlinks : {true, false}) {
            const Lease lease = lock.acquire();
            EXPECT_TRUE(lock.isLocked() && lock.isExists() && lock.remainTimeToLive() > 15s);
            EXPECT_TRUE(unlinks ? lock.unlink() : lock.forceUnlock());
            EXPECT_FALSE(lease);
            EXPECT_TRUE(becomesLost(lease.view(), promptly));
            EXPECT_FALSE(lock.isExists());
        }
    }
}

TEST_P(EveryLockKind, UnlinkWakesAWaiterInAnotherClient) {
    const Client& client = newClient();
    const Client& rival = newClient();
    forEachKind([&](const LockKind& kind) {
        if (kind.name == "multi") return;  // it is no object in Redis
        const Lease lease = kind.of(client).acquire();
        auto waiter = acquireInBackground(kind.of(rival));
        awaitSleeper(kind.name);
        EXPECT_TRUE(RObject{targetOf(kind.of(client))}.unlink());
        EXPECT_TRUE(isGranted(waiter, beforeAnyPoll));
    });
}

TEST_P(EveryLockKind, ExpireEndsTheHoldNoLaterThanTheKey) {
    const std::vector<RLock> locks = singleLocks(newClient());
    std::vector<Lease> leases;
    for (const RLock& lock : locks) {
        leases.push_back(lock.acquire(FixedLease{10min}));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return lock.expire(0ms); }, "time to live"));
        EXPECT_TRUE(lock.expire(200ms));
    }
    for (std::size_t index = 0; index < locks.size(); ++index) {
        SCOPED_TRACE(locks[index].getName());
        EXPECT_TRUE(eventually([&] { return !isStored(locks[index].getName()); }, promptly));
        EXPECT_FALSE(leases[index]);
    }
    EXPECT_EQ(storedTimeToLive(tokenKey("fenced")), -1ms);
}

TEST_P(EveryLockKind, KeepsItsDerivedKeysInOneSlotOrRefusesTheName) {
    using namespace std::string_literals;
    Config config = defaults();
    config.nameMapper = PrefixNameMapper{"app:"};
    const Client& client = connect(config);
    const Client& rival = connect(config);
    forEachKind([&](const LockKind& kind) {
        for (const std::string& name : {"{t}:x"s, "nul\0 %s\r\n\xff"s, "a}b"s, "{}x"s, "a{b"s}) {
            if (GetParam() == "cluster" && name.size() == 3) {
                EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return kind.open(client, name); }, "hash tag"));
                continue;
            }
            Lease lease = AnyLock{targetOf(kind.open(client, name))}.acquire();
            EXPECT_TRUE(isStored("app:" + name)) << name;
            auto waiter = acquireInBackground(AnyLock{targetOf(kind.open(rival, name))});
            EXPECT_TRUE(keepsWaiting(waiter, 10ms)) << name;
            lease.release();
            ASSERT_EQ(waiter.wait_for(promptly), std::future_status::ready) << name;
            waiter.get().release();
        }
    });
}

}  // namespace
}  // namespace kvlease::test
