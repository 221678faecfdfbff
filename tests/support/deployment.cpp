#include "support/deployment.hpp"

#include "support/cluster_deployment.hpp"
#include "support/sentinel_deployment.hpp"

#include <fmt/ranges.h>

#include <stdexcept>

namespace kvlease::test {
namespace {

class SingleServer final : public Deployment {
public:
    [[nodiscard]] Config config() const override { return Config::fromUrl(server_.endpoint().url()); }
    [[nodiscard]] std::string redissonYaml() const override {
        return "singleServerConfig:\n  address: \"" + server_.endpoint().url() + "\"\n";
    }
    [[nodiscard]] RedisServer& masterOf(const std::string& /*key*/) override { return server_; }
    [[nodiscard]] std::vector<RedisServer*> masters() override { return {&server_}; }

private:
    RedisServer server_;
};

}  // namespace

std::string Deployment::yamlList(const std::vector<std::string>& items) {
    return fmt::format(R"(["{}"])", fmt::join(items, R"(", ")"));
}

std::vector<std::string> topologies() { return {"single", "masterSlave", "sentinel", "cluster"}; }

std::unique_ptr<Deployment> deploy(const std::string& topology) {
    if (topology == "single") return std::make_unique<SingleServer>();
    if (topology == "masterSlave") return std::make_unique<MasterSlaveDeployment>();
    if (topology == "sentinel") return std::make_unique<SentinelDeployment>();
    if (topology == "cluster") return std::make_unique<ClusterDeployment>();
    throw std::invalid_argument{"unknown topology " + topology};
}

}  // namespace kvlease::test
