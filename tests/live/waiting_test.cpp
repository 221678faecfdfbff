// Blocking waits: what wakes them, what ends them, and exclusion under contention.

#include "live/fixture.hpp"

#include <array>
#include <atomic>

namespace kvlease::test {
namespace {

using namespace std::string_literals;

using Waiter = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(Waiter);

TEST_P(Waiter, IsWokenByAnotherClientsReleaseOnRedissonsChannel) {
    const Client& holder = connect(defaults());
    const Client& client = connect(defaults());
    for (const std::string& name : {lockName, "{tenant}:job"s, "nul\0 \r\n\xff"s}) {
        Lease lease = holder.getLock(name).acquire();
        auto waiter = acquireInBackground(client.getLock(name));
        awaitSleepingWaiter(name);
        lease.release();
        EXPECT_TRUE(isGranted(waiter)) << name;
    }
}

TEST_P(Waiter, IsWokenByForceUnlock) {
    storeForeignHold();
    auto waiter = acquireInBackground(newLock());
    awaitSleepingWaiter();
    EXPECT_TRUE(newLock().forceUnlock());
    EXPECT_TRUE(isGranted(waiter));
}

TEST_P(Waiter, IsWokenByTheHoldersExpiry) {
    const RLock lock = newLock();
    storeForeignHold(500ms);
    auto waiter = acquireInBackground(lock);
    EXPECT_TRUE(isGranted(waiter, 500ms + promptly));
}

TEST_P(Waiter, IsWokenByTheExpiryOfAHolderInItsOwnClient) {
    const RLock lock = newLock();
    const Lease first = lock.acquire(FixedLease{500ms});
    const Lease second = lock.tryAcquire(500ms + promptly);
    EXPECT_TRUE(second);
    EXPECT_FALSE(first);
}

TEST_P(Waiter, FindsASilentlyDeletedKeyByItsSlowPoll) {
    redis().run({"HSET", lockName, "stranger:1", "1"});  // no expiry to wait for
    auto waiter = acquireInBackground(newLock(withShortLease()));
    awaitSleepingWaiter();
    deleteKey();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_P(Waiter, TreatsMessagesAsHintsThatDoNotExtendItsDeadline) {
    storeForeignHold();
    const RLock lock = newLock();
    const Stopwatch watch;
    auto waiter = acquireInBackground(lock, 500ms);
    EXPECT_TRUE(eventually(
        [&] {
            for (const char* payload : {"0", "1", "not a number"}) publish(payload);
            return waiter.wait_for(0s) == std::future_status::ready;
        },
        500ms + promptly));
    EXPECT_TRUE(watch.elapsed() >= 500ms);
    EXPECT_FALSE(waiter.get());
    deleteKey();
}

TEST_P(Waiter, SendsNothingWhileItSleeps) {
    storeForeignHold();
    const RLock lock = newLock();
    EXPECT_FALSE(lock.tryLock());
    EXPECT_EQ(redis().callsOf("subscribe") + redis().callsOf("ssubscribe"), 0);

    const std::int64_t before = scriptCalls();
    EXPECT_FALSE(lock.tryLock(2s));
    EXPECT_LE(scriptCalls() - before, 8);  // two, and a poll every 100 ms until the subscription is confirmed
    deleteKey();
}

TEST_P(Waiter, KeepsWaitingLongerThanTheWatchdogTimeoutForALiveHolder) {
    Lease lease = newLock(withShortLease()).acquire();
    const RLock lock = newLock(withShortLease());
    auto waiter = std::async(std::launch::async, [&] { return lock.acquire(); });
    EXPECT_EQ(waiter.wait_for(shortLease + aWhile), std::future_status::timeout);
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_P(Waiter, InTheHoldersClientGetsItsOwnOwnerAndLease) {
    const RLock lock = newLock();
    Lease first = lock.acquire();
    const std::string firstOwner = storedOwner();
    auto waiter = std::async(std::launch::async, [&] { return lock.tryAcquire(patience, 10min); });
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);

    first.release();
    const Lease second = waiter.get();
    EXPECT_TRUE(second);
    EXPECT_NE(storedOwner(), firstOwner);
    EXPECT_TRUE(storedTimeToLive() > 9min);
}

TEST_P(Waiter, IsNotHandedALockThatItsPredecessorHadLost) {
    const RLock lock = newLock();
    Lease first = lock.acquire();
    auto waiter = acquireInBackground(lock);
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    deleteKey();
    Lease thief = newLock().acquire();

    EXPECT_TRUE(failsWith(errc::lost, [&] { first.release(); }));
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    thief.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_P(Waiter, StillHearsReleasesAfterOthersKeptJoiningAndLeaving) {
    Lease lease = newLock().acquire();
    const RLock lock = newLock();
    onThreads(2, [&](int) {
        for (int round = 0; round < 50; ++round) EXPECT_FALSE(lock.tryLock(round % 4 * 1ms));
    });
    auto waiter = acquireInBackground(lock);
    awaitSleepingWaiter();
    EXPECT_EQ(subscribers(), 1);
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

using StopToken = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(StopToken);

TEST_P(StopToken, MakesTryCallsAnswerEmptyAndOthersThrow) {
    storeForeignHold();
    const RLock lock = newLock();
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    const std::stop_token stop = source.get_token();
    const std::array<std::function<bool()>, 6> endsAsPromised{
        [&] { return !lock.tryLock(patience, stop); },
        [&] { return !lock.tryLock(patience, 10s, stop); },
        [&] { return !lock.tryAcquire(patience, stop); },
        [&] { return !!failsWith(errc::cancelled, [&] { lock.lock(stop); }); },
        [&] { return !!failsWith(errc::cancelled, [&] { lock.lock(FixedLease{10s}, stop); }); },
        [&] { return !!failsWith(errc::cancelled, [&] { return lock.acquire(stop); }); }};
    auto waiters = std::async(std::launch::async, [&] {
        onThreads(6, [&](int call) { EXPECT_TRUE(endsAsPromised.at(static_cast<std::size_t>(call))()) << call; });
    });
    EXPECT_EQ(waiters.wait_for(aWhile), std::future_status::timeout);
    source.request_stop();
    EXPECT_EQ(waiters.wait_for(promptly), std::future_status::ready);
    deleteKey();
}

TEST_P(StopToken, ThatIsAlreadyStoppedTakesNothing) {
    const RLock lock = newLock();
    std::stop_source source;
    source.request_stop();
    EXPECT_FALSE(lock.tryLock(patience, source.get_token()));
    EXPECT_FALSE(lock.tryAcquire(source.get_token()));
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { lock.lock(source.get_token()); }));
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { return lock.isLocked(source.get_token()); }));
    EXPECT_FALSE(lock.isLocked());
}

TEST_P(StopToken, DoesNotKeepAReleaseFromHappening) {
    Lease lease = newLock().acquire();
    std::stop_source source;
    source.request_stop();
    RedisServer& master = deployment().masterOf(lockName);
    master.pause();
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { lease.release(source.get_token()); }));
    EXPECT_FALSE(lease);
    master.resume();
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
}

TEST_P(StopToken, RacingWithGrantsAndReentriesLeavesNothingHeld) {
    const std::array locks{newLock(), newLock()};
    onThreads(4, [&](int thread) {
        const RLock& lock = locks.at(static_cast<std::size_t>(thread % 2));
        for (int round = 0; round < 100; ++round) {
            std::stop_source source;
            const std::jthread stopper{[&] {
                std::this_thread::sleep_for(round * 10us);
                source.request_stop();
            }};
            std::size_t holds = 0;
            while (holds < 3 && lock.tryLock(patience, source.get_token())) ++holds;
            EXPECT_EQ(lock.getHoldCount(), holds);
            for (; holds > 0; --holds) EXPECT_TRUE(succeeded(lock.unlock()));
        }
    });
    EXPECT_TRUE(newLock().tryAcquire(promptly));
}

using Contention = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(Contention);

TEST_P(Contention, NeverAdmitsTwoHolders) {
    const std::array locks{newLock(), newLock(), newLock()};
    std::atomic<int> inside = 0;
    onThreads(12, [&](int thread) {
        for (int round = 0; round < 100; ++round) {
            const std::scoped_lock guard{locks.at(static_cast<std::size_t>(thread) % locks.size())};
            EXPECT_EQ(++inside, 1);
            std::this_thread::sleep_for(20us);
            --inside;
        }
    });
}

TEST_P(Contention, HandOversInsideOneClientDoNotStarveAnother) {
    const RLock busy = newLock();
    const RLock outsider = newLock();
    std::atomic<int> turns = 0;
    std::array<std::jthread, 4> hogs;
    for (std::jthread& hog : hogs) {
        hog = std::jthread{[&](const std::stop_token& stop) {
            while (const Lease lease = busy.tryAcquire(patience, stop)) ++turns;
        }};
    }
    ASSERT_TRUE(eventually([&] { return turns > 50; }));
    for (int round = 0; round < 10; ++round) EXPECT_TRUE(outsider.tryAcquire(promptly)) << round;
}

TEST_P(Contention, ThreadsWithALockEachGetOnlyTheirOwnReplies) {
    const Client& client = connect(defaults());
    onThreads(16, [&](int thread) {
        const RLock lock = client.getLock("own:" + std::to_string(thread));
        const std::chrono::minutes lease{thread + 1};
        for (int round = 0; round < 50; ++round) {
            ASSERT_TRUE(lock.tryLock(0s, lease));
            const auto left = lock.remainTimeToLive();
            EXPECT_TRUE(left > lease - 1min && left <= lease);
            EXPECT_TRUE(succeeded(lock.unlock()));
        }
    });
}

}  // namespace
}  // namespace kvlease::test
