#pragma once

#include "support/redis_connection.hpp"
#include "support/redis_server.hpp"

#include <kvlease/config.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kvlease::test {

/// Running servers in some topology. It is all that the contract tests know about them.
class Deployment {
public:
    Deployment() = default;
    Deployment(const Deployment&) = delete;
    Deployment(Deployment&&) = delete;
    Deployment& operator=(const Deployment&) = delete;
    Deployment& operator=(Deployment&&) = delete;
    virtual ~Deployment() = default;

    /// Default settings for a client of these servers.
    [[nodiscard]] virtual Config config() const = 0;
    /// The same for Java Redisson.
    [[nodiscard]] virtual std::string redissonYaml() const = 0;

    [[nodiscard]] virtual RedisServer& masterOf(const std::string& key) = 0;
    [[nodiscard]] virtual std::vector<RedisServer*> masters() = 0;
    /// Whether clients with default settings wake each other through sharded pub/sub.
    [[nodiscard]] virtual bool hasShardedChannels() const { return false; }

    /// Ends a section for Java, which would otherwise read from replicas and open 24 connections to each server.
    static constexpr std::string_view redissonReplicaSettings =
        "  readMode: MASTER\n  masterConnectionMinimumIdleSize: 1\n  slaveConnectionMinimumIdleSize: 1\n";

protected:
    [[nodiscard]] static std::string yamlList(const std::vector<std::string>& items);
};

/// The topologies that every contract test runs on.
[[nodiscard]] std::vector<std::string> topologies();
[[nodiscard]] std::unique_ptr<Deployment> deploy(const std::string& topology);

}  // namespace kvlease::test
