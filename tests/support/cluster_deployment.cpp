#include "support/cluster_deployment.hpp"

#include "support/waiting.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

namespace kvlease::test {
namespace {

constexpr std::size_t shardCount = ClusterDeployment::shardCount;
constexpr std::size_t slotsPerShard = 5462;
constexpr std::size_t slotCount = 16'384;
/// Fixed before Redis 7.
constexpr int busPortOffset = 10'000;

/// A node's port, and its bus port.
std::pair<Socket, Socket> reservePorts() {
    while (true) {
        Socket port = Socket::reserve();
        const int busPort = port.endpoint().port + busPortOffset;
        if (!std::in_range<std::uint16_t>(busPort)) continue;
        try {
            Socket bus = Socket::reserve({.port = static_cast<std::uint16_t>(busPort)});
            return {std::move(port), std::move(bus)};
        } catch (const std::system_error& error) {
            if (error.code() != std::errc::address_in_use) throw;
        }
    }
}

/// The `nodes.conf` of a formed cluster, which saves the seconds of meeting and gossip. The masters come first.
std::string describeCluster(const std::vector<Endpoint>& nodes, std::size_t self) {
    std::string text;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const std::size_t shard = node % shardCount;
        text += fmt::format("{:040} {}@{} {}", node + 1, nodes[node].text(), nodes[node].port + busPortOffset,
                            node == self ? "myself," : "");
        text += node == shard ? fmt::format("master - 0 0 {} connected {}-{}\n", shard + 1, shard * slotsPerShard,
                                            std::min((shard + 1) * slotsPerShard, slotCount) - 1)
                              : fmt::format("slave {0:040} 0 0 {0} connected\n", shard + 1);
    }
    return text + fmt::format("vars currentEpoch {} lastVoteEpoch 0\n", shardCount);
}

std::string idOf(RedisServer& node) { return node.admin().run({"CLUSTER", "MYID"}).at(0); }

}  // namespace

ClusterDeployment::ClusterDeployment() {
    std::vector<Socket> ports;
    std::vector<Endpoint> endpoints;
    while (ports.size() < 2 * shardCount) {
        auto [port, busPort] = reservePorts();
        endpoints.push_back(port.endpoint());
        ports.push_back(std::move(port));
        busPorts_.push_back(std::move(busPort));
    }
    for (std::size_t node = 0; node < ports.size(); ++node) {
        nodes_.emplace_back(std::move(ports[node]), ServerSetup{.clusterNodes = describeCluster(endpoints, node)});
    }
    for (RedisServer& node : nodes_) {
        await("the cluster to form",
              [&] { return node.admin().run({"CLUSTER", "INFO"}).at(0).starts_with("cluster_state:ok"); });
    }
    for (std::size_t shard = 0; shard < shardCount; ++shard) {
        shards_.at(shard) = {&nodes_[shard], &nodes_[shard + shardCount]};
    }
    for (const char* keyOfAShard : {"a", "b", "c"}) masterOf(keyOfAShard).awaitReplicas(1, keyOfAShard);
    hasShardedChannels_ = !nodes_.front().admin().run({"COMMAND", "INFO", "SPUBLISH"}).empty();
}

Config ClusterDeployment::config() const {
    Config config;
    config.useClusterServers().nodeAddresses = {nodes_.front().endpoint().url(), nodes_.back().endpoint().url()};
    return config;
}

std::string ClusterDeployment::redissonYaml() const {
    return fmt::format("clusterServersConfig:\n  nodeAddresses: {}\n{}",
                       yamlList(config().useClusterServers().nodeAddresses), redissonReplicaSettings);
}

std::vector<RedisServer*> ClusterDeployment::masters() {
    return {shards_[0].master, shards_[1].master, shards_[2].master};
}

std::vector<RedisServer*> ClusterDeployment::nodes() {
    std::vector<RedisServer*> running;
    for (RedisServer& node : nodes_) {
        if (node.isRunning()) running.push_back(&node);
    }
    return running;
}

int ClusterDeployment::slotOf(std::string_view key) {
    const std::size_t open = key.find('{');
    const std::size_t close = key.find('}', open);
    if (close != std::string_view::npos && close > open + 1) key = key.substr(open + 1, close - open - 1);
    unsigned crc = 0;  // CRC-16/XMODEM
    for (const char byte : key) {
        crc ^= unsigned{static_cast<unsigned char>(byte)} << 8U;
        for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc & 0x8000U) != 0 ? 0x1021U : 0U);
    }
    return static_cast<int>(crc % slotCount);
}

std::size_t ClusterDeployment::shardOf(const std::string& key) const {
    const auto moved = shardsOfMovedSlots_.find(slotOf(key));
    return moved != shardsOfMovedSlots_.end() ? moved->second : static_cast<std::size_t>(slotOf(key)) / slotsPerShard;
}

RedisServer& ClusterDeployment::startMigration(const std::string& key) {
    const std::string slot = std::to_string(slotOf(key));
    RedisServer& target = *shards_.at(shardAfter(key)).master;
    target.admin().run({"CLUSTER", "SETSLOT", slot, "IMPORTING", idOf(masterOf(key))});
    masterOf(key).admin().run({"CLUSTER", "SETSLOT", slot, "MIGRATING", idOf(target)});
    return target;
}

void ClusterDeployment::migrateKey(const std::string& key) {
    const Endpoint target = shards_.at(shardAfter(key)).master->endpoint();
    masterOf(key).admin().run(
        {"MIGRATE", target.host, std::to_string(target.port), key, "0", std::to_string(patience.count())});
}

void ClusterDeployment::finishMigration(const std::string& key) {
    const std::string slot = std::to_string(slotOf(key));
    RedisServer& source = masterOf(key);
    for (const std::string& left : source.admin().run({"CLUSTER", "GETKEYSINSLOT", slot, "1000"})) migrateKey(left);

    RedisServer& bystander = *shards_.at((shardAfter(key) + 1) % shardCount).master;
    shardsOfMovedSlots_.insert_or_assign(slotOf(key), shardAfter(key));
    RedisServer& target = masterOf(key);
    for (RedisServer* master : {&target, &source, &bystander}) {
        master->admin().run({"CLUSTER", "SETSLOT", slot, "NODE", idOf(target)});
    }
    // A next migration that began before all knew of this one could get an epoch that loses to it.
    const Command info{"CLUSTER", "INFO"};
    const std::int64_t epoch = target.admin().statistic(info, "cluster_my_epoch:");
    for (RedisServer* master : masters()) {
        await("the new epoch to spread",
              [&] { return master->admin().statistic(info, "cluster_current_epoch:") >= epoch; });
    }
}

void ClusterDeployment::takeOverFromMasterOf(const std::string& key) {
    replicaOf(key).admin().run({"CLUSTER", "FAILOVER", "TAKEOVER"});
    awaitPromotion(key);
}

void ClusterDeployment::killMasterAndAwaitElection(const std::string& key) {
    const auto setNodeTimeout = [&](const std::string& milliseconds) {
        for (RedisServer* node : nodes()) node->configure("cluster-node-timeout", milliseconds);
    };
    masterOf(key).kill();
    setNodeTimeout("1000");
    awaitPromotion(key);
    setNodeTimeout("15000");
}

void ClusterDeployment::awaitPromotion(const std::string& key) {
    Shard& shard = shards_.at(shardOf(key));
    await("a replica's promotion", [&] { return shard.replica->admin().run({"ROLE"}).at(0) == "master"; });
    std::swap(shard.master, shard.replica);
}

}  // namespace kvlease::test
