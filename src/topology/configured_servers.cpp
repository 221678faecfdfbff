#include "topology/configured_servers.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

std::vector<Address> listedAddresses(const Config& config) {
    std::vector<std::string> urls;
    if (const auto* single = std::get_if<SingleServerConfig>(&config.servers)) {
        urls = {single->address};
    } else if (const auto* fixed = std::get_if<MasterSlaveServersConfig>(&config.servers)) {
        urls = fixed->slaveAddresses;
        urls.insert(urls.begin(), fixed->masterAddress);
    } else if (const auto* sentinel = std::get_if<SentinelServersConfig>(&config.servers)) {
        urls = sentinel->sentinelAddresses;
    } else {
        urls = std::get<ClusterServersConfig>(config.servers).nodeAddresses;
    }
    std::vector<Address> addresses;
    addresses.reserve(urls.size());
    for (const std::string& url : urls) addresses.push_back(parseServerUrl(url).address);
    return addresses;
}

NodeSpec dataNodeSpec(const Config& config, Address address) {
    return {.address = std::move(address),
            .login = {config.username, config.password, config.database, config.clientName}};
}

bool usesTls(const Config& config) {
    const auto* sentinel = std::get_if<SentinelServersConfig>(&config.servers);
    return std::ranges::any_of(listedAddresses(config), &Address::tls) ||
           (sentinel != nullptr && sentinel->dataNodesUseTls.value_or(false));
}

}  // namespace kvlease::detail
