// Finding the master through sentinels, and following it.

#include "live_topology/fixture.hpp"

namespace kvlease::test {
namespace {

class Sentinel : public TopologyTest<SentinelDeployment> {
protected:
    [[nodiscard]] Endpoint sentinelAt(std::size_t index) { return servers().sentinel(index).endpoint(); }

    /// Whether a client comes to listen to that sentinel's events.
    [[nodiscard]] bool isListenedTo(std::size_t index, std::chrono::milliseconds limit = patience) {
        return eventually(
            [&] {
                return servers().sentinel(index).admin().run({"CLIENT", "LIST", "TYPE", "pubsub"}).at(0).size() > 1;
            },
            limit);
    }
};

TEST_F(Sentinel, EventMovesHoldsWaitersAndCallsOffAMasterThatStillAnswers) {
    Config config = defaults();
    config.useSentinelServers().scanInterval = neverScan;
    Lease lease = newLock(config).acquire();
    auto waiter = acquireInBackground(newLock(config));
    awaitSleepingWaiter();
    RedisServer& oldMaster = servers().master();

    servers().failOverByCommand();
    EXPECT_TRUE(losesAllClients(oldMaster));
    awaitSleepingWaiter();
    EXPECT_TRUE(lease && isStored());
    lease.release();
    EXPECT_TRUE(isGranted(waiter, patience));
}

TEST_F(Sentinel, ThatNamesADeposedMasterLosesToOneWithANewerEpoch) {
    const MockSentinel stale{servers().master().endpoint()};
    const MockSentinel alsoStale{servers().master().endpoint()};
    servers().failOverByCommand();
    Config config = withSentinels(defaults(), {stale.endpoint(), alsoStale.endpoint(), sentinelAt(2)});
    config.useSentinelServers().sentinelsDiscovery = false;
    const RLock lock = newLock(config);
    EXPECT_TRUE(getsReads(servers().master(), lock));

    servers().sentinel(2).pause();
    EXPECT_TRUE(throughout(aWhile, [&] { return getsReads(servers().master(), lock, 0ms); }));
}

TEST_F(Sentinel, ThatWasDiscoveredStandsInForTheListedOne) {
    Config config = withSentinels(defaults(), {sentinelAt(0)});
    config.useSentinelServers().scanInterval = 100ms;
    const RLock lock = newLock(config);
    EXPECT_TRUE(isListenedTo(1) && isListenedTo(2));
    servers().sentinel(0).kill();
    servers().failOverByCommand();
    EXPECT_TRUE(getsReads(servers().master(), lock));
}

TEST_F(Sentinel, DiscoveryCanBeTurnedOff) {
    Config config = withSentinels(defaults(), {sentinelAt(0)});
    config.useSentinelServers().scanInterval = 50ms;
    config.useSentinelServers().sentinelsDiscovery = false;
    connect(config);
    EXPECT_TRUE(isListenedTo(0));
    EXPECT_FALSE(isListenedTo(1, aWhile));
}

TEST_F(Sentinel, TellsOfTheReplicasThatServeReads) {
    Config config = defaults();
    config.useSentinelServers().readMode = ReadMode::slave;
    const RLock lock = newLock(config);
    EXPECT_TRUE(getsReads(servers().replica(0), lock));
    EXPECT_TRUE(getsReads(servers().replica(1), lock));
    EXPECT_FALSE(getsReads(servers().master(), lock, 100ms));
}

TEST_F(Sentinel, ThatIsDeadSilentOrUnawareDelaysNothing) {
    const Socket dead = Socket::reserve();
    servers().sentinel(0).pause();
    servers().sentinel(1).admin().run({"SENTINEL", "REMOVE", SentinelDeployment::masterName});
    Config config = withSentinels(defaults(), {dead.endpoint(), sentinelAt(0), sentinelAt(1), sentinelAt(2)});
    config.timeout = patience;
    const Stopwatch watch;
    EXPECT_TRUE(works(newLock(config)));
    EXPECT_TRUE(watch.elapsed() < promptly);
}

TEST_F(Sentinel, UnknownMasterIsNotMistakenForAnOutage) {
    Config config = defaults();
    config.useSentinelServers().masterName = "misspelt";
    servers().sentinel(0).kill();
    EXPECT_TRUE(createFailsWith(errc::invalidConfig, config, "unknown master"));
}

TEST_F(Sentinel, OutageOfAllFailsNewClientsButNotARunningOne) {
    Config config = withShortLease();
    config.useSentinelServers().scanInterval = 50ms;
    const Client& client = connect(config);
    const Lease lease = client.getLock("held").acquire();
    for (const std::size_t index : {0U, 1U, 2U}) servers().sentinel(index).kill();

    EXPECT_TRUE(createFailsWith(errc::notSent, config, "no sentinel is reachable"));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("no sentinel is reachable"); }));
    EXPECT_TRUE(throughout(shortLease, [&] { return lease && works(client.getLock(lockName)); }));
}

TEST_F(Sentinel, CredentialsAreSeparateFromTheDataNodesOrFallBackToThem) {
    servers().master().configure("requirepass", "data-secret");
    RedisConnection& sentinel = servers().sentinel(0).admin();
    sentinel.run({"ACL", "SETUSER", "default", "resetpass", ">data-secret"});
    sentinel.run({"ACL", "SETUSER", "watcher", "on", ">sentinel-secret", "&*", "+@all"});
    Config config = withSentinels(defaults(), {sentinelAt(0)});
    EXPECT_TRUE(createFailsWith(errc::authenticationFailed, config));
    config.password = "data-secret";
    EXPECT_TRUE(works(newLock(config)));

    sentinel.run({"ACL", "SETUSER", "default", "resetpass", ">another"});
    config.useSentinelServers().sentinelUsername = "watcher";
    config.useSentinelServers().sentinelPassword = "sentinel-secret";
    config.database = 3;  // which a sentinel would refuse
    EXPECT_TRUE(works(newLock(config)));

    config.password = "wrong-secret";
    EXPECT_TRUE(createFailsWith(errc::authenticationFailed, config, servers().master().endpoint().text()));
    EXPECT_EQ(log().text().find("-secret"), std::string::npos);
}

/// Real data nodes, behind sentinels that say what the test likes.
using SilentSentinel = TopologyTest<MasterSlaveDeployment>;

TEST_F(SilentSentinel, IsPolledAndAChangeOfMasterClosesEveryOldConnectionAndChecksEveryHold) {
    MockSentinel sentinel{servers().master().endpoint()};
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.useSentinelServers().scanInterval = 100ms;
    const Client& client = connect(config);
    const Lease replicated = client.getLock("replicated").acquire();
    servers().master().awaitReplicas(2);
    servers().promote(0);
    RedisServer& oldMaster = servers().replica(0);
    const Lease stranded = client.getLock(lockName).acquire();
    auto waiter = acquireInBackground(newLock(config));
    await("the waiter", [&] { return !oldMaster.admin().run({"PUBSUB", "CHANNELS"}).empty(); });

    sentinel.name(servers().master().endpoint());
    EXPECT_TRUE(becomesLost(stranded.view(), promptly));
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_TRUE(losesAllClients(oldMaster));
    EXPECT_TRUE(replicated);
}

TEST_F(SilentSentinel, IsAskedAtOnceWhenTheMasterAnswersReadOnly) {
    MockSentinel sentinel{servers().master().endpoint()};
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.useSentinelServers().scanInterval = neverScan;
    config.retryInterval = patience;
    const Client& client = connect(config);
    storeForeignHold();
    servers().master().awaitReplicas(2);
    auto waiter = acquireInBackground(client.getLock(lockName));
    awaitSleepingWaiter();

    servers().promote(0);
    servers().replica(0).replicate(servers().master().endpoint());
    servers().master().awaitReplicas(1);
    sentinel.name(servers().master().endpoint());
    const Stopwatch watch;
    EXPECT_TRUE(client.getLock(lockName).isLocked());
    EXPECT_TRUE(watch.elapsed() < promptly);
    EXPECT_TRUE(losesAllClients(servers().replica(0)));

    awaitSleepingWaiter();
    EXPECT_TRUE(newLock(config).forceUnlock());
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(SilentSentinel, IsAskedUntilItNamesASuccessorOfADeadMaster) {
    MockSentinel sentinel{servers().master().endpoint()};
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.useSentinelServers().scanInterval = neverScan;
    config.retryInterval = patience;
    const RLock lock = newLock(config);
    servers().master().kill();
    auto waiter = acquireInBackground(lock);
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    servers().promote(0);
    sentinel.name(servers().master().endpoint());
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(SilentSentinel, IsNotBelievedIfItsMasterDeniesTheRole) {
    const MockSentinel wrong{servers().replica(0).endpoint()};
    const MockSentinel alsoWrong{servers().replica(0).endpoint()};
    const MockSentinel right{servers().master().endpoint()};
    EXPECT_TRUE(createFailsWith(errc::unavailable, withSentinels(defaults(), {wrong.endpoint()}), "not a master"));
    EXPECT_TRUE(works(newLock(withSentinels(defaults(), {wrong.endpoint(), alsoWrong.endpoint(), right.endpoint()}))));
    EXPECT_EQ(servers().replica(0).admin().callsOf("evalsha"), 0);
}

TEST_F(SilentSentinel, MayNameAHostThatIsResolvedOrMapped) {
    const Endpoint announced{"master.test", servers().master().endpoint().port};
    const MockSentinel sentinel{announced};
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.resolver = resolverOf("master.test");
    EXPECT_TRUE(works(newLock(config)));

    config.resolver = resolverOf("outside.test");
    EXPECT_TRUE(createFailsWith(errc::notSent, config, "master.test"));
    NatMapper& mapper = config.useSentinelServers().natMapper;
    mapper.hostsMap = {{"master.test", "outside.test"}};
    EXPECT_TRUE(works(newLock(config)));

    mapper.hostsMap = {{"master.test", "overruled.test"}};
    mapper.hostsPortMap = {{announced.text(), servers().master().endpoint().text()}};
    EXPECT_TRUE(works(newLock(config)));
}

}  // namespace
}  // namespace kvlease::test
