#pragma once

// The four kinds of deployment. An address is `redis://[[user]:password@]host[:port][/database]`, or `rediss://` for
// TLS. What an address gives overrides the settings.

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kvlease {

struct SingleServerConfig {
    /// May also be a Unix socket: `redis+uds:///run/redis.sock`.
    std::string address = "redis://127.0.0.1:6379";
    /// The most connections for calls. Renewals, subscriptions and grants that wait for a replica have one more each.
    std::size_t connectionPoolSize = 64;
    /// How many of them stay open however long they are idle.
    std::size_t connectionMinimumIdleSize = 1;
};

/// Where plain reads go. Writes, lock decisions and ownership queries always go to the master.
enum class ReadMode { master, slave, masterSlave };

enum class LoadBalancer { roundRobin, random };

/// What the deployments with replicas share. Pool sizes are per server, and mean what `SingleServerConfig`'s do.
struct ReplicatedServersConfig {
    /// A read falls back to the master when no replica is usable.
    ReadMode readMode = ReadMode::master;
    LoadBalancer loadBalancer = LoadBalancer::roundRobin;
    std::size_t masterConnectionPoolSize = 64;
    std::size_t masterConnectionMinimumIdleSize = 1;
    std::size_t slaveConnectionPoolSize = 64;
    std::size_t slaveConnectionMinimumIdleSize = 1;
    /// A replica that fails a read gets no other for this long.
    std::chrono::milliseconds failedSlaveReconnectionInterval{3'000};
};

struct MasterSlaveServersConfig : ReplicatedServersConfig {
    std::string masterAddress;
    std::vector<std::string> slaveAddresses;
};

/// Turns the addresses that servers announce into ones that this process can reach.
struct NatMapper {
    /// `host:port` to `host:port`. Looked at first.
    std::map<std::string, std::string> hostsPortMap;
    /// Host to host, keeping the port.
    std::map<std::string, std::string> hostsMap;
};

struct SentinelServersConfig : ReplicatedServersConfig {
    std::string masterName;
    std::vector<std::string> sentinelAddresses;
    /// Without a password here, a sentinel that demands a login is given the data nodes' credentials.
    std::string sentinelUsername;
    std::string sentinelPassword;
    /// Whether the master and replicas use TLS. By default, as the first sentinel does.
    std::optional<bool> dataNodesUseTls;
    /// How often the sentinels are asked, besides listening to their events.
    std::chrono::milliseconds scanInterval{1'000};
    /// Whether to use the further sentinels that the listed ones know.
    bool sentinelsDiscovery = true;
    NatMapper natMapper;
};

/// Whether wake-ups use sharded pub/sub. It must match the Java side. `automatic` uses it where the server has it.
enum class ShardedSubscriptionMode { automatic, on, off };

struct ClusterServersConfig : ReplicatedServersConfig {
    /// Some nodes of the cluster. They are asked again whenever the known ones fail.
    std::vector<std::string> nodeAddresses;
    /// How often the slot map is read while nothing fails.
    std::chrono::milliseconds scanInterval{5'000};
    /// Whether `Client::create` refuses a cluster in which some slot has no master.
    bool checkSlotsCoverage = true;
    ShardedSubscriptionMode shardedSubscriptionMode = ShardedSubscriptionMode::automatic;
    NatMapper natMapper;
};

}  // namespace kvlease
