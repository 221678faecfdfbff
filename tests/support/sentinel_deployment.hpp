#pragma once

#include "support/master_slave_deployment.hpp"

#include <deque>

namespace kvlease::test {

/// A master, two replicas and three sentinels. However slow the machine, they fail over only when a test asks for it.
class SentinelDeployment final : public MasterSlaveDeployment {
public:
    static constexpr const char* masterName = "orders";

    SentinelDeployment();

    [[nodiscard]] Config config() const override;
    [[nodiscard]] std::string redissonYaml() const override;

    /// 0 to 2.
    [[nodiscard]] RedisServer& sentinel(std::size_t index) { return sentinels_.at(index); }

    /// These two return once the last sentinel has promoted a replica.
    /// The old master goes on answering as a master, for the several seconds that sentinels take to demote it.
    void failOverByCommand();
    void killMasterAndAwaitElection();

private:
    void awaitPromotion();
    [[nodiscard]] std::vector<std::string> sentinelUrls() const;

    std::deque<RedisServer> sentinels_;
};

}  // namespace kvlease::test
