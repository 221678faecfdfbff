#pragma once

#include "support/deployment.hpp"

#include <array>
#include <cstddef>
#include <deque>
#include <map>

namespace kvlease::test {

/// Three shards, each a master with one replica. However slow the machine, they fail over only when a test asks for it.
class ClusterDeployment final : public Deployment {
public:
    static constexpr std::size_t shardCount = 3;

    ClusterDeployment();

    [[nodiscard]] Config config() const override;
    [[nodiscard]] std::string redissonYaml() const override;
    [[nodiscard]] RedisServer& masterOf(const std::string& key) override { return *shards_.at(shardOf(key)).master; }
    [[nodiscard]] std::vector<RedisServer*> masters() override;
    [[nodiscard]] bool hasShardedChannels() const override { return hasShardedChannels_; }

    [[nodiscard]] RedisServer& replicaOf(const std::string& key) { return *shards_.at(shardOf(key)).replica; }
    /// Those that have not been killed.
    [[nodiscard]] std::vector<RedisServer*> nodes();
    /// Shares no code with the library.
    [[nodiscard]] static int slotOf(std::string_view key);

    /// Begins to move the slot of `key` to the next shard, and returns that shard's master.
    RedisServer& startMigration(const std::string& key);
    /// Does nothing if the key is absent.
    void migrateKey(const std::string& key);
    /// Moves the slot's remaining keys, and then the slot.
    void finishMigration(const std::string& key);

    /// These two return once the replica of the key's shard is a master.
    void takeOverFromMasterOf(const std::string& key);
    void killMasterAndAwaitElection(const std::string& key);

private:
    struct Shard {
        RedisServer* master = nullptr;
        RedisServer* replica = nullptr;
    };

    [[nodiscard]] std::size_t shardOf(const std::string& key) const;
    [[nodiscard]] std::size_t shardAfter(const std::string& key) const { return (shardOf(key) + 1) % shardCount; }
    void awaitPromotion(const std::string& key);

    std::vector<Socket> busPorts_;
    std::deque<RedisServer> nodes_;
    std::array<Shard, shardCount> shards_;
    std::map<int, std::size_t> shardsOfMovedSlots_;
    bool hasShardedChannels_ = false;
};

}  // namespace kvlease::test
