#include "topology/cluster_discovery.hpp"
#include "topology/configured_servers.hpp"
#include "topology/discovery.hpp"
#include "topology/sentinel_discovery.hpp"

namespace kvlease::detail {

namespace {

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

}  // namespace kvlease::detail
