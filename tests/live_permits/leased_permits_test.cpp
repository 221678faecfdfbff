#include "live_permits/fixture.hpp"

#include <array>
#include <atomic>
#include <set>

namespace kvlease::test {
namespace {

using LeasedPermits = PermitContract;
KVLEASE_ON_EVERY_TOPOLOGY(LeasedPermits);

TEST_P(LeasedPermits, AreTakenAllOrNothingAndComeBackWithTheirLease) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    EXPECT_FALSE(semaphore.tryAcquire());
    EXPECT_EQ(semaphore.getPermits(), 0);
    EXPECT_TRUE(semaphore.trySetPermits(4));
    EXPECT_FALSE(semaphore.trySetPermits(9));

    Lease one = semaphore.acquire();
    Lease two = semaphore.acquire(2);
    EXPECT_TRUE(one && two && !one.fencingToken());
    EXPECT_FALSE(semaphore.tryAcquire(2));
    EXPECT_EQ(semaphore.availablePermits(), 1);
    EXPECT_EQ(semaphore.acquiredPermits(), 3);
    EXPECT_EQ(semaphore.getPermits(), 4);

    const std::vector<std::string> ids = two.view().permitIds();
    EXPECT_EQ((std::set{ids.at(0), ids.at(1), onlyIdOf(one)}).size(), 3U);
    EXPECT_EQ(ids[0].size(), 32U);
    EXPECT_EQ(store().run({"ZRANGE", leasesKey, "0", "0"}).at(0).size(), 16U);

    const std::stop_token lost = one.lost();
    one.release();
    EXPECT_EQ(storedCount(), 2);
    two = {};
    EXPECT_EQ(semaphore.availablePermits(), 4);
    EXPECT_FALSE(isStored(leasesKey) || lost.stop_requested());
}

TEST_P(LeasedPermits, AreRenewedWhileHeldUnlessTheLeaseIsFixed) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(withShortLease());
    semaphore.trySetPermits(3);
    const Lease renewed = semaphore.acquire(2);
    Lease fixed = semaphore.acquire(FixedLease{1s});
    const std::string expiring = onlyIdOf(fixed);

    const Lease successor = newLeasedPermits().tryAcquire(1s + promptly);
    EXPECT_TRUE(successor);
    EXPECT_FALSE(fixed);
    EXPECT_TRUE(becomesLost(fixed));
    EXPECT_TRUE(failsWith(errc::lost, [&] { fixed.release(); }));
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { semaphore.release(expiring); }, "expired"));

    EXPECT_TRUE(throughout(shortLease - 1s + aWhile, [&] { return renewed && semaphore.availablePermits() == 0; }));
    EXPECT_EQ(semaphore.getPermits(), 3);
}

TEST_P(LeasedPermits, CannotBeReleasedTwice) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.trySetPermits(3);
    Lease first = semaphore.acquire();
    Lease second = semaphore.acquire();
    const std::string gone = onlyIdOf(first);
    const std::string held = onlyIdOf(second);

    first.release();
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { first.release(); }));
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { semaphore.release(gone); }, "released"));
    EXPECT_FALSE(semaphore.tryRelease(gone));
    EXPECT_EQ(semaphore.tryRelease(std::array{held, gone}), 0);
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.release(std::array{held, held}); }, "twice"));
    EXPECT_TRUE(second);
    EXPECT_EQ(storedCount(), 2);

    semaphore.release(held);
    EXPECT_TRUE(becomesLost(second, promptly));
    EXPECT_TRUE(failsWith(errc::lost, [&] { second.release(); }));
    EXPECT_EQ(storedCount(), 3);
}

TEST_P(LeasedPermits, ReleasedByIdElsewhereEndTheirLeaseAndNoOther) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(withShortLease());
    semaphore.trySetPermits(4);
    Lease lease = semaphore.acquire(3);
    const Lease bystander = semaphore.acquire();
    const std::vector<std::string> ids = lease.view().permitIds();

    EXPECT_EQ(newLeasedPermits().tryRelease(std::span{ids}.first(2)), 2);
    EXPECT_TRUE(becomesLost(lease));
    EXPECT_TRUE(bystander);
    lease = {};
    EXPECT_TRUE(eventually([&] { return semaphore.availablePermits() == 3; }));
    EXPECT_EQ(semaphore.getPermits(), 4);
}

TEST_P(LeasedPermits, LeaseTimeCanBeReadLengthenedAndShortened) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.trySetPermits(2);
    const Lease bystander = semaphore.tryAcquire(1, 0s, 10min);
    const Lease lease = semaphore.acquire(FixedLease{1s});
    const std::string id = onlyIdOf(lease);
    EXPECT_TRUE(semaphore.updateLeaseTime(id, 1h));
    EXPECT_TRUE(semaphore.getLeaseTime(id) > 59min && semaphore.getLeaseTime(id) <= 1h);
    EXPECT_TRUE(throughout(1s, [&] { return static_cast<bool>(lease); }));

    EXPECT_TRUE(semaphore.updateLeaseTime(id, 50ms));
    EXPECT_TRUE(eventually([&] { return !semaphore.getLeaseTime(id); }));
    EXPECT_FALSE(lease);
    EXPECT_FALSE(semaphore.updateLeaseTime(id, 1h));
    EXPECT_TRUE(bystander && semaphore.getLeaseTime(onlyIdOf(bystander)) > 9min);
    EXPECT_EQ(semaphore.availablePermits(), 1);
}

TEST_P(LeasedPermits, TotalCanChangeWithoutTakingAPermitFromItsHolder) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.setPermits(3);
    Lease lease = semaphore.acquire(3);
    semaphore.setPermits(1);
    EXPECT_TRUE(lease);
    EXPECT_EQ(semaphore.availablePermits(), -2);
    semaphore.addPermits(1);
    EXPECT_EQ(semaphore.getPermits(), 2);

    auto waiter = leaseInBackground(newLeasedPermits());
    awaitSleeperOn(semaphoreChannel);
    semaphore.setPermits(4);
    EXPECT_TRUE(isGranted(waiter));
    lease.release();
    EXPECT_TRUE(eventually([&] { return storedCount() == 4; }));
}

TEST_P(LeasedPermits, ExpireAndUnlinkWithTheirLeases) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    std::vector<Lease> leases;
    expectToExpireAndUnlink(semaphore, [&] {
        semaphore.trySetPermits(2);
        leases.push_back(semaphore.acquire());
    });
    for (const Lease& lease : leases) EXPECT_TRUE(becomesLost(lease, promptly));

    semaphore.trySetPermits(1);
    semaphore.expire(10min);
    const Lease later = semaphore.acquire();
    EXPECT_TRUE(storedTimeToLive(leasesKey) > 9min);
}

TEST_P(LeasedPermits, RefuseBadInputAndChangeNothing) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.trySetPermits(20'000);
    for (const int permits : {-1, 0, 10'001}) {
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return semaphore.acquire(permits); }, "permits")) << permits;
    }
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return semaphore.acquire(FixedLease{0s}); }, "lease"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.setPermits(-1); }, "permits"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.updateLeaseTime(std::string(32, 'a'), -1s); }));
    for (const std::string& id : {std::string{}, std::string(31, 'a'), std::string(32, 'x')}) {
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.release(id); }, "permit id"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return semaphore.getLeaseTime(id); }, "permit id"));
    }
    EXPECT_EQ(storedCount(), 20'000);

    Lease largest = semaphore.acquire(10'000);
    semaphore.release(std::span<const std::string>{});
    EXPECT_TRUE(largest);
    EXPECT_EQ(semaphore.acquiredPermits(), 10'000);
    largest.release();
    EXPECT_EQ(storedCount(), 20'000);
}

TEST_P(LeasedPermits, ServeEveryWaiterThatFitsAndNoneThatHasStopped) {
    const RPermitExpirableSemaphore giver = newLeasedPermits();
    const RPermitExpirableSemaphore taker = newLeasedPermits();
    giver.trySetPermits(5);
    Lease single = giver.acquire();
    Lease rest = giver.acquire(4);
    std::stop_source stop;
    auto stopped = leaseInBackground(taker, 1, stop.get_token());
    auto three = leaseInBackground(taker, 3);
    awaitSleeperOn(semaphoreChannel);
    auto one = leaseInBackground(taker);
    awaitSleeperOn(semaphoreChannel);
    auto another = leaseInBackground(taker);
    stop.request_stop();
    EXPECT_FALSE(stopped.get());
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { return taker.acquire(stop.get_token()); }));

    single.release();
    EXPECT_EQ(one.wait_for(promptly), std::future_status::ready);
    rest.release();
    EXPECT_EQ(three.wait_for(promptly), std::future_status::ready);
    EXPECT_EQ(another.wait_for(promptly), std::future_status::ready);
    EXPECT_EQ(storedCount(), 0);
    EXPECT_TRUE(isGranted(one) && isGranted(three) && isGranted(another));
}

TEST_P(LeasedPermits, ThatThreadsPassAroundStarveNoOtherClientAndHonourAReduction) {
    expectATurnAndAReduction(newLeasedPermits(), newLeasedPermits(),
                             [](const auto& semaphore, const std::stop_token& stop) {
                                 return static_cast<bool>(semaphore.tryAcquire(patience, stop));
                             });
}

TEST_P(LeasedPermits, AreHandedOverOnceHoweverOftenTheRequestRuns) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.trySetPermits(3);
    const Lease first = semaphore.acquire(2);
    semaphore.expire(1h);
    const auto handOver = [&](const std::string& from, const std::string& to) {
        return store()
            .run({"EVAL", std::string{detail::scripts::permitHandOver.source}, "2", objectName, leasesKey, from, to,
                  "2", "60000", semaphoreChannel})
            .at(0);
    };
    const std::string holder = store().run({"ZRANGE", leasesKey, "0", "0"}).at(0);
    const std::string second(16, 'b');
    EXPECT_EQ(handOver(holder, second), "0");
    EXPECT_EQ(handOver(holder, second), "0");
    EXPECT_EQ(semaphore.acquiredPermits(), 2);
    EXPECT_EQ(storedCount(), 1);
    EXPECT_GT(store().number({"PTTL", leasesKey}), 0);
    EXPECT_FALSE(semaphore.tryRelease(first.view().permitIds().at(0)));

    const std::string third(16, 'c');
    EXPECT_EQ(handOver(holder, third), "-1");
    semaphore.setPermits(1);
    EXPECT_EQ(handOver(second, third), "-3");
    EXPECT_EQ(semaphore.acquiredPermits(), 0);
    EXPECT_EQ(storedCount(), 1);
}

TEST_P(LeasedPermits, NeverAdmitMoreThanTheTotalAndLoseNone) {
    constexpr int permits = 4;
    const std::array semaphores{newLeasedPermits(), newLeasedPermits()};
    semaphores[0].trySetPermits(permits);
    std::atomic<int> inUse = 0;
    onThreads(8, [&](int thread) {
        const RPermitExpirableSemaphore& semaphore = semaphores.at(static_cast<std::size_t>(thread % 2));
        for (int round = 0; round < 30; ++round) {
            const int wanted = 1 + (thread + round) % 3;
            const Lease lease = semaphore.tryAcquire(wanted, round % 2 == 0 ? patience : 1ms);
            EXPECT_TRUE(lease || round % 2 != 0);
            if (!lease) continue;
            EXPECT_LE(inUse += wanted, permits);
            std::this_thread::sleep_for(200us);
            inUse -= wanted;
        }
    });
    EXPECT_TRUE(eventually([&] { return storedCount() == permits && !isStored(leasesKey); }));
}

}  // namespace
}  // namespace kvlease::test
