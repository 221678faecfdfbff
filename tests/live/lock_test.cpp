// Holds that belong to a thread, the standard lock concepts, queries and bad input.

#include "live/fixture.hpp"

#include <limits>
#include <mutex>
#include <set>

namespace kvlease::test {
namespace {

template <class... Arguments>
constexpr bool lockAccepts = requires(RLock lock, Arguments... arguments) { lock.lock(arguments...); };
template <class... Arguments>
constexpr bool tryLockAccepts = requires(RLock lock, Arguments... arguments) { lock.tryLock(arguments...); };
template <class... Arguments>
constexpr bool acquireAccepts = requires(RLock lock, Arguments... arguments) { lock.acquire(arguments...); };
template <class... Arguments>
constexpr bool tryAcquireAccepts = requires(RLock lock, Arguments... arguments) { lock.tryAcquire(arguments...); };

// A lone duration is always a wait, so calls that wait without limit refuse one.
static_assert(lockAccepts<FixedLease> && !lockAccepts<std::chrono::seconds>);
static_assert(acquireAccepts<FixedLease> && !acquireAccepts<std::chrono::seconds>);
static_assert(tryLockAccepts<std::chrono::seconds> && !tryLockAccepts<FixedLease>);
static_assert(tryAcquireAccepts<std::chrono::seconds> && !tryAcquireAccepts<FixedLease>);
// A time is never a bare number.
static_assert(!lockAccepts<int> && !tryLockAccepts<int> && !tryLockAccepts<std::chrono::seconds, int>);
static_assert(!acquireAccepts<int> && !tryAcquireAccepts<int> && !tryAcquireAccepts<std::chrono::seconds, int>);
static_assert(!std::is_constructible_v<FixedLease, int>);

static_assert(noexcept(std::declval<RLock>().unlock()));
static_assert(std::copyable<RLock> && std::copyable<LeaseView>);
static_assert(std::movable<Lease> && !std::copyable<Lease> && !std::is_convertible_v<Lease, bool>);
static_assert(std::movable<Client> && !std::copyable<Client>);

using Lock = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(Lock);

TEST_P(Lock, IsStoredAsRedissonsHashUntilUnlocked) {
    const Client& client = connect(defaults());
    const RLock lock = client.getLock(lockName);
    EXPECT_EQ(lock.getName(), lockName);

    lock.lock();
    EXPECT_EQ(storedKeys(), std::vector{lockName});
    EXPECT_EQ(client.getId().size(), 36);
    EXPECT_TRUE(storedOwner().starts_with(client.getId() + ":"));
    EXPECT_EQ(storedHoldCount(), 1);
    EXPECT_TRUE(storedTimeToLive() > 20s && storedTimeToLive() <= 30s);

    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
}

TEST_P(Lock, ExcludesAnotherClientEvenOnTheSameThread) {
    const RLock mine = newLock();
    const RLock theirs = newLock();
    ASSERT_TRUE(mine.tryLock());
    EXPECT_FALSE(theirs.tryLock());
    EXPECT_FALSE(theirs.isHeldByCurrentThread());
    EXPECT_TRUE(succeeded(mine.unlock()));
    EXPECT_TRUE(theirs.tryLock());
    EXPECT_TRUE(succeeded(theirs.unlock()));
}

TEST_P(Lock, ExcludesAnotherThreadOfTheSameClient) {
    const RLock lock = newLock();
    const std::scoped_lock guard{lock};
    onThreads(1, [&](int) {
        EXPECT_FALSE(lock.tryLock());
        EXPECT_FALSE(lock.isHeldByCurrentThread());
        EXPECT_EQ(lock.getHoldCount(), 0);
        EXPECT_FALSE(lock.currentHold());
    });
}

TEST_P(Lock, CountsReentriesInTheHashAcrossHandles) {
    const Client& client = connect(defaults());
    const auto handle = [&] { return client.getLock(lockName); };
    handle().lock();
    ASSERT_TRUE(handle().tryLock());
    ASSERT_TRUE(handle().tryLock(1s, 10s));
    for (int holds = 3; holds > 0; --holds) {
        EXPECT_EQ(storedHoldCount(), holds);
        EXPECT_EQ(handle().getHoldCount(), holds);
        EXPECT_TRUE(handle().isHeldByCurrentThread());
        EXPECT_TRUE(succeeded(handle().unlock()));
    }
    EXPECT_FALSE(isStored());
    EXPECT_FALSE(handle().isHeldByCurrentThread());
}

TEST_P(Lock, ReentryAndItsUnlockNeverShortenTheLease) {
    const RLock lock = newLock();
    lock.lock(FixedLease{10min});
    lock.lock(FixedLease{1s});
    lock.lock();
    for (int holds = 3; holds > 0; --holds) {
        EXPECT_TRUE(storedTimeToLive() > 9min) << holds;
        EXPECT_TRUE(succeeded(lock.unlock()));
    }
}

TEST_P(Lock, RenewedHoldStaysRenewedAfterAFixedReentry) {
    const RLock lock = newLock(withShortLease());
    const std::scoped_lock guard{lock};
    lock.lock(FixedLease{50ms});
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return lock.getHoldCount() == 2 && isStored(); }));
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_P(Lock, FixedHoldStaysFixedAfterAnUntimedReentry) {
    const RLock lock = newLock(withShortLease());
    lock.lock(FixedLease{shortLease});
    lock.lock();
    EXPECT_TRUE(becomesLost(lock.currentHold()));
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
    EXPECT_EQ(lock.unlock(), errc::lost);
    EXPECT_EQ(lock.unlock(), errc::lost);
}

TEST_P(Lock, ReentryOfADeletedHoldThrowsLostAndCreatesNoKey) {
    const RLock lock = newLock();
    lock.lock();
    deleteKey();
    EXPECT_TRUE(failsWith(errc::lost, [&] { lock.lock(); }));
    EXPECT_TRUE(failsWith(errc::lost, [&] { return lock.tryLock(); }));
    EXPECT_FALSE(isStored());
    EXPECT_FALSE(lock.isHeldByCurrentThread());
    EXPECT_EQ(lock.getHoldCount(), 0);
    EXPECT_TRUE(becomesLost(lock.currentHold()));

    EXPECT_EQ(lock.unlock(), errc::lost);
    EXPECT_TRUE(lock.tryLock());
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_P(Lock, TrustsItsOwnCountOverTheStoredOne) {
    const RLock lock = newLock();
    lock.lock();
    lock.lock();
    redis().run({"HSET", lockName, storedOwner(), "1"});
    EXPECT_TRUE(succeeded(lock.unlock()));
    redis().run({"HSET", lockName, storedOwner(), "7"});
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
}

TEST_P(Lock, HandlesAndOwnershipQueriesNeedNoRoundTrip) {
    const Client& client = connect(defaults());
    const RLock lock = client.getLock(lockName);
    const std::scoped_lock guard{lock};
    RedisServer& master = deployment().masterOf(lockName);
    master.pause();
    const Stopwatch watch;
    EXPECT_TRUE(client.getLock(lockName).isHeldByCurrentThread());
    EXPECT_EQ(lock.getHoldCount(), 1);
    EXPECT_TRUE(lock.currentHold());
    EXPECT_TRUE(watch.elapsed() < promptly);
    master.resume();
}

TEST_P(Lock, EveryOutermostHoldHasAFreshOwner) {
    const RLock lock = newLock();
    std::set<std::string> owners;
    const auto holdOnce = [&](int /*thread*/) {
        const std::scoped_lock guard{lock};
        owners.insert(storedOwner());
    };
    for (int round = 0; round < 3; ++round) {
        holdOnce(0);
        onThreads(1, holdOnce);
    }
    EXPECT_EQ(owners.size(), 6);
}

TEST_P(Lock, ThreadThatExitsReleasesWithAWarningAndItsSuccessorInheritsNothing) {
    const RLock lock = newLock();
    onThreads(1, [&](int) {
        lock.lock();
        lock.lock();
    });
    onThreads(1, [&](int) { EXPECT_EQ(lock.unlock(), errc::notOwner); });
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("ended while holding"); }));
}

TEST_P(Lock, UnlockByANonOwnerIsReportedAndChangesNothing) {
    const RLock lock = newLock();
    EXPECT_EQ(lock.unlock(), errc::notOwner);
    EXPECT_TRUE(eventually([&] { return log().warnedOf(lockName); }));

    lock.lock();
    EXPECT_EQ(newLock().unlock(), errc::notOwner);
    onThreads(1, [&](int) { EXPECT_EQ(lock.unlock(), errc::notOwner); });
    EXPECT_EQ(storedHoldCount(), 1);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_EQ(lock.unlock(), errc::notOwner);
}

TEST_P(Lock, WorksWithTheStandardGuards) {
    const RLock lock = newLock();
    const RLock rival = newLock();
    {
        const std::lock_guard guard{lock};  // NOLINT(modernize-use-scoped-lock): this one must work too
        EXPECT_FALSE((std::unique_lock{rival, std::try_to_lock}.owns_lock()));
        const Stopwatch watch;
        EXPECT_FALSE((std::unique_lock{rival, 100ms}.owns_lock()));
        EXPECT_FALSE((std::unique_lock{rival, std::chrono::steady_clock::now() + 100ms}.owns_lock()));
        EXPECT_FALSE((std::unique_lock{rival, std::chrono::system_clock::now() + 100ms}.owns_lock()));
        EXPECT_TRUE(watch.elapsed() >= 290ms);
        EXPECT_FALSE(rival.try_lock_until(std::chrono::steady_clock::time_point::min()));
    }
    EXPECT_TRUE((std::unique_lock{rival, std::chrono::steady_clock::time_point::max()}.owns_lock()));
    EXPECT_FALSE(isStored());
}

TEST_P(Lock, ScopedLockTakesTwoInEitherOrderWithoutDeadlock) {
    const std::vector<const Client*> clients{&connect(defaults()), &connect(defaults())};
    onThreads(2, [&](int thread) {
        const Client& client = *clients.at(static_cast<std::size_t>(thread));
        const RLock first = client.getLock(thread == 0 ? "a" : "b");
        const RLock second = client.getLock(thread == 0 ? "b" : "a");
        for (int round = 0; round < 20; ++round) {
            const std::scoped_lock guard{first, second};
            EXPECT_TRUE(first.isHeldByCurrentThread() && second.isHeldByCurrentThread());
        }
    });
}

TEST_P(Lock, QueriesDescribeAnyHolder) {
    const RLock lock = newLock();
    EXPECT_FALSE(lock.isLocked());
    EXPECT_FALSE(lock.remainTimeToLive().has_value());

    storeForeignHold(60s);
    EXPECT_TRUE(lock.isLocked());
    EXPECT_TRUE(lock.remainTimeToLive() > 50s && lock.remainTimeToLive() <= 60s);

    redis().run({"PERSIST", lockName});
    EXPECT_TRUE(lock.remainTimeToLive() == std::chrono::milliseconds::max());
    EXPECT_FALSE(lock.tryLock());
    deleteKey();
}

TEST_P(Lock, ForceUnlockEvictsAnotherClientWhoseUnlockSparesTheNextHolder) {
    const RLock victim = newLock();
    const RLock lock = newLock();
    EXPECT_FALSE(lock.forceUnlock());
    victim.lock();
    EXPECT_TRUE(lock.forceUnlock());
    ASSERT_TRUE(lock.tryLock());
    EXPECT_EQ(victim.unlock(), errc::lost);
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_P(Lock, ForceUnlockTellsAHolderInTheSameClientAtOnce) {
    const RLock lock = newLock();
    const Lease victim = lock.acquire();
    EXPECT_TRUE(lock.forceUnlock());
    EXPECT_TRUE(becomesLost(victim.view(), promptly));
    EXPECT_TRUE(lock.tryAcquire());
}

TEST_P(Lock, LeaseThatIsTooShortIsRefusedBeforeAnythingIsSent) {
    const RLock lock = newLock();
    const std::vector<Duration> leases{0s,
                                       -1s,
                                       500us,
                                       FixedLease::shortest - 1ms,
                                       std::chrono::hours::min(),
                                       std::chrono::duration<double>{std::numeric_limits<double>::quiet_NaN()}};
    for (const Duration lease : leases) {
        SCOPED_TRACE(lease.value().count());
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { lock.lock(FixedLease{lease}); }, "lease"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return lock.tryLock(1s, lease); }, "lease"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return lock.acquire(FixedLease{lease}); }, "lease"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return lock.tryAcquire(1s, lease); }, "lease"));
    }
    EXPECT_EQ(scriptCalls(), 0);
}

TEST_P(Lock, ReentryWithABadLeaseAddsNoHold) {
    const RLock lock = newLock();
    const std::scoped_lock guard{lock};
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { lock.lock(FixedLease{0s}); }, "lease"));
    EXPECT_EQ(lock.getHoldCount(), 1);
    EXPECT_EQ(storedHoldCount(), 1);
}

TEST_P(Lock, HugeDurationsSaturateAndStillLeaveAnExpiry) {
    const RLock lock = newLock();
    ASSERT_TRUE(lock.tryLock(std::chrono::hours::max(), std::chrono::hours::max()));
    EXPECT_TRUE(storedTimeToLive() > Duration::limit - 1min && storedTimeToLive() <= Duration::limit);
    EXPECT_TRUE(throughout(aWhile, [&] { return lock.isHeldByCurrentThread(); }));
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_P(Lock, NegativeWaitMeansOneAttempt) {
    const RLock lock = newLock();
    const Lease lease = lock.tryAcquire(-1s);
    EXPECT_TRUE(lease);
    EXPECT_FALSE(newLock().tryLock(std::chrono::hours::min()));
}

TEST_P(Lock, KeyOfAnotherTypeIsAPromptErrorAndStaysUntouched) {
    const RLock lock = newLock();
    redis().run({"SET", lockName, "precious"});
    const Stopwatch watch;
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { lock.lock(); }, lockName));
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { return lock.tryAcquire(patience); }));
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { return lock.isLocked(); }));
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { return lock.remainTimeToLive(); }));
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { return lock.forceUnlock(); }));
    EXPECT_TRUE(watch.elapsed() < promptly);
    EXPECT_EQ(redis().run({"GET", lockName}).at(0), "precious");
    EXPECT_EQ(storedTimeToLive().count(), -1);
    deleteKey();
}

TEST_P(Lock, EmptyNameIsRefused) {
    const Client& client = connect(defaults());
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return client.getLock(""); }, "name"));
}

}  // namespace
}  // namespace kvlease::test
