#include "support/deployment.hpp"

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

std::vector<std::string> topologies() { return {"single"}; }

std::unique_ptr<Deployment> deploy(const std::string& topology) {
    if (topology == "single") return std::make_unique<SingleServer>();
    throw std::invalid_argument{"unknown topology " + topology};
}

}  // namespace kvlease::test
