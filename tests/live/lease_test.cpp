// Holds that belong to a value, their renewal, and their loss.

#include "live/fixture.hpp"

#include <algorithm>
#include <atomic>

namespace kvlease::test {
namespace {

using Leases = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(Leases);

TEST_P(Leases, ReleaseIsConfirmedAndEmptiesTheLease) {
    Lease lease = newLock().acquire();
    const LeaseView view = lease.view();
    EXPECT_TRUE(lease && view);
    EXPECT_FALSE(lease.lost().stop_requested());
    EXPECT_FALSE(lease.fencingToken().has_value());

    lease.release();
    EXPECT_FALSE(isStored());
    EXPECT_FALSE(lease || view);
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { lease.release(); }));
}

TEST_P(Leases, EmptyOneIsLostFromTheStart) {
    const Lease held = newLock().acquire();
    Lease empty = newLock().tryAcquire();
    EXPECT_FALSE(empty);
    EXPECT_TRUE(empty.lost().stop_requested());
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { empty.release(); }));
    EXPECT_TRUE(isStored());
}

TEST_P(Leases, NeverReenter) {
    const RLock lock = newLock();
    {
        const Lease lease = lock.acquire();
        EXPECT_FALSE(lock.tryAcquire());
        EXPECT_FALSE(lock.tryLock());
        EXPECT_FALSE(lock.isHeldByCurrentThread());
        EXPECT_EQ(lock.unlock(), errc::notOwner);
        EXPECT_EQ(storedHoldCount(), 1);
    }
    const std::scoped_lock guard{lock};
    EXPECT_FALSE(lock.tryAcquire());
}

TEST_P(Leases, OutliveTheThreadThatAcquiredThem) {
    const RLock lock = newLock();
    Lease lease;
    onThreads(1, [&](int) { lease = lock.acquire(); });
    EXPECT_TRUE(throughout(aWhile, [&] { return lease && isStored(); }));
    onThreads(1, [&](int) { lease.release(); });
    EXPECT_FALSE(isStored());
}

TEST_P(Leases, OverwritingOneReleasesOnlyTheOldHold) {
    const Client& client = connect(defaults());
    Lease lease = client.getLock("old").acquire();
    lease = client.getLock("new").acquire();
    EXPECT_TRUE(eventually([&] { return !isStored("old"); }));
    EXPECT_TRUE(lease && isStored("new"));
}

TEST_P(Leases, DestructorDoesNotWaitForTheServer) {
    Lease lease = newLock().acquire();
    RedisServer& master = deployment().masterOf(lockName);
    master.pause();
    const Stopwatch watch;
    lease = {};
    EXPECT_TRUE(watch.elapsed() < promptly);
    master.resume();
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
}

TEST_P(Leases, LaterCallsComeAfterTheDestructorsRelease) {
    const RLock lock = newLock();
    for (int round = 0; round < 200; ++round) {
        ASSERT_TRUE(lock.tryAcquire()) << round;
        ASSERT_TRUE(lock.tryAcquire()) << round;
        ASSERT_FALSE(lock.isLocked()) << round;
    }
}

TEST_P(Leases, ReleaseOfADeletedHoldReportsLostAndSparesTheNextHolder) {
    Lease lease = newLock().acquire();
    deleteKey();
    const Lease next = newLock().acquire();
    EXPECT_TRUE(failsWith(errc::lost, [&] { lease.release(); }));
    EXPECT_FALSE(lease);
    EXPECT_TRUE(isStored());
}

using Watchdog = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(Watchdog);

TEST_P(Watchdog, RenewsEveryThirdOfTheLease) {
    const Lease lease = newLock(withShortLease()).acquire();
    const std::int64_t before = redis().callsOf("pexpire");
    const Stopwatch watch;
    EXPECT_TRUE(throughout(2 * shortLease, [&] { return lease && isStored() && storedTimeToLive() <= shortLease; }));
    const std::int64_t renewals = redis().callsOf("pexpire") - before;
    EXPECT_GE(renewals, 4);
    EXPECT_LE(renewals, watch.elapsed() / (shortLease / 3) + 2);
}

TEST_P(Watchdog, StopsAtTheReleaseAndNeverReportsItAsALoss) {
    const RLock lock = newLock(withShortLease());
    std::vector<std::stop_token> lost;
    lost.push_back(lock.acquire().lost());
    lost.push_back(lock.acquire(FixedLease{shortLease}).lost());
    lock.lock();
    lost.push_back(lock.currentHold().lost());
    EXPECT_TRUE(succeeded(lock.unlock()));

    const std::int64_t before = scriptCalls();
    EXPECT_TRUE(
        throughout(shortLease + aWhile, [&] { return std::ranges::none_of(lost, &std::stop_token::stop_requested); }));
    EXPECT_EQ(scriptCalls(), before);
}

TEST_P(Watchdog, NeverExtendsAFixedLease) {
    const Stopwatch watch;
    Lease lease = newLock(withShortLease()).tryAcquire(0s, shortLease);
    ASSERT_TRUE(lease);
    ASSERT_TRUE(eventually([&] { return !isStored(); }));
    EXPECT_FALSE(lease) << "the holder must know no later than the server";
    EXPECT_TRUE(watch.elapsed() >= shortLease - 10ms);
    EXPECT_EQ(redis().callsOf("pexpire"), 1);
    EXPECT_TRUE(becomesLost(lease.view(), promptly));
    EXPECT_TRUE(failsWith(errc::lost, [&] { lease.release(); }));
}

TEST_P(Watchdog, ReportsADeletedKeyAtTheNextRenewalAndNeverRecreatesIt) {
    Config config = defaults();
    config.lockWatchdogTimeout = 4500ms;
    const Client& client = connect(config);
    const Lease renewed = client.getLock("renewed").acquire();
    const Lease fixed = client.getLock("fixed").acquire(FixedLease{10min});
    deleteKey("renewed");
    deleteKey("fixed");
    EXPECT_TRUE(becomesLost(renewed.view(), 3500ms));
    EXPECT_TRUE(becomesLost(fixed.view(), promptly));
    EXPECT_TRUE(storedKeys().empty());
    EXPECT_TRUE(eventually([&] { return log().warnedOf("renewed"); }));
}

TEST_P(Watchdog, LeavesTheNextHoldersLeaseAlone) {
    const Lease lease = newLock(withShortLease()).acquire();
    deleteKey();
    storeForeignHold(10min);
    EXPECT_TRUE(becomesLost(lease.view()));
    EXPECT_TRUE(storedTimeToLive() > 9min);
    deleteKey();
}

TEST_P(Watchdog, ReportsALeaseThatTheServersClockEndedEarly) {
    const Lease lease = newLock(withShortLease()).acquire();
    redis().run({"PEXPIREAT", lockName, "1"});  // all that a jump forward does to a key
    EXPECT_TRUE(becomesLost(lease.view()));
}

TEST_P(Watchdog, RenewsANewHoldOfANameThatWasLost) {
    const RLock lock = newLock(withShortLease());
    Lease old = lock.acquire();
    deleteKey();
    ASSERT_TRUE(becomesLost(old.view()));

    const Lease fresh = lock.tryAcquire();
    EXPECT_FALSE(old);
    old = {};
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return fresh && isStored(); }));
}

TEST_P(Watchdog, RenewsManyHoldsInBatchesWhoseItemsFailAlone) {
    constexpr std::size_t count = 1000;
    const Client& client = connect(withShortLease());
    std::vector<Lease> leases;
    leases.reserve(count);
    while (leases.size() < count) leases.push_back(client.getLock("{t}" + std::to_string(leases.size())).acquire());
    deleteKey("{t}0");
    redis("{t}1").run({"SET", "{t}1", "another type"});

    const std::int64_t before = scriptCalls();
    std::this_thread::sleep_for(shortLease + aWhile);
    EXPECT_LT(scriptCalls() - before, count);  // unbatched, it would be three times that
    EXPECT_TRUE(becomesLost(leases[0].view()));
    EXPECT_TRUE(becomesLost(leases[1].view()));
    EXPECT_EQ(std::ranges::count_if(leases, &Lease::operator bool), count - 2);
    deleteKey("{t}1");
}

TEST_P(Watchdog, LostCallbackThatBlocksDelaysNoRenewalAndNoOtherLoss) {
    Config config = withShortLease();
    config.threads = 1;
    const Client& client = connect(config);
    const Lease first = client.getLock("first").acquire();
    const Lease second = client.getLock("second").acquire();
    const Lease kept = client.getLock("kept").acquire();

    std::atomic<int> blocked = 0;
    std::atomic<bool> done = false;
    const auto block = [&] {
        ++blocked;
        EXPECT_TRUE(eventually([&] { return done.load(); }));
    };
    const std::stop_callback onFirst{first.lost(), block};
    const std::stop_callback onSecond{second.lost(), block};
    deleteKey("first");
    deleteKey("second");
    EXPECT_TRUE(eventually([&] { return blocked == 2; }, shortLease + promptly));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return kept && isStored("kept"); }));
    done = true;
}

TEST_P(Watchdog, LostCallbackMayTakeTheLockAgain) {
    const RLock lock = newLock(withShortLease());
    const Lease lease = lock.acquire();
    std::promise<Lease> again;
    std::future<Lease> result = again.get_future();
    const std::stop_callback onLost{lease.lost(), [&] { again.set_value(lock.tryAcquire()); }};
    deleteKey();
    EXPECT_TRUE(isGranted(result, patience));
}

TEST_P(Watchdog, CountsValidityFromTheGrantAndNotFromTheStartOfTheWait) {
    storeForeignHold(shortLease + aWhile);
    const Lease lease = newLock(withShortLease()).acquire();
    EXPECT_TRUE(throughout(shortLease / 2, [&] { return lease && isStored(); }));
}

}  // namespace
}  // namespace kvlease::test
