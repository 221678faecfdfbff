// What replicas are used for: confirming grants, and serving reads.

#include "live_topology/fixture.hpp"

#include <array>
#include <atomic>

namespace kvlease::test {
namespace {

constexpr Fault silence{Flow::both, Effect::drop};

class ReplicaAcknowledgement : public TopologyTest<MasterSlaveDeployment> {
protected:
    /// One attempt, which waits for replicas only briefly.
    [[nodiscard]] Config impatient() const {
        Config config = defaults();
        config.slavesSyncTimeout = aWhile;
        config.retryAttempts = 0;
        return config;
    }

    [[nodiscard]] Config patient() const {
        Config config = defaults();
        config.slavesSyncTimeout = patience;
        return config;
    }

    /// The master goes on counting them as online.
    void freezeReplicas() {
        servers().replica(0).pause();
        servers().replica(1).pause();
    }

    void thawReplicas() {
        servers().replica(0).resume();
        servers().replica(1).resume();
    }

    void expectUnconfirmed(const RLock& lock, std::string_view cause = "replicas confirmed") {
        EXPECT_TRUE(failsWith(errc::notReplicated, [&] { return lock.tryAcquire(); }, cause));
        EXPECT_TRUE(eventually([&] { return !isStored(lock.getName()); }, promptly));
    }

    /// Leaves one replica, and returns its link to the master.
    FaultProxy& replicateThroughAProxy() {
        FaultProxy& link = proxyTo(servers().master());
        servers().replica(1).kill();
        servers().replica(0).replicate(link.endpoint());
        await("the replica to use the proxy", [&] { return link.timesSent("ACK") > 0; });
        servers().master().awaitReplicas(1);
        return link;
    }
};

TEST_F(ReplicaAcknowledgement, HoldsBackAGrantUntilOneReplicaHasItYetDelaysNoOtherCall) {
    const RLock lock = newLock(patient());
    ASSERT_TRUE(works(lock));
    freezeReplicas();
    auto waiter = acquireInBackground(lock);
    EXPECT_TRUE(eventually([&] { return lock.isLocked(); }));
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);

    servers().replica(1).resume();
    const Lease lease = waiter.get();
    EXPECT_TRUE(lease);
    EXPECT_EQ(servers().replica(1).admin().number({"EXISTS", lockName}), 1);
}

TEST_F(ReplicaAcknowledgement, GrantUnconfirmedAfterSlavesSyncTimeoutIsUndoneAndReportedEvenInSingleServerMode) {
    Config single = impatient();
    single.useSingleServer().address = servers().master().endpoint().url();
    freezeReplicas();
    for (const Config& config : {impatient(), single}) {
        const RLock lock = newLock(config);
        const Stopwatch watch;
        expectUnconfirmed(lock);
        EXPECT_TRUE(watch.elapsed() >= aWhile);
    }
}

TEST_F(ReplicaAcknowledgement, LoneCallerLoadsAFlushedScriptWithoutStalling) {
    const RLock lock = newLock(patient());
    for (int round = 0; round < 20; ++round) {  // the later rounds do their own I/O
        std::ignore = redis().run({"SCRIPT", "FLUSH"});
        const Stopwatch watch;
        lock.acquire().release();
        ASSERT_TRUE(watch.elapsed() < promptly);
    }
}

TEST_F(ReplicaAcknowledgement, WaitingCallTriesAgainUntilAReplicaConfirms) {
    Config config = impatient();
    config.retryInterval = 10ms;
    freezeReplicas();
    auto waiter = acquireInBackground(newLock(config));
    EXPECT_TRUE(eventually([&] { return redis().callsOf("evalsha") + redis().callsOf("eval") >= 4; }));
    thawReplicas();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(ReplicaAcknowledgement, IsNotFooledByAResendOnAFreshConnection) {
    Config config = withDetour(impatient(), servers().master().endpoint(), proxyTo(servers().master()).endpoint());
    config.retryAttempts = 1;
    const RLock lock = newLock(config);
    freezeReplicas();
    proxyTo(servers().master()).injectAt(detail::scripts::lockAcquire.sha1, {Flow::replies, Effect::cut});
    expectUnconfirmed(lock);
    EXPECT_TRUE(proxyTo(servers().master()).hasTriggered());
}

TEST_F(ReplicaAcknowledgement, CoversAHandOverWhoseReleaseStillSucceeds) {
    FaultProxy& link = replicateThroughAProxy();
    link.injectAt("\r\n1\r\n*3\r\n$4\r\nHDEL", silence);  // only a hand-over deletes a field just after it writes one
    const RLock lock = newLock(impatient());
    onThreads(3, [&](int) {
        for (const Stopwatch watch; !link.hasTriggered() && watch.elapsed() < patience;) {
            try {
                if (!lock.tryLock(aWhile)) continue;
            } catch (const Error&) {
                continue;
            }
            EXPECT_FALSE(link.hasTriggered());
            EXPECT_TRUE(succeeded(lock.unlock()));
        }
    });
    EXPECT_TRUE(link.hasTriggered());
}

TEST_F(ReplicaAcknowledgement, TakesOneWaitForAWholeBatch) {
    constexpr int count = 24;
    const Client& client = connect(patient());
    ASSERT_TRUE(works(client.getLock(lockName)));
    redis().run({"CONFIG", "RESETSTAT"});
    freezeReplicas();
    std::vector<std::future<Lease>> waiters;
    while (waiters.size() < count) {
        waiters.push_back(acquireInBackground(client.getLock(std::to_string(waiters.size()))));
    }
    EXPECT_EQ(waiters.back().wait_for(aWhile), std::future_status::timeout);
    thawReplicas();
    for (std::future<Lease>& waiter : waiters) EXPECT_TRUE(isGranted(waiter));
    EXPECT_LE(redis().callsOf("wait"), count / 3);
}

TEST_F(ReplicaAcknowledgement, ShortfallSparesOtherHoldsButALastingOneEndsThem) {
    Config config = impatient();
    config.lockWatchdogTimeout = 2 * shortLease;
    const Client& client = connect(config);
    const Lease held = newLock(config).acquire();
    const Lease sibling = client.getLock("sibling").acquire(FixedLease{10min});
    freezeReplicas();
    expectUnconfirmed(client.getLock("refused"));
    thawReplicas();
    EXPECT_TRUE(throughout(config.lockWatchdogTimeout, [&] { return held && sibling && isStored("sibling"); }));

    freezeReplicas();
    EXPECT_TRUE(becomesLost(held.view()));
}

TEST_F(ReplicaAcknowledgement, MinSyncedSlavesAsksForThatManyHoweverFewAreOnline) {
    Config config = impatient();
    config.minSyncedSlaves = 2;
    config.slavesSyncTimeout = 1s;
    const RLock lock = newLock(config);
    EXPECT_TRUE(works(lock));
    servers().replica(0).kill();
    expectUnconfirmed(lock, "1 of 2");
    EXPECT_TRUE(works(newLock()));
}

TEST_F(ReplicaAcknowledgement, StopsWhenNoReplicaIsOnlineAndResumesWhenOneIs) {
    const RLock lock = newLock();
    ASSERT_TRUE(works(lock));
    servers().replica(0).kill();
    servers().replica(1).kill();
    EXPECT_TRUE(lock.tryAcquire());

    const std::int64_t waits = redis().callsOf("wait");
    EXPECT_TRUE(works(lock));
    EXPECT_EQ(redis().callsOf("wait"), waits);

    servers().replica(0).start();
    servers().replica(0).replicate(servers().master().endpoint());
    EXPECT_TRUE(eventually([&] { return works(lock) && redis().callsOf("wait") > waits; }));
}

TEST_F(ReplicaAcknowledgement, ThatTheServerRefusesIsWarnedOfOrAnErrorIfItWasDemanded) {
    for (const std::string command : {"INFO", "WAIT"}) {
        redis().run({"ACL", "SETUSER", "limited", "on", ">secret", "~*", "&*", "+@all", "-" + command});
        Config config = defaults();
        config.username = "limited";
        config.password = "secret";
        EXPECT_TRUE(works(newLock(config)));
        EXPECT_TRUE(eventually([&] { return log().warnedOf("refuses " + command); }));

        config.minSyncedSlaves = 1;
        if (command == "WAIT") {
            expectUnconfirmed(newLock(config), "minSyncedSlaves");
        } else {
            EXPECT_TRUE(works(newLock(config)));
        }
    }
}

TEST_F(ReplicaAcknowledgement, KeepsAFailoverFromAdmittingASecondHolder) {
    replicateThroughAProxy().injectEverywhere(silence);
    expectUnconfirmed(newLock(impatient()));
    servers().master().kill();
    servers().promote(0);
    EXPECT_TRUE(works(newLock()));
}

TEST_F(ReplicaAcknowledgement, WhenTurnedOffAFailoverCanLoseAHoldAndItsHolderIsTold) {
    replicateThroughAProxy().injectEverywhere(silence);
    MockSentinel sentinel{servers().master().endpoint()};
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.checkLockSyncedSlaves = false;
    const std::int64_t waits = redis().callsOf("wait");
    const Lease first = newLock(config).acquire();
    EXPECT_EQ(redis().callsOf("wait"), waits);

    servers().master().kill();
    servers().promote(0);
    sentinel.name(servers().master().endpoint());
    EXPECT_TRUE(works(newLock(config)));
    EXPECT_TRUE(becomesLost(first.view(), promptly));
}

class MasterSlave : public TopologyTest<MasterSlaveDeployment> {
protected:
    /// The master's, then the replicas'.
    using Counts = std::array<std::int64_t, 3>;

    [[nodiscard]] Config reading(ReadMode mode) const {
        Config config = defaults();
        config.useMasterSlaveServers().readMode = mode;
        return config;
    }

    [[nodiscard]] Counts countOnEach(const std::function<std::int64_t(RedisConnection&)>& count) {
        return {count(redis()), count(servers().replica(0).admin()), count(servers().replica(1).admin())};
    }

    [[nodiscard]] Counts connections() {
        return countOnEach([](RedisConnection& server) { return std::ssize(server.otherClients()); });
    }

    /// Where `reads` calls of `read` ran.
    [[nodiscard]] Counts spreadOf(int reads, const std::function<void()>& read) {
        std::ignore =
            countOnEach([](RedisConnection& server) { return std::ssize(server.run({"CONFIG", "RESETSTAT"})); });
        for (int done = 0; done < reads; ++done) read();
        return countOnEach([](RedisConnection& server) { return server.callsOf("hlen"); });
    }

    /// Returns once both replicas are in use.
    [[nodiscard]] RLock warmReader(const Config& config) {
        RLock lock = newLock(config);
        EXPECT_TRUE(getsReads(servers().replica(0), lock) && getsReads(servers().replica(1), lock));
        return lock;
    }
};

TEST_F(MasterSlave, ByDefaultReplicasAreNotEvenConnected) {
    const RLock lock = newLock();
    EXPECT_EQ(spreadOf(6, [&] { return lock.remainTimeToLive(); }), (Counts{6, 0, 0}));
    EXPECT_EQ(connections()[1] + connections()[2], 0);
}

TEST_F(MasterSlave, ReadModeSlaveTakesTurnsButLockDecisionsStayOnTheMaster) {
    const RLock lock = warmReader(reading(ReadMode::slave));
    EXPECT_EQ(spreadOf(12, [&] { return lock.remainTimeToLive(); }), (Counts{0, 6, 6}));
    EXPECT_EQ(spreadOf(6, [&] { return lock.isLocked(); }), (Counts{6, 0, 0}));

    const Lease lease = lock.acquire();
    EXPECT_TRUE(eventually([&] { return lock.remainTimeToLive() > 20s; }));
}

TEST_F(MasterSlave, ReadModeMasterSlaveGivesEveryServerItsShareEvenWithoutTheScript) {
    const RLock lock = warmReader(reading(ReadMode::masterSlave));
    std::ignore = countOnEach([](RedisConnection& server) { return std::ssize(server.run({"SCRIPT", "FLUSH"})); });
    EXPECT_EQ(spreadOf(12, [&] { return lock.remainTimeToLive(); }), (Counts{4, 4, 4}));
}

TEST_F(MasterSlave, RandomLoadBalancerKeepsNoTurns) {
    Config config = reading(ReadMode::slave);
    config.useMasterSlaveServers().loadBalancer = LoadBalancer::random;
    const RLock lock = warmReader(config);
    for (const Counts& twiceInARow : {Counts{0, 2, 0}, Counts{0, 0, 2}}) {
        EXPECT_TRUE(eventually([&] { return spreadOf(2, [&] { return lock.remainTimeToLive(); }) == twiceInARow; }));
    }
}

TEST_F(MasterSlave, ReplicaThatFailsAReadIsLeftOutForTheReconnectionInterval) {
    Config config = reading(ReadMode::slave);
    config.retryAttempts = 0;
    config.useMasterSlaveServers().failedSlaveReconnectionInterval = 1s;
    const RLock lock = warmReader(config);
    RedisServer& failing = servers().replica(0);
    const Socket nowhere = Socket::reserve();

    const Stopwatch watch;
    failing.configure("replica-serve-stale-data", "no");
    failing.replicate(nowhere.endpoint());
    EXPECT_EQ(spreadOf(4, [&] { return lock.remainTimeToLive(); })[1], 0);
    failing.replicate(servers().master().endpoint());
    failing.configure("replica-serve-stale-data", "yes");
    EXPECT_TRUE(getsReads(failing, lock));
    EXPECT_TRUE(watch.elapsed() >= 1s);
}

TEST_F(MasterSlave, ReadsFallBackToTheMasterAndReturnToARestartedReplica) {
    Config config = reading(ReadMode::slave);
    config.retryAttempts = 0;
    config.timeout = 1s;
    config.useMasterSlaveServers().failedSlaveReconnectionInterval = aWhile;
    const RLock lock = warmReader(config);
    servers().replica(0).kill();
    servers().replica(1).pause();
    EXPECT_TRUE(getsReads(servers().master(), lock));

    servers().replica(1).kill();
    servers().replica(0).start();
    servers().replica(0).replicate(servers().master().endpoint());
    EXPECT_TRUE(getsReads(servers().replica(0), lock));
}

TEST_F(MasterSlave, MasterAndSlavePoolsHaveTheirOwnLimits) {
    Config config = reading(ReadMode::masterSlave);
    MasterSlaveServersConfig& pools = config.useMasterSlaveServers();
    pools.masterConnectionMinimumIdleSize = pools.masterConnectionPoolSize = 3;
    pools.slaveConnectionMinimumIdleSize = pools.slaveConnectionPoolSize = 2;
    const RLock lock = newLock(config);
    const Counts full{3 + 1, 2, 2};  // the master has one more for renewals
    EXPECT_TRUE(eventually([&] { return connections() == full; }));
    onThreads(8, [&](int) {
        for (int read = 0; read < 100; ++read) std::ignore = lock.remainTimeToLive();
    });
    EXPECT_EQ(connections(), full);
}

TEST_F(MasterSlave, MasterThatComesBackAsAnEmptyReplicaAnswersNoRead) {
    Config config = defaults();
    config.retryInterval = 10ms;
    const RAtomicLong stock = connect(config).getAtomicLong("stock");
    stock.set(3);
    const Socket nobody = Socket::reserve();
    servers().master().kill();
    servers().master().restart("replicaof " + nobody.endpoint().host + " " + std::to_string(nobody.endpoint().port) +
                               "\n");

    EXPECT_TRUE(eventually([&] {
        return static_cast<bool>(
            failsWith(errc::unavailable, [&] { ADD_FAILURE() << "read " << stock.get(); }, "replica"));
    }));
    EXPECT_TRUE(createFailsWith(errc::unavailable, config, "replica"));
    servers().master().admin().run({"REPLICAOF", "NO", "ONE"});
    EXPECT_TRUE(eventually([&] { return !failsWith(errc::unavailable, [&] { EXPECT_EQ(stock.get(), 0); }); }));
}

TEST_F(MasterSlave, MasterThatRefusesToTellItsRoleIsUsedWithAWarning) {
    servers().master().admin().run({"ACL", "SETUSER", "default", "-ROLE"});
    EXPECT_TRUE(works(newLock()));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("refuses ROLE"); }));
}

TEST_F(MasterSlave, ListenerReturnsToADemotedMaster) {
    const auto topic = connect(defaults()).getTopic<std::string>("news");
    std::atomic<bool> heard = false;
    const Listener listener = topic.addListener([&](const std::string& /*message*/) { heard = true; });
    servers().promote(0);
    servers().replica(0).replicate(servers().master().endpoint());
    servers().replica(0).admin().run({"CLIENT", "KILL", "TYPE", "pubsub"});

    EXPECT_TRUE(eventually([&] {
        servers().master().admin().run({"PUBLISH", "news", "promoted"});
        return heard.load();
    }));
}

TEST_F(MasterSlave, DemotedMasterDecidesNothingThoughItStillAnswers) {
    Config config = withShortLease();
    config.retryInterval = 10ms;
    const Client& client = connect(config);
    const RLock lock = client.getLock(lockName);
    const RLock rival = newLock(config);
    const Lease held = lock.acquire();
    servers().master().awaitReplicas(2);
    servers().promote(0);
    servers().replica(0).replicate(servers().master().endpoint());

    EXPECT_THROW(std::ignore = rival.tryLock(), Error) << "a replica's word is not 'busy'";
    EXPECT_THROW(std::ignore = rival.isLocked(), Error);
    EXPECT_TRUE(becomesLost(held.view()));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("READONLY"); }));
}

}  // namespace
}  // namespace kvlease::test
