#include "topology/discovery.hpp"

#include "topology/cluster_discovery.hpp"
#include "topology/sentinel_discovery.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// The addresses that the configuration lists, a fixed master's first.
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

/// A single server, or a master with its replicas: the layout is what the configuration says.
class FixedDiscovery final : public Discovery {
public:
    FixedDiscovery(Listener& listener, const std::vector<Address>& addresses) {
        listener.onLayout(
            {.shards = {{.master = addresses.front(), .replicas = {addresses.begin() + 1, addresses.end()}}}});
    }

    void refreshSoon() override {}
};

}  // namespace

std::unique_ptr<Discovery> Discovery::create(const NetContext& context, Listener& listener) {
    const std::vector<Address> listed = listedAddresses(context.config);
    if (const auto* sentinel = std::get_if<SentinelServersConfig>(&context.config.servers)) {
        return std::make_unique<SentinelDiscovery>(context, listener, *sentinel, listed);
    }
    if (const auto* cluster = std::get_if<ClusterServersConfig>(&context.config.servers)) {
        return std::make_unique<ClusterDiscovery>(context, listener, *cluster, listed);
    }
    return std::make_unique<FixedDiscovery>(listener, listed);
}

PollingDiscovery::PollingDiscovery(const NetContext& context, Listener& listener, Span scanInterval)
    : context_{context}, listener_{listener}, scanInterval_{scanInterval} {
    refreshSoon();
}

void PollingDiscovery::refreshSoon() { context_.monitor.scheduleBy(timer_, polledAt_ + leastInterval); }

void PollingDiscovery::onTimer() {
    polledAt_ = context_.monitor.now();
    const Span interval = listener_.isInTrouble() ? std::min(troubleInterval, scanInterval_) : scanInterval_;
    context_.monitor.schedule(timer_, polledAt_ + interval);
    poll();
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
