// Several locks taken all or none. On a cluster, `a`, `b` and `c` are on three shards.

#include "live_locks/fixture.hpp"

#include <atomic>

namespace kvlease::test {
namespace {

class MultiLock : public KindContractTest {
protected:
    [[nodiscard]] static RMultiLock abc(const Client& client) {
        return client.getMultiLock(client.getLock("a"), client.getLock("b"), client.getLock("c"));
    }
};
KVLEASE_ON_EVERY_TOPOLOGY(MultiLock);

TEST_P(MultiLock, OverlappingSetsInAnyOrderNeitherDeadlockNorOverlap) {
    const std::array clients{&newClient(), &newClient(), &newClient()};
    const std::array<std::string, 6> orders{"abc", "cba", "ba", "ac", "cb", "bca"};
    std::array<std::atomic<int>, 3> inside{};
    onThreads(6, [&](int thread) {
        const auto index = static_cast<std::size_t>(thread);
        const Client& client = *clients.at(index % 3);
        const std::array<RLock, 3> locks{client.getLock("a"), client.getFairLock("b"),
                                         client.getReadWriteLock("c").writeLock()};
        std::vector<RLock> members;
        std::vector<std::atomic<int>*> guarded;
        for (const char name : orders.at(index)) {
            members.push_back(locks.at(static_cast<std::size_t>(name - 'a')));
            guarded.push_back(&inside.at(static_cast<std::size_t>(name - 'a')));
        }
        const RMultiLock multi = client.getMultiLock(members);
        for (int turn = 0; turn < 20; ++turn) {
            const bool byThread = turn % 2 == 0;
            const Lease lease = byThread ? Lease{} : multi.tryAcquire(2 * promptly);
            ASSERT_TRUE(byThread ? multi.tryLock(2 * promptly) : static_cast<bool>(lease));
            for (std::atomic<int>* count : guarded) EXPECT_EQ(++*count, 1);
            std::this_thread::sleep_for(100us);
            for (std::atomic<int>* count : guarded) --*count;
            if (byThread) {
                EXPECT_TRUE(succeeded(multi.unlock()));
            }
        }
    });
}

TEST_P(MultiLock, HoldsNoneAfterARefusalATimeoutAStopOrAnError) {
    const Client& client = newClient();
    const RMultiLock multi = abc(client);
    const auto holdsNone = [&] { return !client.getLock("a").isLocked() && !client.getLock("c").isLocked(); };
    storeForeignHold(60s, "b");
    EXPECT_FALSE(multi.tryLock());
    EXPECT_TRUE(holdsNone());
    EXPECT_FALSE(multi.tryAcquire(50ms));
    EXPECT_TRUE(holdsNone());

    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto stopped = acquireInBackground(multi, patience, source.get_token());
    awaitSleeper("b");
    source.request_stop();
    EXPECT_FALSE(stopped.get());
    EXPECT_TRUE(holdsNone());

    redis("b").run({"SET", "b", "data"});
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { multi.lock(); }, "\"b\""));
    EXPECT_TRUE(holdsNone());
    deleteKey("b");
}

TEST_P(MultiLock, AsksExpiresAndUnlinksEachMember) {
    const Client& client = newClient();
    const RMultiLock all = abc(client);
    EXPECT_FALSE(all.isExists() || all.expire(1s) || all.unlink());
    const Lease last = client.getLock("c").acquire(FixedLease{1h});
    EXPECT_TRUE(all.isExists());
    const Lease first = client.getLock("a").acquire(FixedLease{1h});
    EXPECT_TRUE(all.expire(1min));
    EXPECT_TRUE(storedTimeToLive("a") <= 1min && storedTimeToLive("c") <= 1min);

    const std::vector<RLock> members = all.getLocks();
    ASSERT_EQ(members.size(), 3U);
    EXPECT_TRUE(members[1].getState().owners.empty() && members[2].isLocked());
    EXPECT_TRUE(all.unlink());
    EXPECT_FALSE(first || last || all.isExists());
}

TEST_P(MultiLock, FixedLeaseStartsWhenAllAreHeld) {
    storeForeignHold(1200ms, "c");
    const Lease lease = abc(newClient()).tryAcquire(patience, 800ms);
    ASSERT_TRUE(lease);
    for (const char* name : {"a", "b", "c"}) {
        EXPECT_TRUE(lease.view().member(name)) << name;
        EXPECT_TRUE(storedTimeToLive(name) > 0ms && storedTimeToLive(name) <= 800ms) << name;
    }
    EXPECT_TRUE(becomesLost(lease.view(), promptly));
}

TEST_P(MultiLock, LossOfOneMemberIsTheLossOfAllYetTheOthersAreKeptUntilItsRelease) {
    Lease lease = abc(connect(withShortLease())).acquire();
    deleteKey("b");
    EXPECT_TRUE(becomesLost(lease.view(), promptly));
    EXPECT_FALSE(lease.view().member("b"));
    EXPECT_TRUE(isStored("a") && isStored("c"));
    storeForeignHold(60s, "b");
    EXPECT_TRUE(failsWith(errc::lost, [&] { lease.release(); }));
    EXPECT_TRUE(eventually([&] { return storedKeys() == Command{"b"}; }, aWhile));
    deleteKey("b");
}

TEST_P(MultiLock, MemberThatIsLostWhileAnotherIsAwaitedIsTakenAgain) {
    const Client& client = newClient();
    Lease last = newClient().getLock("c").acquire();
    auto waiter = acquireInBackground(abc(client));
    awaitSleeper("c");
    std::ignore = client.getLock("a").forceUnlock();
    last.release();
    ASSERT_FALSE(keepsWaiting(waiter, promptly));
    const Lease lease = waiter.get();
    EXPECT_TRUE(lease && isStored("a"));
}

TEST_P(MultiLock, LossOfAMemberAfterTheUnlockDoesNotFireItsLost) {
    const Client& client = newClient();
    const RLock b = client.getLock("b");
    const RMultiLock multi = abc(client);
    b.lock();
    multi.lock();
    const std::stop_token lost = multi.currentHold().lost();
    EXPECT_TRUE(succeeded(multi.unlock()));
    std::ignore = b.forceUnlock();
    EXPECT_TRUE(becomesLost(b.currentHold()));
    EXPECT_TRUE(throughout(aWhile, [&] { return !lost.stop_requested(); }));
    EXPECT_EQ(b.unlock(), errc::lost);
}

TEST_P(MultiLock, ThreadHoldsEachMemberAsItsOwn) {
    const Client& client = newClient();
    const RLock b = client.getLock("b");
    const RMultiLock multi = abc(client);
    EXPECT_EQ(multi.unlock(), errc::notOwner);
    b.lock();
    EXPECT_FALSE(multi.isHeldByCurrentThread());
    EXPECT_EQ(multi.unlock(), errc::notOwner);
    EXPECT_EQ(b.getHoldCount(), 1) << "a failed unlock gives up nothing";
    {
        const std::scoped_lock guard{multi};
        EXPECT_EQ(b.getHoldCount(), 2);
        EXPECT_TRUE(client.getLock("a").isHeldByCurrentThread());
        EXPECT_TRUE(multi.currentHold().member("c"));
    }
    EXPECT_EQ(storedKeys(), Command{"b"});

    storeForeignHold(60s, "c");
    EXPECT_FALSE(multi.tryLock());
    EXPECT_EQ(b.getHoldCount(), 1);
    EXPECT_TRUE(succeeded(b.unlock()));
    deleteKey("c");
}

TEST_P(MultiLock, MembersKeepTheirKindAndARepeatedOneCountsOnce) {
    const Client& client = newClient();
    const RLock reader = client.getReadWriteLock("b").readLock();
    const Lease lease = client.getMultiLock(client.getFencedLock("a"), reader, client.getFencedLock("a")).tryAcquire();
    ASSERT_TRUE(lease);
    EXPECT_EQ(lease.view().member("a").fencingToken(), 1);
    EXPECT_EQ(lease.fencingToken(), std::nullopt);
    EXPECT_FALSE(lease.view().member("other"));
    EXPECT_TRUE(reader.tryAcquire());
}

TEST_P(MultiLock, KeepsTheMemberItWaitedForAlthoughAnEarlierOnesFixedLeaseRanOut) {
    const Client& client = newClient();
    storeForeignHold(1200ms, "b");
    const Lease lease = client.getMultiLock(client.getLock("a"), client.getFencedLock("b")).tryAcquire(patience, 800ms);
    EXPECT_EQ(lease.view().member("b").fencingToken(), 1);
}

using MultiLockOutage = KindServerTest;

TEST_F(MultiLockOutage, EndsATimedCallAtItsDeadlineAndIsRiddenOutByALongerOne) {
    Config config = viaProxy(defaults());
    config.retryAttempts = 1000;
    const Client& client = connect(config);
    const RMultiLock multi = client.getMultiLock(client.getLock("a"), client.getFairLock("b"));
    proxy().injectEverywhere({Flow::requests, Effect::cut});
    proxy().cutOpenConnections();
    const Stopwatch watch;
    EXPECT_THROW(std::ignore = multi.tryAcquire(200ms), Error);
    EXPECT_LT(watch.elapsed(), 200ms + promptly);

    auto waiter = acquireInBackground(multi);
    EXPECT_TRUE(keepsWaiting(waiter));
    proxy().heal();
    EXPECT_TRUE(isGranted(waiter, patience));
}

using MultiLockInput = KindServerTest;

TEST_F(MultiLockInput, IsRefusedIfEmptyOfSeveralClientsOrSelfExcluding) {
    const Client& client = newClient();
    const RReadWriteLock both = client.getReadWriteLock("a");
    const auto isRefused = [&](const std::vector<RLock>& locks, std::string_view cause) {
        return failsWith(errc::invalidArgument, [&] { return client.getMultiLock(locks); }, cause);
    };
    EXPECT_TRUE(isRefused({}, "at least one"));
    EXPECT_TRUE(isRefused({client.getLock("a"), newClient().getLock("b")}, "client"));
    EXPECT_TRUE(isRefused({both.readLock(), both.writeLock()}, "\"a\""));
    EXPECT_TRUE(isRefused({client.getLock("a"), client.getFairLock("a")}, "\"a\""));
}

TEST_F(MultiLockInput, OfAThousandLocksIsTakenAndReleased) {
    const Client& client = newClient();
    std::vector<RLock> locks;
    locks.reserve(1000);
    for (int name = 0; name < 1000; ++name) locks.push_back(client.getLock(std::to_string(name)));
    Lease lease = client.getMultiLock(locks).tryAcquire();
    EXPECT_EQ(storedKeys().size(), 1000);
    lease.release();
    EXPECT_TRUE(storedKeys().empty());
}

TEST_F(MultiLockInput, ThreadThatMixesKindsUnderOneNameIsToldInsteadOfWaitingForItself) {
    const Client& client = newClient();
    const RLock plain = client.getLock("a");
    const std::scoped_lock guard{plain};
    EXPECT_TRUE(failsWith(errc::lockUpgrade, [&] { return client.getFencedLock("a").lockAndGetToken(); }));
    EXPECT_TRUE(failsWith(errc::lockUpgrade,
                          [&] { client.getMultiLock(client.getFairLock("a"), client.getLock("0")).lock(); }));
    EXPECT_FALSE(client.getLock("0").isLocked());
}

}  // namespace
}  // namespace kvlease::test
