// Every kind of lock under lost replies, late requests and a full server.

#include "live_locks/fixture.hpp"
#include "support/cluster_deployment.hpp"

#include <atomic>
#include <random>

namespace kvlease::test {
namespace {

namespace scripts = detail::scripts;

class LockKindFault : public KindServerTest {
protected:
    void TearDown() override {
        EXPECT_TRUE(proxy().hasTriggered()) << "a fault was armed but never met";
        KindServerTest::TearDown();
    }

    [[nodiscard]] Client& clientViaProxy() { return connect(viaProxy(defaults())); }
};

TEST_F(LockKindFault, LostReplyToAnAcquireOrAReleaseCountsOnce) {
    const Client& client = clientViaProxy();
    forEachKind([&](const LockKind& kind) {
        injectAt(kind.acquire, cutReply);
        Lease lease = kind.of(client).tryAcquire();
        ASSERT_TRUE(lease && proxy().hasTriggered());
        EXPECT_EQ(lease.fencingToken().value_or(1), 1);
        injectAt(kind.release, cutReply);
        lease.release();
        EXPECT_TRUE(proxy().hasTriggered());
        EXPECT_FALSE(isStored(kind.name));
    });
}

TEST_F(LockKindFault, LostReplyToAHandOverReleasesOnceAndGrantsOnce) {
    const Client& client = clientViaProxy();
    forEachKind([&](const LockKind& kind) {
        const AnyLock lock = kind.of(client);
        std::int64_t turns = 0;
        std::mutex mutex;
        injectAt(kind.handOver, cutReply);
        onThreads(3, [&](int) {
            for (const Stopwatch watch; !proxy().hasTriggered() && watch.elapsed() < patience;) {
                Lease lease = lock.acquire();
                {
                    const std::scoped_lock guard{mutex};
                    ++turns;
                    EXPECT_EQ(lease.fencingToken().value_or(turns), turns);
                }
                lease.release();
            }
        });
        EXPECT_TRUE(proxy().hasTriggered());
        EXPECT_FALSE(isStored(kind.name));
    });
}

TEST_F(LockKindFault, GrantWhoseReplyNeverComesIsAnErrorAndIsReleased) {
    Config config = viaProxy(defaults());
    config.retryAttempts = 0;
    const Client& client = connect(config);
    forEachKind([&](const LockKind& kind) {
        kind.of(client).acquire().release();
        injectAt(kind.acquire, cutReply);
        EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { return kind.of(client).tryAcquire(); }));
        EXPECT_TRUE(eventually([&] { return !isStored(kind.name); }, promptly));
    });
}

TEST_F(LockKindFault, HolderThatIsCutOffIsToldBeforeAnotherIsGranted) {
    const Client& client = connect(viaProxy(withShortLease()));
    const Client& rival = newClient();
    std::vector<Lease> leases;
    forEachKind([&](const LockKind& kind) { leases.push_back(kind.of(client).acquire()); });
    proxy().injectEverywhere({Flow::both, Effect::hold});
    onThreads(static_cast<int>(leases.size()), [&](int thread) {
        const auto index = static_cast<std::size_t>(thread);
        const Lease next = exclusiveKinds.at(index).of(rival).tryAcquire(patience);
        EXPECT_TRUE(next && !leases[index]) << exclusiveKinds.at(index).name;
    });
    proxy().heal();
}

TEST_F(LockKindFault, LostRepliesToAReaderAndToADowngradeCountOnce) {
    const RReadWriteLock lock = clientViaProxy().getReadWriteLock(lockName);
    injectAt(scripts::readAcquire, cutReply);
    Lease reading = lock.readLock().acquire();
    EXPECT_EQ(redis().number({"HLEN", lockName}), 2);
    injectAt(scripts::readRelease, cutReply);
    reading.release();
    EXPECT_TRUE(storedKeys().empty());

    for (const detail::Script& step : {scripts::readAcquire, scripts::writeRelease}) {
        Lease writing = lock.writeLock().acquire();
        injectAt(step, cutReply);
        reading = writing.downgrade();
        EXPECT_EQ(redis().run({"HGET", lockName, "mode"}), Command{"read"});
        reading.release();
        EXPECT_TRUE(storedKeys().empty());
    }
}

TEST_F(LockKindFault, LateReadUnlockCannotTouchTheWritersNextReadHold) {
    const RReadWriteLock lock = clientViaProxy().getReadWriteLock(lockName);
    lock.lock();
    lock.lock_shared();
    injectAt(scripts::readRelease, {Flow::requests, Effect::hold});
    EXPECT_TRUE(succeeded(lock.unlock_shared()));
    lock.lock_shared();

    const std::int64_t before = scriptCalls();
    proxy().heal();
    ASSERT_TRUE(eventually([&] { return scriptCalls() > before; }));
    EXPECT_TRUE(lock.readLock().isLocked());
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(succeeded(lock.unlock_shared()));
}

TEST_F(LockKindFault, ResentJoinQueuesOnce) {
    Lease lease = newClient().getFairLock(lockName).acquire();
    const RLock lock = clientViaProxy().getFairLock(lockName);
    injectAt(scripts::fairAcquire, cutReply);
    queueUp(lock, "a");
    awaitSleeper();
    injectAt(scripts::fairJoin, cutReply);
    queueUp(lock, "b");
    ASSERT_TRUE(eventually([&] { return proxy().timesSent(scripts::fairJoin.sha1) >= 2; }));
    awaitSleeper();
    EXPECT_EQ(queued().size(), 2);
    lease.release();
    EXPECT_EQ(takeTurns(2), (Command{"a", "b"}));
}

TEST_F(LockKindFault, FairWaiterThatBecomesFirstDuringAnothersAttemptListensOnItsOwnChannel) {
    Lease lease = newClient().getFairLock(lockName).acquire();
    const RLock lock = connect(viaProxy(defaults(), patience)).getFairLock(lockName);
    injectAt(scripts::fairAcquire, {Flow::replies, Effect::hold});
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto first = acquireInBackground(lock, patience, source.get_token());
    awaitQueued(1);
    auto second = acquireInBackground(lock);
    EXPECT_TRUE(keepsWaiting(second, 100ms));
    source.request_stop();
    EXPECT_FALSE(first.get());
    proxy().heal();

    EXPECT_TRUE(eventually([&] {
        const Command owners = queued();
        return owners.size() == 1 && subscribedChannels() == Command{channelOf(lockName) + ":" + owners[0]};
    })) << testing::PrintToString(subscribedChannels());
    lease.release();
    EXPECT_TRUE(isGranted(second));
}

TEST_F(LockKindFault, LateAttemptOfAFairWaiterThatLeftCostsNobodyTheirPlace) {
    Lease lease = newClient().getFairLock(lockName).acquire();
    const RLock lock = clientViaProxy().getFairLock(lockName);
    injectAt(scripts::fairAcquire, {Flow::requests, Effect::hold});
    EXPECT_FALSE(lock.tryAcquire());
    queueUp(lock, "a");
    queueUp(newClient().getFairLock(lockName), "b");
    awaitSleeper();
    const Command before = queued();

    const std::int64_t calls = scriptCalls();
    proxy().heal();
    ASSERT_TRUE(eventually([&] { return scriptCalls() > calls; }));
    EXPECT_EQ(queued(), before);
    lease.release();
    EXPECT_EQ(takeTurns(2), (Command{"a", "b"}));
}

TEST_F(LockKindFault, FullServerRefusesAcquiresButRenewsAndReleases) {
    const Client& client = connect(withShortLease());
    const RLock reader = client.getReadWriteLock("read").readLock();
    std::vector<Lease> leases;
    forEachKind([&](const LockKind& kind) { leases.push_back(kind.of(client).acquire()); });
    leases.push_back(reader.acquire());
    leases.push_back(reader.acquire());

    server().configure("maxmemory", "1");
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { reader.lock(); }, "maxmemory"));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return std::ranges::all_of(leases, &Lease::operator bool); }));
    for (Lease& lease : leases) lease.release();
    forEachKind([&](const LockKind& kind) {
        EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { kind.of(client).lock(); }, "maxmemory"));
        EXPECT_FALSE(isStored(kind.name));
    });
}

TEST_F(LockKindFault, FullServerReleasesALockThatHasALocalWaiter) {
    const Client& client = newClient();
    forEachKind([&](const LockKind& kind) {
        Lease lease = kind.of(client).acquire();
        auto waiter = acquireInBackground(kind.of(client));
        awaitSleeper(kind.name);
        server().configure("maxmemory", "1");
        lease.release();
        EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { return waiter.get(); }));
        EXPECT_FALSE(isStored(kind.name));
        server().configure("maxmemory", "0");
    });
}

TEST_F(LockKindFault, CutConnectionsAndImpatientWaitersNeverBreakExclusionOrStrandAWaiter) {
    const std::array clients{&clientViaProxy(), &clientViaProxy()};
    forEachKind([&](const LockKind& kind) {
        std::atomic<int> inside = 0;
        onThreads(6, [&](int thread) {
            SCOPED_TRACE(kind.name);
            const AnyLock lock = kind.of(*clients.at(static_cast<std::size_t>(thread % 2)));
            std::mt19937 random{static_cast<unsigned>(thread)};
            for (int turn = 0; turn < 40; ++turn) {
                if (random() % 60 == 0) proxy().cutOpenConnections();
                const bool isPatient = random() % 3 == 0;
                Lease lease;
                try {
                    lease = lock.tryAcquire(isPatient ? patience : std::chrono::milliseconds(random() % 4));
                } catch (const Error& error) {
                    EXPECT_TRUE(error.code() == errc::notSent || error.code() == errc::outcomeUnknown) << error.what();
                }
                ASSERT_TRUE(lease || !isPatient);
                if (!lease) continue;
                EXPECT_EQ(++inside, 1);
                std::this_thread::sleep_for(500us);
                --inside;
            }
        });
    });
}

class LockKindMigration : public WithLockKinds<LiveTest> {
protected:
    void SetUp() override { start(std::make_shared<ClusterDeployment>()); }
    [[nodiscard]] ClusterDeployment& cluster() { return dynamic_cast<ClusterDeployment&>(deployment()); }
};

TEST_F(LockKindMigration, HoldsSurviveItAndScriptsOfSeveralKeysWaitForItsEnd) {
    const auto locksOf = [](const Client& client, const std::string& prefix) {
        return std::vector<RLock>{
            client.getFairLock(prefix + "fair"), client.getReadWriteLock(prefix + "read").readLock(),
            client.getFencedLock(prefix + "fenced"), client.getReadWriteLock(prefix + "write").writeLock()};
    };
    std::vector<Lease> leases;
    for (const RLock& lock : locksOf(connect(withShortLease()), "{t}held:")) leases.push_back(lock.acquire());
    cluster().startMigration("{t}");
    std::vector<std::future<Lease>> waiters;
    for (const RLock& lock : locksOf(newClient(), "{t}new:")) waiters.push_back(acquireInBackground(lock));

    for (const char* key : {"{t}held:fair", "{t}held:fenced", "{t}held:write"}) cluster().migrateKey(key);
    EXPECT_TRUE(throughout(3 * shortLease, [&] { return std::ranges::all_of(leases, &Lease::operator bool); }));
    for (const std::future<Lease>& waiter : waiters) EXPECT_TRUE(keepsWaiting(waiter, 0ms));
    for (std::size_t index = 1; index < leases.size(); ++index) leases[index].release();
    cluster().finishMigration("{t}");
    leases.front().release();
    for (std::future<Lease>& waiter : waiters) EXPECT_TRUE(isGranted(waiter, patience));
}

}  // namespace
}  // namespace kvlease::test
