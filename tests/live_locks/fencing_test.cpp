// Fencing tokens, and the leader election that is built on them.

#include "live_locks/fixture.hpp"

namespace kvlease::test {
namespace {

using FencedLock = KindContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(FencedLock);

TEST_P(FencedLock, EachHoldHasTheNextTokenAcrossClientsAndHandOvers) {
    const std::array locks{newClient().getFencedLock(lockName), newClient().getFencedLock(lockName)};
    EXPECT_EQ(locks[0].getToken(), 0);
    std::mutex mutex;
    std::vector<std::int64_t> tokens;
    onThreads(6, [&](int thread) {
        for (int turn = 0; turn < 20; ++turn) {
            const Lease lease = locks.at(static_cast<std::size_t>(thread % 2)).acquire();
            const std::scoped_lock guard{mutex};
            tokens.push_back(lease.fencingToken().value());
        }
    });
    EXPECT_EQ(std::ranges::adjacent_find(tokens, std::greater_equal{}), tokens.end());
    EXPECT_EQ(tokens.front(), 1);
    EXPECT_EQ(locks[0].getToken(), tokens.back());
}

TEST_P(FencedLock, ReentryKeepsTheTokenAndNothingResetsIt) {
    const RFencedLock lock = newClient().getFencedLock(lockName);
    EXPECT_EQ(lock.lockAndGetToken(), 1);
    EXPECT_EQ(lock.tryLockAndGetToken(), 1);
    EXPECT_EQ(newClient().getFencedLock(lockName).tryLockAndGetToken(20ms), std::nullopt);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(lock.unlink());
    EXPECT_EQ(lock.unlock(), errc::lost);

    EXPECT_EQ(lock.tryLockAndGetToken(1s, 10min), 2);
    EXPECT_GT(storedTimeToLive(), 9min);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_EQ(lock.getToken(), 2);
}

TEST_P(FencedLock, LargeTokensAreExactAndABadCounterGrantsNothing) {
    const RFencedLock lock = newClient().getFencedLock(lockName);
    redis().run({"SET", tokenKey(), "9007199254740000"});
    EXPECT_EQ(lock.acquire().fencingToken(), 9007199254740001);
    for (const char* counter : {"9007199254740992", "-5", "text"}) {
        redis().run({"SET", tokenKey(), counter});
        EXPECT_TRUE(failsWith(errc::wrongType, [&] { lock.lock(); }, "fencing counter")) << counter;
        EXPECT_FALSE(isStored());
    }
}

using LeaderElection = KindContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(LeaderElection);

TEST_P(LeaderElection, OneLeadsAllKnowWhoAndItsResignationElectsTheNext) {
    const std::string oddName = "[::1]:80 %s:q1";
    const RLeaderElection first = newClient().getLeaderElection(lockName, oddName);
    const Client& unnamed = newClient();
    const RLeaderElection second = unnamed.getLeaderElection(lockName);
    EXPECT_EQ(second.getLeader(), std::nullopt);

    Lease leadership = first.campaign();
    EXPECT_EQ(second.getLeader(), (Leader{oddName, 1}));
    EXPECT_FALSE(second.tryCampaign());
    EXPECT_FALSE(second.tryCampaign(20ms));
    auto successor = std::async(std::launch::async, [&] { return second.tryCampaign(patience); });
    awaitSleeper();

    first.resign(leadership);
    ASSERT_FALSE(keepsWaiting(successor, promptly));
    leadership = successor.get();
    EXPECT_EQ(leadership.fencingToken(), 2);
    EXPECT_EQ(first.getLeader(), (Leader{unnamed.getId(), 2}));
    second.resign(leadership);
    EXPECT_EQ(first.getLeader(), std::nullopt);
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { second.resign(leadership); }));
}

TEST_P(LeaderElection, ItsLockShowsTheLeaderAndCanDeposeIt) {
    const RLeaderElection election = newClient().getLeaderElection(lockName, "a");
    const Lease leadership = election.campaign();
    const RFencedLock lock = election.getLock();
    EXPECT_TRUE(lock.getState().owners.at(0).ends_with(":a"));
    EXPECT_TRUE(lock.forceUnlock());
    EXPECT_FALSE(leadership);
    EXPECT_EQ(lock.tryLockAndGetToken(0s, FixedLease{1min}), 2);
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_P(LeaderElection, CandidatesOfOneClientEachLeadUnderTheirOwnName) {
    const Client& client = newClient();
    onThreads(4, [&](int thread) {
        const RLeaderElection election = client.getLeaderElection(lockName, std::to_string(thread));
        for (int term = 0; term < 15; ++term) {
            const Lease leadership = election.tryCampaign(term % 2 == 0 ? patience : 1ms);
            if (!leadership) continue;
            EXPECT_EQ(election.getLeader(), (Leader{std::to_string(thread), leadership.fencingToken().value()}));
        }
    });
}

using Fencing = KindServerTest;

TEST_F(Fencing, PausedHolderKnowsAtOnceAndSparesItsSuccessorWhoseTokenIsHigher) {
    ChildProcess paused = startHolder();
    EXPECT_EQ(paused.ask("acquireAs " + lockName + " fenced"), "1");
    paused.pause();
    Lease lease = newClient().getFencedLock(lockName).tryAcquire(patience);
    EXPECT_EQ(lease.fencingToken(), 2);

    paused.send("isLeaseValid");
    paused.resume();
    EXPECT_EQ(paused.readLine(), "false");
    EXPECT_EQ(paused.ask("release"), "error " + std::to_string(static_cast<int>(errc::lost)));
    EXPECT_TRUE(throughout(aWhile, [&] { return isStored(); }));
    lease.release();
}

TEST_F(Fencing, TokensStartAgainAfterDataLossUnlessTheCounterIsRestored) {
    const RFencedLock lock = connect(withShortLease()).getFencedLock(lockName);
    lock.acquire().release();
    const Lease before = lock.acquire();
    server().start();
    EXPECT_TRUE(becomesLost(before.view()));
    EXPECT_EQ(lock.acquire().fencingToken(), 1);
    redis().run({"SET", tokenKey(), "1000"});
    EXPECT_EQ(lock.acquire().fencingToken(), 1001);
}

TEST_F(Fencing, EachNameLeavesItsCounterAndNothingElse) {
    const Client& client = newClient();
    for (int name = 0; name < 100; ++name) client.getFencedLock(std::to_string(name)).acquire().release();
    EXPECT_EQ(storedKeys().size(), 100);
    EXPECT_EQ(redis().run({"KEYS", "redisson_lock_token:*"}).size(), 100);
}

}  // namespace
}  // namespace kvlease::test
