// The order of a fair lock, and what can disturb its queue.

#include "live_locks/fixture.hpp"

namespace kvlease::test {
namespace {

using FairLock = KindContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(FairLock);

TEST_P(FairLock, ServesWaitersInOrderAcrossClients) {
    const std::array locks{newClient().getFairLock(lockName), newClient().getFairLock(lockName),
                           newClient().getFairLock(lockName)};
    Lease lease = locks[0].acquire();
    Command order;
    for (const std::size_t client : {1U, 0U, 0U, 2U, 1U, 1U, 0U, 2U, 2U, 1U}) {
        order.push_back(std::to_string(order.size()));
        queueUp(locks.at(client), order.back());
    }
    const Stopwatch watch;
    lease.release();
    EXPECT_EQ(takeTurns(10), order);
    EXPECT_LT(watch.elapsed(), promptly) << "a wake-up was lost";
}

TEST_P(FairLock, HolderThatAsksAgainGoesBehindThoseWhoWait) {
    const RLock lock = newClient().getFairLock(lockName);
    lock.lock();
    queueUp(newClient().getFairLock(lockName), "waiter");
    EXPECT_TRUE(lock.tryLock()) << "a re-entry ignores the queue";
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(succeeded(lock.unlock()));
    const Lease again = lock.acquire();
    EXPECT_TRUE(isStored(turnsKey));
    EXPECT_EQ(takeTurns(1), Command{"waiter"});
}

TEST_P(FairLock, CallThatDoesNotWaitNeitherJoinsNorJumpsTheQueue) {
    const RLock lock = newClient().getFairLock(lockName);
    redis().run({"RPUSH", queueKey(), "stranger:1"});
    redis().run({"ZADD", deadlinesKey(), "99999999999999", "stranger:1"});
    EXPECT_FALSE(lock.tryLock());
    EXPECT_EQ(queued(), Command{"stranger:1"});

    queueUp(lock, "waiter");
    EXPECT_FALSE(lock.tryLock());
    EXPECT_EQ(queued().size(), 2);
    redis().run({"ZADD", deadlinesKey(), "1", "stranger:1"});
    EXPECT_EQ(takeTurns(1), Command{"waiter"});
}

TEST_P(FairLock, WaitersThatGiveUpLeaveTheQueueAndDelayNobody) {
    const RLock lock = newClient().getFairLock(lockName);
    const RLock other = newClient().getFairLock(lockName);
    Lease lease = newClient().getFairLock(lockName).acquire();
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto first = acquireInBackground(lock, patience, source.get_token());
    awaitQueued(1);
    queueUp(other, "a");
    auto third = acquireInBackground(other, patience, source.get_token());
    awaitQueued(3);
    queueUp(lock, "b");
    EXPECT_FALSE(lock.tryAcquire(50ms));
    source.request_stop();
    EXPECT_FALSE(first.get() || third.get());
    EXPECT_TRUE(eventually([&] { return queued().size() == 2; }, promptly));
    EXPECT_EQ(redis().number({"ZCARD", deadlinesKey()}), 2);

    const Stopwatch watch;
    lease.release();
    EXPECT_EQ(takeTurns(2), (Command{"a", "b"}));
    EXPECT_LT(watch.elapsed(), promptly);
}

TEST_P(FairLock, HoldersThatNeverUnlockAreSucceededInTurnAsTheirLeasesEnd) {
    const std::array locks{newClient().getFairLock(lockName), newClient().getFairLock(lockName)};
    Lease lease = locks[0].acquire();
    std::vector<std::future<Lease>> waiters;
    waiters.reserve(8);
    for (std::size_t index = 0; index < 8; ++index) {
        waiters.push_back(std::async(std::launch::async,
                                     [lock = locks.at(index / 3 % 2)] { return lock.tryAcquire(patience, 200ms); }));
        awaitQueued(index + 1);
    }
    lease.release();
    std::vector<Lease> abandoned;
    for (std::future<Lease>& waiter : waiters) {
        ASSERT_EQ(waiter.wait_for(promptly), std::future_status::ready) << abandoned.size();
        abandoned.push_back(waiter.get());
    }
}

using FairQueue = KindServerTest;

TEST_F(FairQueue, FiftyDeadWaitersDelayTheLivingByAboutOneLease) {
    Lease lease = newClient().getFairLock(lockName).acquire();
    ChildProcess doomed = startHolder();
    EXPECT_EQ(doomed.ask("waitAs " + lockName + " fair 50"), "ok");
    awaitQueued(50);
    auto waiter = acquireInBackground(connect(withShortLease()).getFairLock(lockName));
    awaitQueued(51);
    doomed.kill();
    lease.release();
    EXPECT_TRUE(isGranted(waiter, shortLease + promptly));
}

TEST_F(FairQueue, LiveWaitersKeepTheirOrderBehindALongHoldWhileOthersComeAndGo) {
    Config config = defaults();
    config.lockWatchdogTimeout = 900ms;
    const std::array locks{connect(config).getFairLock(lockName), connect(config).getFairLock(lockName)};
    Lease lease = newClient().getFairLock(lockName).acquire();
    queueUp(locks[0], "a");
    queueUp(locks[1], "b");
    queueUp(locks[0], "c");
    const Command places = queued();

    std::size_t visitors = 0;
    for (const Stopwatch watch; watch.elapsed() < 10 * config.lockWatchdogTimeout;) {
        EXPECT_FALSE(locks.at(++visitors % 2).tryAcquire(50ms));
    }
    EXPECT_TRUE(eventually([&] { return queued() == places; }, promptly)) << testing::PrintToString(queued());
    const std::chrono::seconds serverTime{std::stoll(redis().run({"TIME"}).at(0))};
    for (const std::string& owner : places) {
        const std::chrono::milliseconds deadline{std::stoll(redis().run({"ZSCORE", deadlinesKey(), owner}).at(0))};
        EXPECT_TRUE(deadline > serverTime + 297s && deadline < serverTime + 302s) << "not refreshed, or creeping";
    }
    lease.release();
    EXPECT_EQ(takeTurns(3), (Command{"a", "b", "c"}));
}

TEST_F(FairQueue, ClientWithAWrongWallClockKeepsItsPlaceAndTakesNobodyElses) {
    const RFairLock lock = newClient().getFairLock(lockName);
    for (const std::string shift : {"3600", "-3600"}) {
        SCOPED_TRACE(shift);
        ChildProcess skewed = startHolder();
        std::ignore = skewed.ask("shiftWallClock " + shift);
        Lease lease = lock.acquire();
        auto before = acquireInBackground(lock);
        awaitQueued(1);
        auto answer = std::async(std::launch::async, [&] { return skewed.ask("tryFairLock " + lockName + " 10000"); });
        awaitQueued(2);
        auto after = acquireInBackground(lock);
        awaitQueued(3);

        lease.release();
        lease = before.get();
        EXPECT_TRUE(lease && answer.wait_for(aWhile) == std::future_status::timeout);
        lease.release();
        EXPECT_EQ(answer.get(), "true");
        EXPECT_TRUE(keepsWaiting(after, 0ms));
        skewed.kill();
        EXPECT_TRUE(isGranted(after, shortLease + promptly));
    }
}

TEST_F(FairQueue, WaitersAreServedWhicheverPartOfTheQueueIsDeleted) {
    const std::array locks{connect(withShortLease()).getFairLock(lockName),
                           connect(withShortLease()).getFairLock(lockName)};
    for (const std::string& key : {queueKey(), deadlinesKey(), livingClientsKey}) {
        for (const bool givenTime : {true, false}) {
            SCOPED_TRACE(key);
            Lease lease = locks[0].acquire();
            queueUp(locks[1], "a");
            queueUp(locks[0], "b");
            queueUp(locks[1], "c");
            deleteKey(key);
            if (givenTime) {
                EXPECT_TRUE(eventually([&] {
                    return queued().size() == 3 && redis().number({"ZCARD", deadlinesKey()}) == 3 &&
                           redis().number({"ZCARD", livingClientsKey}) == 2;
                }));
            }
            lease.release();
            const Command turns = takeTurns(3);
            EXPECT_LT(std::ranges::find(turns, "a"), std::ranges::find(turns, "c"));
            EXPECT_TRUE(eventually([&] { return storedKeys().empty(); })) << testing::PrintToString(storedKeys());
        }
    }
}

TEST_F(FairQueue, EntryWithoutADeadlineBlocksNobody) {
    redis().run({"RPUSH", queueKey(), "stranger:1", "gone:q1"});
    EXPECT_TRUE(newClient().getFairLock(lockName).tryAcquire());
}

TEST_F(FairQueue, DeadlineWithoutAnEntryIsClearedAway) {
    redis().run({"ZADD", deadlinesKey(), "99999999999999", "gone:q1"});
    newClient().getFairLock(lockName).acquire().release();
    EXPECT_FALSE(isStored(deadlinesKey()));
}

TEST_F(FairQueue, ShutdownTakesAClientsWaitersOutOfTheQueue) {
    const Lease lease = newClient().getFairLock(lockName).acquire();
    Client& leaving = newClient();
    auto closed = acquireInBackground(leaving.getFairLock(lockName));
    awaitQueued(1);
    auto closedToo = acquireInBackground(leaving.getFairLock(lockName));
    awaitQueued(2);
    leaving.shutdown();
    EXPECT_TRUE(failsWith(errc::closed, [&] { return closed.get(); }));
    EXPECT_TRUE(failsWith(errc::closed, [&] { return closedToo.get(); }));
    EXPECT_TRUE(queued().empty());
}

}  // namespace
}  // namespace kvlease::test
