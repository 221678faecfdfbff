#pragma once

#include "support/deployment.hpp"

#include <array>
#include <cstddef>

namespace kvlease::test {

/// A master and two replicas that are in sync.
class MasterSlaveDeployment : public Deployment {
public:
    MasterSlaveDeployment();

    [[nodiscard]] Config config() const override;
    [[nodiscard]] std::string redissonYaml() const override;
    [[nodiscard]] RedisServer& masterOf(const std::string& /*key*/) override { return master(); }
    [[nodiscard]] std::vector<RedisServer*> masters() override { return {&master()}; }

    [[nodiscard]] RedisServer& master() const { return *byRole_.front(); }
    /// 0 or 1.
    [[nodiscard]] RedisServer& replica(std::size_t index) const { return *byRole_.at(index + 1); }

    /// Makes a replica a master, and tells no other server. The old master takes its index.
    void promote(std::size_t index);

protected:
    void notePromotionOf(std::size_t index) { std::swap(byRole_.front(), byRole_.at(index + 1)); }

private:
    [[nodiscard]] std::vector<std::string> replicaUrls() const;

    std::array<RedisServer, 3> servers_;
    std::array<RedisServer*, 3> byRole_{&servers_.at(0), &servers_.at(1), &servers_.at(2)};
};

}  // namespace kvlease::test
