#include "support/sentinel_deployment.hpp"

#include "support/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kvlease::test {
namespace {

std::string sentinelId(std::size_t index) { return fmt::format("{:040}", index + 1); }

std::string wordsOf(const Endpoint& endpoint) { return fmt::format("{} {}", endpoint.host, endpoint.port); }

}  // namespace

SentinelDeployment::SentinelDeployment() {
    std::array ports{Socket::reserve(), Socket::reserve(), Socket::reserve()};
    std::vector<ServerSetup> setups(ports.size(), {.isSentinel = true});
    // Each is told of all the others, which saves the seconds that they would take to find them.
    for (std::size_t index = 0; index < ports.size(); ++index) {
        std::string& settings = setups[index].settings;
        settings = fmt::format(
            "sentinel myid {1}\nsentinel monitor {0} {2} 1\n"
            "sentinel known-replica {0} {3}\nsentinel known-replica {0} {4}\n",
            masterName, sentinelId(index), wordsOf(master().endpoint()), wordsOf(replica(0).endpoint()),
            wordsOf(replica(1).endpoint()));
        for (std::size_t other = 0; other < ports.size(); ++other) {
            if (other == index) continue;
            settings += fmt::format("sentinel known-sentinel {} {} {}\n", masterName,
                                    wordsOf(ports.at(other).endpoint()), sentinelId(other));
        }
    }
    for (std::size_t index = 0; index < ports.size(); ++index) {
        sentinels_.emplace_back(std::move(ports.at(index)), setups[index]);
    }
    for (RedisServer& sentinel : sentinels_) {
        await("a sentinel to reach both replicas", [&] {
            const std::vector<std::string> fields = sentinel.admin().run({"SENTINEL", "REPLICAS", masterName});
            return std::ranges::count(fields, "ok") == 2 &&
                   std::ranges::count(fields, "slave") == 4;  // in flags and in role-reported
        });
        // Redisson refuses to start on a sentinel that reports the others as disconnected.
        await("a sentinel to reach the other two", [&] {
            return std::ranges::count(sentinel.admin().run({"SENTINEL", "SENTINELS", masterName}), "sentinel") == 2;
        });
    }
}

Config SentinelDeployment::config() const {
    Config config;
    config.useSentinelServers().masterName = masterName;
    config.useSentinelServers().sentinelAddresses = sentinelUrls();
    return config;
}

std::string SentinelDeployment::redissonYaml() const {
    return fmt::format("sentinelServersConfig:\n  masterName: {}\n  sentinelAddresses: {}\n{}", masterName,
                       yamlList(sentinelUrls()), redissonReplicaSettings);
}

void SentinelDeployment::failOverByCommand() {
    sentinels_.back().admin().run({"SENTINEL", "FAILOVER", masterName});
    awaitPromotion();
}

void SentinelDeployment::killMasterAndAwaitElection() {
    master().kill();
    // Only one grows impatient, so the vote cannot split.
    sentinels_.back().admin().run({"SENTINEL", "SET", masterName, "down-after-milliseconds", "1000"});
    awaitPromotion();
}

void SentinelDeployment::awaitPromotion() {
    await("the sentinels to promote a replica", [&] {
        const std::string port = sentinels_.back().admin().run({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName})[1];
        if (std::stoi(port) == master().endpoint().port) return false;
        notePromotionOf(std::stoi(port) == replica(0).endpoint().port ? 0 : 1);
        return true;
    });
    master().reconnect();  // a sentinel closes the connections of the server that it promotes
}

std::vector<std::string> SentinelDeployment::sentinelUrls() const {
    std::vector<std::string> urls;
    urls.reserve(sentinels_.size());
    for (const RedisServer& sentinel : sentinels_) urls.push_back(sentinel.endpoint().url());
    return urls;
}

}  // namespace kvlease::test
