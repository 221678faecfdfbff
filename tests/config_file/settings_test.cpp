#include "loading.hpp"

#include <map>

namespace kvlease::test {
namespace {

using namespace std::chrono_literals;
using TextMap = std::map<std::string, std::string>;

SingleServerConfig singleServer(const std::string& keys) { return Config::fromYaml(single(keys)).useSingleServer(); }

TEST(ConfigSettings, CommonKeysReachTheirFields) {
    const Config config = Config::fromYaml(R"(
lazyInitialization: true
checkLockSyncedSlaves: false
slavesSyncTimeout: 11
minSyncedSlaves: 2
maxPendingCalls: 12
maxReplyBytes: 100000
nameMapper: !<org.redisson.config.PrefixNameMapper> {prefix: "app:"}
singleServerConfig:
  clientName: orders
  database: 3
  timeout: 13
  connectTimeout: 14
  idleConnectionTimeout: 15
  pingConnectionInterval: 16
  retryAttempts: 17
  retryInterval: 18
  lockWatchdogTimeout: 1900
  threads: 20
  nettyThreads: 210
)");
    EXPECT_TRUE(config.lazyInitialization);
    EXPECT_FALSE(config.checkLockSyncedSlaves);
    EXPECT_EQ(config.slavesSyncTimeout, 11ms);
    EXPECT_EQ(config.minSyncedSlaves, 2U);
    EXPECT_EQ(config.maxPendingCalls, 12U);
    EXPECT_EQ(config.maxReplyBytes, 100'000U);
    EXPECT_EQ(config.nameMapper("x"), "app:x");
    EXPECT_EQ(config.clientName, "orders");
    EXPECT_EQ(config.database, 3);
    EXPECT_EQ(config.timeout, 13ms);
    EXPECT_EQ(config.connectTimeout, 14ms);
    EXPECT_EQ(config.idleConnectionTimeout, 15ms);
    EXPECT_EQ(config.pingConnectionInterval, 16ms);
    EXPECT_EQ(config.retryAttempts, 17);
    EXPECT_EQ(config.retryInterval, 18ms);
    EXPECT_EQ(config.lockWatchdogTimeout, 1900ms);
    EXPECT_EQ(config.threads, 20U);
    EXPECT_EQ(config.ioThreads, 210U);
    EXPECT_EQ(config.keysWithoutEffect, Texts{});
}

TEST(ConfigSettings, MasterSlaveKeysReachTheirFields) {
    const auto servers = Config::fromYaml(R"(
masterSlaveServersConfig:
  masterAddress: redis://a:1
  slaveAddresses: [redis://b:2, redis://c:3]
  readMode: MASTER_SLAVE
  loadBalancer: !!org.redisson.connection.balancer.RandomLoadBalancer {}
  masterConnectionMinimumIdleSize: 4
  masterConnectionPoolSize: 5
  slaveConnectionMinimumIdleSize: 6
  slaveConnectionPoolSize: 7
  failedSlaveReconnectionInterval: 8
)")
                             .useMasterSlaveServers();
    EXPECT_EQ(servers.masterAddress, "redis://a:1");
    EXPECT_EQ(servers.slaveAddresses, (Texts{"redis://b:2", "redis://c:3"}));
    EXPECT_EQ(servers.readMode, ReadMode::masterSlave);
    EXPECT_EQ(servers.loadBalancer, LoadBalancer::random);
    EXPECT_EQ(servers.masterConnectionMinimumIdleSize, 4U);
    EXPECT_EQ(servers.masterConnectionPoolSize, 5U);
    EXPECT_EQ(servers.slaveConnectionMinimumIdleSize, 6U);
    EXPECT_EQ(servers.slaveConnectionPoolSize, 7U);
    EXPECT_EQ(servers.failedSlaveReconnectionInterval, 8ms);
}

TEST(ConfigSettings, SentinelKeysReachTheirFieldsFromJson) {
    const auto servers = Config::fromYaml(R"({"sentinelServersConfig": {
        "masterName": "main", "sentinelAddresses": ["redis:\/\/a:1"], "sentinelUsername": "watcher",
        "sentinelPassword": "007", "sentinelsDiscovery": false, "dataNodesUseTls": true, "scanInterval": 9,
        "natMapper": {"class": "org.redisson.api.HostNatMapper", "hostsMap": {"inner": "outer"}}}})")
                             .useSentinelServers();
    EXPECT_EQ(servers.masterName, "main");
    EXPECT_EQ(servers.sentinelAddresses, Texts{"redis://a:1"});
    EXPECT_EQ(servers.sentinelUsername, "watcher");
    EXPECT_EQ(servers.sentinelPassword, "007");
    EXPECT_FALSE(servers.sentinelsDiscovery);
    EXPECT_EQ(servers.dataNodesUseTls, true);
    EXPECT_EQ(servers.scanInterval, 9ms);
    EXPECT_EQ(servers.natMapper.hostsMap, (TextMap{{"inner", "outer"}}));
    EXPECT_EQ(servers.readMode, ReadMode::master);
}

TEST(ConfigSettings, ClusterKeysReachTheirFields) {
    const auto servers = Config::fromYaml(cluster(R"(
        nodeAddresses: [rediss://a:1], scanInterval: 9, checkSlotsCoverage: false, shardedSubscriptionMode: OFF,
        natMapper: !<org.redisson.config.HostPortNatMapper> {hostsPortMap: {"a:1": "b:2"}})"))
                             .useClusterServers();
    EXPECT_EQ(servers.nodeAddresses, Texts{"rediss://a:1"});
    EXPECT_EQ(servers.scanInterval, 9ms);
    EXPECT_FALSE(servers.checkSlotsCoverage);
    EXPECT_EQ(servers.shardedSubscriptionMode, ShardedSubscriptionMode::off);
    EXPECT_EQ(servers.natMapper.hostsPortMap, (TextMap{{"a:1", "b:2"}}));
}

TEST(ConfigSettings, OldNatMapNeedsPortsOnBothSides) {
    EXPECT_EQ(Config::fromYaml(cluster("natMap: {'a:1': 'b:2'}")).useClusterServers().natMapper.hostsPortMap,
              (TextMap{{"a:1", "b:2"}}));
    EXPECT_TRUE(refused(cluster("natMap: {'a:1': b}"), ":2: natMap must map host:port to host:port"));
}

TEST(ConfigSettings, ZeroThreadsMeansTheDefault) {
    const Config config = Config::fromYaml(single("threads: 0, nettyThreads: 0"));
    EXPECT_EQ(config.threads, Config{}.threads);
    EXPECT_EQ(config.ioThreads, Config{}.ioThreads);
}

TEST(ConfigSettings, HalfAPoolIsCompletedButAContradictionIsRefused) {
    EXPECT_EQ(singleServer("connectionMinimumIdleSize: 100").connectionPoolSize, 100U);
    EXPECT_EQ(singleServer("connectionPoolSize: 1").connectionMinimumIdleSize, 1U);
    EXPECT_TRUE(refused(single("connectionPoolSize: 2, connectionMinimumIdleSize: 3"), "below the pool's minimum"));
    EXPECT_TRUE(refused(single("connectionPoolSize: 0"), "at least 1"));
}

TEST(ConfigSettings, DelayClassesTakeIsoDurations) {
    const auto delay = [](const std::string& name, const std::string& keys) {
        return Config::fromYaml(single("retryDelay: !<org.redisson.config." + name + "> {" + keys + "}")).retryDelay;
    };
    using enum Delay::Kind;
    EXPECT_EQ(delay("ConstantDelay", "delay: PT0.05S"), (Delay{constant, 50ms, 50ms}));
    EXPECT_EQ(delay("EqualJitterDelay", ""), (Delay{equalJitter, 100ms, 1s}));
    EXPECT_EQ(delay("FullJitterDelay", "baseDelay: pt1m1.5s, maxDelay: P1DT1H"), (Delay{fullJitter, 61500ms, 25h}));
    EXPECT_EQ(delay("DecorrelatedJitterDelay", "baseDelay: PT5S"), (Delay{decorrelatedJitter, 1s, 1s}));
    for (const std::string bad : {"500", "1s", "P", "PT", "PT1", "PT-1S", "P1M", "PT1S1M", "PT0.123xS"}) {
        EXPECT_TRUE(throwsWith([&] { return delay("ConstantDelay", "delay: " + bad); }, "ISO-8601")) << bad;
    }
    EXPECT_TRUE(throwsWith([&] { return delay("ConstantDelay", "baseDelay: PT1S"); }, "which takes delay"));
}

TEST(ConfigSettings, HarmlessChoicesThatWeLackAreListed) {
    const Config config = Config::fromYaml(
        cluster("readMode: AZ_AFFINITY, loadBalancer: !<com.acme.Near> {}, reconnectionDelay: !<com.acme.Slow> {}"));
    EXPECT_EQ(config.keysWithoutEffect, (Texts{"reconnectionDelay", "readMode", "loadBalancer"}));
}

TEST(ConfigSettings, AddressMeansWhatItDoesToRedisson) {
    Config config = Config::fromYaml(single("address: 'redis://me:a+b/c@host:1/5'"));
    EXPECT_EQ(config.useSingleServer().address, "redis://me:a%20b/c@host:1");
    EXPECT_EQ(config.keysWithoutEffect, Texts{"address (its /database path)"});
    EXPECT_EQ(singleServer("address: 'redis+uds:///run/a+b/5'").address, "redis+uds:///run/a+b/5");
    EXPECT_TRUE(refused("clusterServersConfig:\n  nodeAddresses:\n  - redis://a:1\n  - redis://:hunter2@b:x\n",
                        ":4: nodeAddresses has a bad server URL"));
}

TEST(ConfigSettings, PemStoresBecomeFiles) {
    const Config config = Config::fromYaml(single(R"(
        sslTruststore: 'file:///tls/ca.crt', sslKeystore: 'file:me.pem', sslKeystorePassword: secret,
        sslProtocols: [TLSv1.3], sslCiphers: [a, b], sslKeyFile: me.key)"));
    EXPECT_EQ(config.sslCaFile, "/tls/ca.crt");
    EXPECT_EQ(config.sslCertificateFile, "me.pem");
    EXPECT_EQ(config.sslKeyFile, "me.key");
    EXPECT_EQ(config.sslKeyPassword, "secret");
    EXPECT_EQ(config.sslProtocols, Texts{"TLSv1.3"});
    EXPECT_EQ(config.sslCiphers, (Texts{"a", "b"}));
    EXPECT_EQ(Config::fromYaml(single("sslTruststore: bundle, sslKeystoreType: PEM")).sslCaFile, "bundle");
    EXPECT_TRUE(refused(single("sslTruststore: 'https://me:hunter2@host/ca.pem'"), "must be a path"));
}

TEST(ConfigSettings, VerificationModeWinsOverTheOlderFlag) {
    const auto mode = [](const std::string& keys) { return Config::fromYaml(single(keys)).sslVerificationMode; };
    EXPECT_EQ(mode("sslEnableEndpointIdentification: false"), SslVerificationMode::none);
    EXPECT_EQ(mode("sslVerificationMode: CA_ONLY, sslEnableEndpointIdentification: false"),
              SslVerificationMode::caOnly);
}

TEST(ConfigSettings, NumbersAreReadInAnyUnambiguousSpelling) {
    for (const std::string spelling : {"'2500'", "2_500", "+2500", "2500.0", "!!int 2500"}) {
        EXPECT_EQ(Config::fromYaml(single("timeout: " + spelling)).timeout, 2500ms) << spelling;
    }
    for (const std::string bad : {"3s", "-1", "2.500", "0100", "''", "[1]", "99999999999999999999"}) {
        EXPECT_TRUE(refused(single("timeout: " + bad), ":2: timeout must")) << bad;
    }
}

}  // namespace
}  // namespace kvlease::test
