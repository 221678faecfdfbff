#include "support/master_slave_deployment.hpp"

#include <fmt/format.h>

namespace kvlease::test {

MasterSlaveDeployment::MasterSlaveDeployment() {
    replica(0).replicate(master().endpoint());
    replica(1).replicate(master().endpoint());
    master().awaitReplicas(2);
}

Config MasterSlaveDeployment::config() const {
    Config config;
    config.useMasterSlaveServers().masterAddress = master().endpoint().url();
    config.useMasterSlaveServers().slaveAddresses = replicaUrls();
    return config;
}

std::string MasterSlaveDeployment::redissonYaml() const {
    return fmt::format("masterSlaveServersConfig:\n  masterAddress: \"{}\"\n  slaveAddresses: {}\n{}",
                       master().endpoint().url(), yamlList(replicaUrls()), redissonReplicaSettings);
}

void MasterSlaveDeployment::promote(std::size_t index) {
    replica(index).admin().run({"REPLICAOF", "NO", "ONE"});
    notePromotionOf(index);
}

std::vector<std::string> MasterSlaveDeployment::replicaUrls() const {
    return {replica(0).endpoint().url(), replica(1).endpoint().url()};
}

}  // namespace kvlease::test
