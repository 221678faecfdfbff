// Slots, redirects, resharding and the addresses that cluster nodes announce.

#include "live_topology/fixture.hpp"

#include <algorithm>
#include <atomic>

namespace kvlease::test {
namespace {

using namespace std::string_literals;

class Cluster : public TopologyTest<ClusterDeployment> {
protected:
    [[nodiscard]] static Config withoutScans(Config config) {
        config.useClusterServers().scanInterval = neverScan;
        return config;
    }

    /// How often the masters have answered with that error.
    [[nodiscard]] std::int64_t errors(const std::string& kind) {
        std::int64_t count = 0;
        for (RedisServer* master : servers().masters()) count += master->admin().errorsOf(kind);
        return count;
    }

    void runOnEveryNode(const Command& command) {
        for (RedisServer* node : servers().nodes()) node->admin().run(command);
    }

    void moveSlotOf(const std::string& key) {
        servers().startMigration(key);
        servers().finishMigration(key);
    }
};

TEST_F(Cluster, SendsEachNameStraightToItsSlotOrRefusesItUpFront) {
    for (const std::string prefix : {"", "app:", "{app}:"}) {
        Config config = defaults();
        config.nameMapper = PrefixNameMapper{prefix};
        const Client& client = connect(config);
        for (const std::string& name : {"a"s, "b"s, "c"s, "{t}:x"s, "x{t}{u}"s, "nul\0 \r\n\xff"s}) {
            Lease lease = client.getLock(name).acquire();
            EXPECT_TRUE(isStored(prefix + name)) << prefix << name;
            lease.release();
        }
        for (const char* name : {"a}b", "{}x", "a{b"}) {
            if (prefix.starts_with('{')) {
                EXPECT_TRUE(works(client.getLock(name))) << name;
            } else {
                EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return client.getLock(name); }, "hash tag")) << name;
            }
        }
    }
    EXPECT_EQ(errors("MOVED"), 0);
    EXPECT_FALSE(log().warnedOf("publish"));
}

TEST_F(Cluster, AndAPlainServerAreNotMistakenForEachOther) {
    Config single = defaults();
    single.useSingleServer().address = servers().replicaOf(lockName).endpoint().url();
    const RLock lock = newLock(single);
    EXPECT_TRUE(failsWith(errc::invalidConfig, [&] { lock.lock(); }, "useClusterServers"));

    const RedisServer plain;
    Config cluster = defaults();
    cluster.useClusterServers().nodeAddresses = {plain.endpoint().url()};
    EXPECT_TRUE(createFailsWith(errc::invalidConfig, cluster, "cluster support disabled"));
}

TEST_F(Cluster, FrozenShardCostsTheOthersNoneOfTheirThousandsOfHolds) {
    constexpr int tags = 50;
    constexpr std::size_t holdsPerTag = 200;
    Config config = defaults();
    config.lockWatchdogTimeout = 4 * shortLease;
    const Client& client = connect(config);
    const auto tagOf = [](int tag) { return "{" + std::to_string(tag) + "}"; };
    std::map<int, std::vector<Lease>> leases;
    for (int tag = 0; tag < tags; ++tag) leases[tag].reserve(holdsPerTag);
    onThreads(tags, [&](int tag) {
        std::vector<Lease>& own = leases.at(tag);
        while (own.size() < holdsPerTag)
            own.push_back(client.getLock(tagOf(tag) + std::to_string(own.size())).acquire());
    });

    RedisServer& frozen = servers().masterOf(tagOf(0));
    frozen.pause();
    std::this_thread::sleep_for(config.lockWatchdogTimeout);
    for (const auto& [tag, own] : leases) {
        const bool isFrozen = &servers().masterOf(tagOf(tag)) == &frozen;
        EXPECT_EQ(std::ranges::count_if(own, &Lease::operator bool), isFrozen ? 0 : holdsPerTag) << tag;
    }
    frozen.resume();
}

TEST_F(Cluster, HoldsOnBothSidesOfAHalfMovedSlotAreRenewedAndReleased) {
    const Client& client = connect(withoutScans(withShortLease()));
    Lease staying = client.getLock("{t}staying").acquire();
    Lease moved = client.getLock("{t}moved").acquire();
    RedisServer& target = servers().startMigration("{t}");
    servers().migrateKey("{t}moved");
    Lease fresh = client.getLock("{t}fresh").acquire();
    EXPECT_EQ(target.admin().run({"KEYS", "*"}).size(), 2);
    EXPECT_GT(target.admin().errorsOf("NOSCRIPT"), 0);

    const Client& rival = connect(withoutScans(defaults()));
    EXPECT_TRUE(throughout(2 * shortLease, [&] {
        return staying && moved && fresh && !rival.getLock("{t}staying").tryLock() &&
               !rival.getLock("{t}moved").tryLock() && works(client.getLock("{t}brief"));
    }));
    for (Lease* lease : {&staying, &moved, &fresh}) lease->release();
    EXPECT_EQ(errors("MOVED"), 0) << "ASKING must precede each resend, and ASK must not change the slot map";
    EXPECT_FALSE(log().warnedOf(""));
}

TEST_F(Cluster, WaiterInAHalfMovedSlotDoesNotSleepThroughTheRelease) {
    servers().startMigration(lockName);
    Lease lease = newLock().acquire();
    auto waiter = acquireInBackground(newLock());
    ASSERT_TRUE(eventually([&] { return subscribers() == 1; }));
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(Cluster, GrantAfterARedirectStillWaitsForAReplica) {
    Config config = withoutScans(defaults());
    config.slavesSyncTimeout = aWhile;
    config.retryAttempts = 0;
    const RLock lock = newLock(config);
    moveSlotOf(lockName);
    servers().replicaOf(lockName).pause();
    EXPECT_TRUE(failsWith(errc::notReplicated, [&] { return lock.tryAcquire(); }));
    servers().replicaOf(lockName).resume();
}

TEST_F(Cluster, HoldAndWaiterFollowAMovedSlotAndLaterCallsGoStraightThere) {
    const RLock lock = newLock(withoutScans(defaults()));
    Lease lease = lock.acquire();
    auto waiter = acquireInBackground(newLock(withoutScans(defaults())));
    awaitSleepingWaiter();
    moveSlotOf(lockName);
    awaitSleepingWaiter();
    lease.release();
    EXPECT_TRUE(isGranted(waiter));

    ASSERT_TRUE(works(lock));
    const std::int64_t redirects = errors("MOVED");
    for (int round = 0; round < 10; ++round) EXPECT_TRUE(works(lock));
    EXPECT_EQ(errors("MOVED"), redirects);
}

TEST_F(Cluster, SubscriptionsThatComeAndGoWhileTheirSlotMovesConfuseNoRequest) {
    Lease lease = newLock().acquire();
    const RLock lock = newLock();
    {
        std::stop_source stop;
        auto churn = std::async(std::launch::async, [&] {
            for (int round = 0; !stop.stop_requested(); ++round) EXPECT_FALSE(lock.tryLock(round % 3 * 1ms));
        });
        for (int move = 0; move < 6; ++move) {
            EXPECT_NO_THROW(moveSlotOf(lockName));
            std::this_thread::sleep_for(30ms);
        }
        stop.request_stop();
        churn.get();
    }
    auto waiter = acquireInBackground(lock);
    awaitSleepingWaiter();
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_FALSE(log().warnedOf("connection"));
}

TEST_F(Cluster, ShardedSubscriptionModeChoosesTheCommandsOfWakeUps) {
    using enum ShardedSubscriptionMode;
    for (const ShardedSubscriptionMode mode : {automatic, on, off}) {
        if (mode == on && !servers().hasShardedChannels()) continue;
        runOnEveryNode({"CONFIG", "RESETSTAT"});
        Config config = defaults();
        config.useClusterServers().shardedSubscriptionMode = mode;
        Lease lease = newLock(config).acquire();
        auto waiter = acquireInBackground(newLock(config));
        awaitSleepingWaiter();
        lease.release();
        EXPECT_TRUE(isGranted(waiter));

        const bool sharded = mode != off && servers().hasShardedChannels();
        EXPECT_EQ(redis().callsOf("ssubscribe") > 0, sharded);
        EXPECT_EQ(redis().callsOf("subscribe") > 0, !sharded);
        EXPECT_TRUE(eventually([&] { return subscribers() == 0 && !isStored(); }));
    }
}

TEST_F(Cluster, ReplicaServesItsShardsReadsWithoutRedirects) {
    Config config = defaults();
    config.useClusterServers().readMode = ReadMode::slave;
    config.useClusterServers().scanInterval = 100ms;
    config.useClusterServers().nodeAddresses = {servers().replicaOf(lockName).endpoint().url()};
    const RLock lock = newLock(config);
    const Lease lease = lock.acquire();
    EXPECT_TRUE(getsReads(servers().replicaOf(lockName), lock));
    EXPECT_TRUE(lock.remainTimeToLive() > 10s);
    EXPECT_EQ(servers().replicaOf(lockName).admin().errorsOf("MOVED"), 0);
}

TEST_F(Cluster, TimeoutLeadsToTheSuccessorOfAFrozenMaster) {
    Config config = withoutScans(defaults());
    config.timeout = 500ms;
    config.slavesSyncTimeout = 200ms;
    const RLock lock = newLock(config);
    ASSERT_TRUE(works(lock, patience));
    servers().masterOf(lockName).awaitReplicas(1, "{" + lockName + "}:spare");  // a release waits for none
    servers().masterOf(lockName).pause();
    servers().takeOverFromMasterOf(lockName);
    EXPECT_TRUE(works(lock, patience));
}

TEST_F(Cluster, UnservedSlotFailsCreateUnlessAllowedAndIsAnOutageOfItsOwnLocksOnly) {
    const std::string slot = std::to_string(ClusterDeployment::slotOf(lockName));
    runOnEveryNode({"CONFIG", "SET", "cluster-require-full-coverage", "no"});
    Config config = defaults();
    config.timeout = 1s;
    config.retryAttempts = 0;
    const RLock earlier = newLock(config);
    redis().run({"CLUSTER", "DELSLOTS", slot});
    config.useClusterServers().nodeAddresses = {servers().masterOf(lockName).endpoint().url()};
    EXPECT_TRUE(createFailsWith(errc::unavailable, config, "checkSlotsCoverage"));
    EXPECT_TRUE(failsWith(errc::unavailable, [&] { return earlier.tryLock(); }));
    EXPECT_LT(errors("CLUSTERDOWN"), 30);

    config.useClusterServers().checkSlotsCoverage = false;
    const Client& client = connect(config);
    EXPECT_TRUE(works(client.getLock("served")));
    auto waiter = acquireInBackground(client.getLock(lockName));
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    redis().run({"CLUSTER", "ADDSLOTS", slot});
    EXPECT_TRUE(isGranted(waiter, patience));
}

TEST_F(Cluster, UsesTheKindOfEndpointThatTheNodesPrefer) {
    const std::string preference = "cluster-preferred-endpoint-type";
    if (redis().run({"CONFIG", "GET", preference}).empty()) GTEST_SKIP() << "this server announces only addresses";
    std::atomic<int> lookups = 0;
    Config config = withoutScans(defaults());
    config.resolver = [&](const std::string& host) {
        EXPECT_EQ(host, "node.test");
        ++lookups;
        return resolverOf("node.test")(host);
    };

    runOnEveryNode({"CONFIG", "SET", preference, "unknown-endpoint"});
    {
        const Client client = Client::create(config);
        moveSlotOf(lockName);
        EXPECT_TRUE(works(client.getLock(lockName)));
    }
    runOnEveryNode({"CONFIG", "SET", preference, "hostname"});
    EXPECT_TRUE(createFailsWith(errc::invalidConfig, config, "cluster-announce-hostname"));
    EXPECT_EQ(lookups, 0);

    runOnEveryNode({"CONFIG", "SET", "cluster-announce-hostname", "node.test"});
    runOnEveryNode({"CONFIG", "SET", "cluster-node-timeout", "3000"});  // quickens the gossip
    RedisServer& seed = *servers().nodes().front();
    await("the names to spread", [&] { return std::ranges::count(seed.admin().run({"CLUSTER", "SLOTS"}), "?") == 0; });
    config.useClusterServers().nodeAddresses = {seed.endpoint().url()};
    EXPECT_TRUE(works(Client::create(config).getLock(lockName)));
    EXPECT_GT(lookups, 0);
}

/// Nodes that say what a healthy cluster would not. The seed begins with all slots.
class OddCluster : public testing::Test {
protected:
    OddCluster() {
        giveAllSlotsTo(seed.endpoint());
        config.useClusterServers().nodeAddresses = {seed.endpoint().url()};
        config.useClusterServers().scanInterval = neverScan;
        config.logger = log.logger();
        config.resolver = resolverOf("seed.test");
        config.retryAttempts = 0;
    }

    void giveAllSlotsTo(const Endpoint& master) {
        const std::string port = std::to_string(master.port);
        const std::string slots = "*1\r\n*3\r\n:0\r\n:16383\r\n*3\r\n" + bulkString(master.host) + ":" + port + "\r\n" +
                                  bulkString("id-" + port);
        seed.replyAlways("CLUSTER", slots);
        other.replyAlways("CLUSTER", slots);
    }

    [[nodiscard]] static std::string redirect(const std::string& kind, const Endpoint& target) {
        return "-" + kind + " " + std::to_string(ClusterDeployment::slotOf(lockName)) + " " + target.text() + "\r\n";
    }

    MockServer seed;
    MockServer other;
    LogCapture log;
    Config config;
};

TEST_F(OddCluster, EndlessRedirectsBackOffEndAtTheTimeoutAndShareRefreshes) {
    config.timeout = 1s;
    const Client client = Client::create(config);
    seed.replyAlways("HLEN", redirect("MOVED", other.endpoint()));
    other.replyAlways("HLEN", redirect("MOVED", seed.endpoint()));
    const Stopwatch watch;
    onThreads(16, [&](int) { EXPECT_THROW(std::ignore = client.getLock(lockName).isLocked(), Error); });
    EXPECT_TRUE(watch.elapsed() < config.timeout + promptly);
    EXPECT_LT(seed.timesAsked("HLEN") + other.timesAsked("HLEN"), 16 * 30);
    EXPECT_LE(seed.timesAsked("CLUSTER"), 2 * (watch.elapsed() / 50ms + 2));  // each refresh asks two questions
}

TEST_F(OddCluster, TryAgainAndClusterDownAreRiddenOutWithinOneAttempt) {
    const Client client = Client::create(config);
    seed.replyOnce("EVALSHA", "-TRYAGAIN Multiple keys request during rehashing of slot\r\n");
    seed.replyOnce("EVALSHA", "-CLUSTERDOWN The cluster is down\r\n");
    EXPECT_TRUE(client.getLock(lockName).tryAcquire());
    EXPECT_GE(seed.timesAsked("EVALSHA"), 3);
}

TEST_F(OddCluster, AskMayNameANodeThatHasNoSlotYetAndAnEmptyHostIsTheOneAsked) {
    const Client client = Client::create(config);
    seed.replyOnce("PTTL", redirect("ASK", {"", other.endpoint().port}));
    other.replyOnce("PTTL", ":777\r\n");
    EXPECT_TRUE(client.getLock(lockName).remainTimeToLive() == 777ms);
    EXPECT_EQ(other.timesAsked("ASKING"), 2);  // before the type check, and before PTTL
    EXPECT_FALSE(client.getLock(lockName).remainTimeToLive().has_value());
}

TEST_F(OddCluster, RedirectToAnUnnamedOrMalformedAddressIsAnErrorAndNeverDialled) {
    const Client client = Client::create(config);
    const auto ask = [&] { return client.getLock(lockName).isLocked(); };
    seed.replyOnce("HLEN", redirect("MOVED", {"?", other.endpoint().port}));
    EXPECT_TRUE(failsWith(errc::invalidConfig, ask, "cluster-announce-hostname"));
    seed.replyOnce("HLEN", "-MOVED 99999 nowhere\r\n");
    EXPECT_TRUE(failsWith(errc::protocolError, ask, "redirect"));
    EXPECT_EQ(other.timesAsked("PING"), 0);
}

TEST_F(OddCluster, NatMapperAppliesToTheSlotMapAndToRedirects) {
    giveAllSlotsTo({"first.internal", 7000});
    config.useClusterServers().natMapper = {.hostsPortMap = {{"first.internal:7000", seed.endpoint().text()}},
                                            .hostsMap = {{"second.internal", "127.0.0.1"}}};
    const Client client = Client::create(config);
    seed.replyOnce("PTTL", redirect("ASK", {"second.internal", other.endpoint().port}));
    other.replyOnce("PTTL", ":777\r\n");
    EXPECT_TRUE(client.getLock(lockName).remainTimeToLive() == 777ms);
}

TEST_F(OddCluster, SeedNameIsAskedAgainWhenEveryKnownNodeIsGone) {
    auto replaced = std::make_unique<MockServer>();
    giveAllSlotsTo(replaced->endpoint());
    config.useClusterServers().nodeAddresses = {Endpoint{"seed.test", seed.endpoint().port}.url()};
    const Client client = Client::create(config);
    giveAllSlotsTo(other.endpoint());
    replaced.reset();
    EXPECT_TRUE(client.getLock(lockName).tryAcquire(patience));
    EXPECT_GT(other.timesAsked("EVALSHA"), 0);
}

TEST_F(OddCluster, ScanIntervalFindsAChangeThatNoCallRanInto) {
    config.useClusterServers().scanInterval = 100ms;
    const Client client = Client::create(config);
    giveAllSlotsTo(other.endpoint());
    EXPECT_TRUE(eventually([&] { return other.timesAsked("PING") > 0; }, promptly));
}

}  // namespace
}  // namespace kvlease::test
