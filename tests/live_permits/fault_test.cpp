// Lost replies and messages, crashes, wrong clocks, a full server, and replicas that do not confirm.

#include "live_permits/fixture.hpp"
#include "support/cluster_deployment.hpp"
#include "support/master_slave_deployment.hpp"

#include <array>

namespace kvlease::test {
namespace {

namespace scripts = detail::scripts;

class PermitFault : public WithObjects<SingleServerTest> {
protected:
    [[nodiscard]] Config proxied() { return viaProxy(defaults(), patience); }

    /// Runs `call`, whose first `script` reaches the server but is never answered.
    void losingTheReplyTo(const detail::Script& script, const std::function<void()>& call) {
        injectAt(script, {Flow::replies, Effect::cut});
        call();
        EXPECT_TRUE(proxy().hasTriggered());
    }

    void expectOutcomeUnknown(const detail::Script& script, const std::function<void()>& call) {
        const std::size_t before = proxy().timesSent(script.sha1);
        EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { losingTheReplyTo(script, call); }));
        EXPECT_EQ(proxy().timesSent(script.sha1) - before, 1U);
    }

    /// Runs `change` while no client is subscribed.
    void unheard(const std::string& channel, const std::function<void()>& change) {
        awaitSleeperOn(channel);
        proxy().injectAt("\r\nSUBSCRIBE", {Flow::requests, Effect::hold});
        store().run({"CLIENT", "KILL", "TYPE", "pubsub"});
        await("a new subscription", [&] { return proxy().hasTriggered(); });
        change();
        proxy().heal();
    }

    void fillServer() { server().configure("maxmemory", "1"); }
};

TEST_F(PermitFault, LostReplyCountsOnceInTheSemaphoreAndIsReported) {
    const RSemaphore semaphore = newSemaphore(proxied());
    semaphore.trySetPermits(10);
    expectOutcomeUnknown(scripts::semaphoreAcquire, [&] { semaphore.acquire(3); });
    EXPECT_TRUE(throughout(aWhile, [&] { return storedCount() == 7; }));
    expectOutcomeUnknown(scripts::semaphoreAdd, [&] { semaphore.release(2); });
    EXPECT_TRUE(throughout(aWhile, [&] { return storedCount() == 9; }));
}

TEST_F(PermitFault, LostReplyCountsOnceInTheLatchAndTheBucketAndIsReported) {
    const RCountDownLatch latch = newLatch(proxied());
    latch.trySetCount(3);
    expectOutcomeUnknown(scripts::latchCountDown, [&] { latch.countDown(); });
    EXPECT_TRUE(throughout(aWhile, [&] { return storedCount() == 2; }));
    latch.unlink();

    const RTokenBucket bucket = newBucket(slowRefill(5), proxied());
    expectOutcomeUnknown(scripts::bucketTry, [&] { std::ignore = bucket.tryAcquire(); });
    expectOutcomeUnknown(scripts::bucketAcquire, [&] { bucket.acquire(); });
    EXPECT_EQ(bucket.tryAcquire(0).remaining, 3);
}

TEST_F(PermitFault, LostReplyAboutLeasedPermitsIsResentAndCountsOnce) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(proxied());
    semaphore.trySetPermits(4);
    std::array<Lease, 2> leases;
    // The second resend finds no permit free.
    for (Lease& lease : leases) losingTheReplyTo(scripts::permitAcquire, [&] { lease = semaphore.tryAcquire(2); });
    EXPECT_TRUE(leases[0] && leases[1]);
    EXPECT_EQ(storedCount(), 0);

    losingTheReplyTo(scripts::permitRelease, [&] { leases[0].release(); });
    EXPECT_EQ(storedCount(), 2);
    expectOutcomeUnknown(scripts::permitReleaseIds, [&] { semaphore.release(leases[1].view().permitIds()); });
    EXPECT_EQ(storedCount(), 4);
    EXPECT_TRUE(becomesLost(leases[1], promptly));
}

TEST_F(PermitFault, LostReplyToAHandOverOfLeasedPermitsCountsOnce) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(proxied());
    semaphore.trySetPermits(2);
    losingTheReplyTo(scripts::permitHandOver, [&] {
        onThreads(3, [&](int) {
            for (const Stopwatch watch; !proxy().hasTriggered() && watch.elapsed() < patience;)
                semaphore.acquire(2).release();
        });
    });
    EXPECT_EQ(semaphore.availablePermits(), 2);
    EXPECT_FALSE(isStored(leasesKey));
}

TEST_F(PermitFault, LostReplyToTheRateLimiterIsResentAndCountsOnce) {
    const RRateLimiter limiter = newLimiter(proxied());
    limiter.setRate(RateType::overall, 4, 1h);
    for (const int left : {2, 0}) {
        losingTheReplyTo(scripts::limiterAcquire, [&] { EXPECT_TRUE(limiter.tryAcquire(2)); });
        EXPECT_EQ(limiter.availablePermits(), left);
    }
    expectOutcomeUnknown(scripts::limiterRelease, [&] { limiter.release(1); });
    EXPECT_EQ(limiter.availablePermits(), 1);
}

TEST_F(PermitFault, GrantThatNoCallerReceivedIsGivenBack) {
    const auto stopWhileUnanswered = [&](const detail::Script& script, const std::string& record, auto acquire) {
        injectAt(script, {Flow::replies, Effect::hold});
        const std::stop_source stop;
        auto waiter = acquire(stop.get_token());
        await("the grant", [&] { return isStored(record); });
        stop.request_stop();
        EXPECT_FALSE(waiter.get());
        proxy().heal();
        EXPECT_TRUE(eventually([&] { return !isStored(record); }, promptly));
    };
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(proxied());
    semaphore.trySetPermits(2);
    stopWhileUnanswered(scripts::permitAcquire, leasesKey,
                        [&](const std::stop_token& stop) { return leaseInBackground(semaphore, 2, stop); });
    EXPECT_EQ(storedCount(), 2);
    semaphore.unlink();

    const RRateLimiter limiter = newLimiter(proxied());
    limiter.setRate(RateType::overall, 2, 1h);
    stopWhileUnanswered(scripts::limiterAcquire, logKey,
                        [&](const std::stop_token& stop) { return takeInBackground(limiter, 2, stop); });
    EXPECT_EQ(limiter.availablePermits(), 2);
}

TEST_F(PermitFault, OutageIsAnErrorAndNeverARefusal) {
    const Client& client = connect(viaProxy(defaults(), 200ms));
    server().kill();
    await("the client to notice", [&] {
        return static_cast<bool>(failsWith(errc::notSent, [&] { return client.getSemaphore(objectName).isExists(); }));
    });
    const auto calls = std::to_array<std::function<void()>>({
        [&] { std::ignore = client.getSemaphore(objectName).tryAcquire(); },
        [&] { std::ignore = client.getSemaphore(objectName).tryAcquire(aWhile); },
        [&] { std::ignore = client.getPermitExpirableSemaphore(objectName).tryAcquire(aWhile); },
        [&] { std::ignore = client.getCountDownLatch(objectName).await(aWhile); },
        [&] { std::ignore = client.getRateLimiter(objectName).tryAcquire(); },
        [&] { std::ignore = client.getTokenBucket(objectName, slowRefill(1)).tryAcquire(); },
    });
    onThreads(calls.size(), [&](int index) {
        EXPECT_TRUE(failsWith(errc::notSent, calls.at(static_cast<std::size_t>(index)))) << index;
    });
    server().start();
}

TEST_F(PermitFault, ReleaseWhileTheSubscriptionIsDownStillWakesTheWaiter) {
    const RSemaphore giver = newSemaphore();
    auto waiter = takeInBackground(newSemaphore(proxied()));
    unheard(semaphoreChannel, [&] { giver.release(); });
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_F(PermitFault, LatchesWhoseNamesDifferOnlyInBracesEndNoRoundForEachOther) {
    const Client& client = connect(withShortLease());
    const RCountDownLatch bare = newLatch(withShortLease());
    const RCountDownLatch braced = client.getCountDownLatch("{" + objectName + "}");
    bare.trySetCount(1);
    braced.trySetCount(1);
    auto waiter = awaitInBackground(bare);
    awaitSleeperOn(latchChannel);
    braced.countDown();
    EXPECT_TRUE(keepsWaiting(waiter, shortLease));
    bare.countDown();
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_F(PermitFault, RoundThatEndsWhileTheSubscriptionIsDownStillReleasesItsWaiters) {
    const RCountDownLatch latch = newLatch();
    latch.trySetCount(1);
    auto waiter = awaitInBackground(newLatch(proxied()));
    unheard(latchChannel, [&] {
        latch.countDown();
        latch.trySetCount(1);
    });
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_F(PermitFault, LateMessageReleasesTheWaitersOfItsRoundAndNoOthers) {
    const RCountDownLatch latch = newLatch();
    const RCountDownLatch watcher = newLatch(proxied());
    latch.trySetCount(1);
    std::array old{awaitInBackground(watcher), awaitInBackground(watcher), awaitInBackground(watcher)};
    awaitSleeperOn(latchChannel);

    proxy().injectAt("\r\nmessage\r\n", {Flow::replies, Effect::hold});
    latch.countDown();
    latch.trySetCount(1);
    auto next = awaitInBackground(watcher);
    EXPECT_TRUE(keepsWaiting(next));
    EXPECT_TRUE(proxy().hasTriggered());
    proxy().heal();
    for (std::future<bool>& waiter : old) EXPECT_TRUE(answersPromptly(waiter));
    EXPECT_TRUE(keepsWaiting(next));
    latch.countDown();
    EXPECT_TRUE(answersPromptly(next));
}

TEST_F(PermitFault, PermitOfAKilledHolderComesBackOnceAndWakesTheWaiter) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.trySetPermits(1);
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("tryAcquirePermit " + objectName), "true");
    auto waiter = leaseInBackground(semaphore);
    EXPECT_TRUE(keepsWaiting(waiter));

    holder.kill();
    EXPECT_TRUE(isGranted(waiter, shortLease + promptly));
    EXPECT_EQ(semaphore.availablePermits(), 1);
    EXPECT_EQ(semaphore.getPermits(), 1);
}

TEST_F(PermitFault, ClientWithAWrongWallClockGainsAndLosesNothing) {
    const Client& client = connect(defaults());
    ChildProcess skewed = startHolder();
    for (const int shift : {3600, -3600}) {
        SCOPED_TRACE(shift);
        ASSERT_LT(
            std::abs(std::stol(skewed.ask("shiftWallClock " + std::to_string(shift))) - shift - std::time(nullptr)),
            60);
        const std::string suffix = std::to_string(shift);

        const auto permits = unlinkedAfterwards(client.getPermitExpirableSemaphore("permits" + suffix));
        permits.trySetPermits(2);
        const Lease lease = permits.acquire();
        EXPECT_EQ(skewed.ask("tryAcquirePermit " + permits.getName()), "true");
        EXPECT_EQ(permits.availablePermits(), 0);
        EXPECT_EQ(skewed.ask("tryAcquirePermit " + permits.getName()), "false");

        const RRateLimiter limiter = unlinkedAfterwards(client.getRateLimiter("limiter" + suffix));
        limiter.setRate(RateType::overall, 2, 10min);
        limiter.acquire();
        EXPECT_EQ(skewed.ask("tryAcquireRate " + limiter.getName()), "true");
        EXPECT_EQ(skewed.ask("tryAcquireRate " + limiter.getName()), "false");
        EXPECT_FALSE(limiter.tryAcquire());

        const RTokenBucket bucket =
            unlinkedAfterwards(client.getTokenBucket("bucket" + suffix, {.rate = 2, .interval = 10min}));
        bucket.acquire();
        EXPECT_EQ(skewed.ask("tryAcquireToken " + bucket.getName()), "true");
        EXPECT_EQ(skewed.ask("tryAcquireToken " + bucket.getName()), "false");
        EXPECT_FALSE(bucket.tryAcquire());
    }
}

TEST_F(PermitFault, FullServerRenewsAndReleasesPermitsButLeasesNoMore) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits(withShortLease());
    semaphore.trySetPermits(3);
    Lease lease = semaphore.acquire();
    const Lease fixed = semaphore.acquire(FixedLease{1min});
    fillServer();
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { return semaphore.acquire(); }, "maxmemory"));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return lease && semaphore.availablePermits() == 1; }));
    EXPECT_TRUE(semaphore.updateLeaseTime(onlyIdOf(fixed), 1h));
    lease.release();
    semaphore.release(onlyIdOf(fixed));
    EXPECT_EQ(storedCount(), 3);
}

TEST_F(PermitFault, FullServerReleasesAndCountsDownButGrantsNothing) {
    const Client& client = connect(defaults());
    const RSemaphore semaphore = unlinkedAfterwards(client.getSemaphore("semaphore"));
    const RRateLimiter limiter = unlinkedAfterwards(client.getRateLimiter("limiter"));
    const RCountDownLatch latch = newLatch();
    semaphore.trySetPermits(1);
    limiter.setRate(RateType::overall, 2, 1h);
    limiter.acquire();
    latch.trySetCount(2);
    fillServer();

    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { semaphore.acquire(); }, "maxmemory"));
    semaphore.release();
    EXPECT_EQ(semaphore.availablePermits(), 2);
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { limiter.acquire(); }));
    EXPECT_EQ(limiter.availablePermits(), 1);
    limiter.release(1);
    EXPECT_EQ(limiter.availablePermits(), 2);
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { return client.getTokenBucket("bucket", {1}).tryAcquire(); }));

    auto waiter = awaitInBackground(latch);
    EXPECT_TRUE(keepsWaiting(waiter));  // Redis 8 refuses the subscription, so it may be polling
    latch.countDown();
    latch.countDown();
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_F(PermitFault, RefusalsAreNotCountedAsErrorsByTheServer) {
    const Client& client = connect(defaults());
    const RSemaphore semaphore = newSemaphore();
    semaphore.trySetPermits(0);
    EXPECT_FALSE(semaphore.trySetPermits(1) || semaphore.tryAcquire());
    EXPECT_FALSE(client.getPermitExpirableSemaphore(objectName).tryAcquire());
    EXPECT_EQ(store().errorsOf("WRONGTYPE"), 0);
}

class PermitMigration : public WithObjects<LiveTest> {
protected:
    void SetUp() override { start(std::make_shared<ClusterDeployment>()); }

    [[nodiscard]] ClusterDeployment& cluster() { return dynamic_cast<ClusterDeployment&>(deployment()); }
};

TEST_F(PermitMigration, ObjectsOfOneKeyAndRenewalsGoOnWhileTheOthersWaitForItsEnd) {
    const Client& client = connect(withShortLease());
    const RSemaphore plain = unlinkedAfterwards(client.getSemaphore("{t}plain"));
    const RTokenBucket bucket = unlinkedAfterwards(client.getTokenBucket("{t}bucket", slowRefill(2)));
    const auto leased = unlinkedAfterwards(client.getPermitExpirableSemaphore("{t}leased"));
    const RRateLimiter limiter = unlinkedAfterwards(client.getRateLimiter("{t}limiter"));
    plain.trySetPermits(1);
    bucket.acquire();
    leased.trySetPermits(2);
    limiter.setRate(RateType::overall, 1, 1h);
    const Lease lease = leased.acquire();

    cluster().startMigration("{t}");
    for (const char* key : {"{t}plain", "{t}bucket", "{t}leased:timeout"}) cluster().migrateKey(key);
    EXPECT_TRUE(plain.tryAcquire() && bucket.tryAcquire());
    EXPECT_FALSE(plain.tryAcquire() || bucket.tryAcquire());
    auto permit = leaseInBackground(leased);
    auto grant = takeInBackground(limiter);
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return static_cast<bool>(lease); }));

    cluster().finishMigration("{t}");
    EXPECT_TRUE(isGranted(permit, patience) && grant.get());
    EXPECT_FALSE(limiter.tryAcquire());
    EXPECT_EQ(leased.availablePermits(), 1);
}

class PermitReplicas : public WithObjects<LiveTest> {
protected:
    void SetUp() override { start(std::make_shared<MasterSlaveDeployment>()); }

    [[nodiscard]] MasterSlaveDeployment& servers() { return static_cast<MasterSlaveDeployment&>(deployment()); }
};

TEST_F(PermitReplicas, GrantThatNoneConfirmsIsReportedAndGivenBackOnce) {
    Config config = defaults();
    config.slavesSyncTimeout = 100ms;
    config.retryAttempts = 2;
    config.retryInterval = 20ms;
    const Client& client = connect(config);
    const RSemaphore plain = unlinkedAfterwards(client.getSemaphore("plain"));
    const auto leased = unlinkedAfterwards(client.getPermitExpirableSemaphore("leased"));
    plain.trySetPermits(10);
    leased.trySetPermits(10);
    servers().replica(0).pause();
    servers().replica(1).pause();

    EXPECT_TRUE(failsWith(errc::notReplicated, [&] { return plain.tryAcquire(2); }));
    try {
        const bool answer = plain.tryAcquire(2, aWhile);
        ADD_FAILURE() << "it answered " << answer;
    } catch (const Error& error) {
        // If its deadline meets a further attempt in flight, it cannot know what that has taken.
        EXPECT_TRUE(error.code() == errc::notReplicated || error.code() == errc::outcomeUnknown) << error.what();
        EXPECT_NE(std::string_view{error.what()}.find("replicas confirmed"), std::string_view::npos);
    }
    EXPECT_TRUE(failsWith(errc::notReplicated, [&] { return leased.tryAcquire(2); }));
    EXPECT_TRUE(failsWith(errc::notReplicated, [&] { return leased.tryAcquire(2, aWhile); }));
    const auto areWhole = [&] { return plain.availablePermits() == 10 && leased.availablePermits() == 10; };
    EXPECT_TRUE(eventually(areWhole, promptly) && throughout(aWhile, areWhole));
    servers().replica(0).resume();
    servers().replica(1).resume();
}

TEST_F(PermitReplicas, DemotedMasterRefusesNobody) {
    Config config = defaults();
    config.useSingleServer().address = servers().master().endpoint().url();
    config.retryAttempts = 0;
    config.timeout = aWhile;
    const Client& client = connect(config);
    const RSemaphore semaphore = client.getSemaphore("semaphore");
    const RRateLimiter limiter = client.getRateLimiter("limiter");
    const RTokenBucket bucket = client.getTokenBucket("bucket", slowRefill(1));
    semaphore.trySetPermits(0);
    limiter.setRate(RateType::overall, 1, 1h);
    limiter.acquire();
    bucket.acquire();

    RedisServer& master = servers().master();
    const Socket nobody = Socket::reserve({});
    master.admin().run({"REPLICAOF", nobody.endpoint().host, std::to_string(nobody.endpoint().port)});
    EXPECT_TRUE(failsWith(errc::unavailable, [&] { return bucket.tryAcquire(); }));
    EXPECT_THROW(std::ignore = limiter.tryAcquire(), Error);
    EXPECT_THROW(std::ignore = semaphore.tryAcquire(), Error);
    EXPECT_THROW(std::ignore = client.getCountDownLatch(objectName).await(0s), Error);
    master.admin().run({"REPLICAOF", "NO", "ONE"});
    master.admin().run({"FLUSHALL"});
}

}  // namespace
}  // namespace kvlease::test
