#include "topology/cluster_discovery.hpp"

#include "protocol/hash_slot.hpp"
#include "protocol/info_reply.hpp"
#include "protocol/server_error.hpp"
#include "topology/cluster_replies.hpp"
#include "topology/configured_servers.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace kvlease::detail {

namespace {

int unservedSlots(const Layout& layout) {
    int count = slotCount;
    for (const Shard& shard : layout.shards) {
        for (const SlotRange& range : shard.slots) count -= range.last - range.first + 1;
    }
    return count;
}

}  // namespace

ClusterDiscovery::ClusterDiscovery(const NetContext& context, Listener& listener, const ClusterServersConfig& config,
                                   std::vector<Address> listed)
    : PollingDiscovery{context, listener, config.scanInterval},
      config_{config},
      listed_{std::move(listed)},
      candidates_{listed_} {}

void ClusterDiscovery::poll() { askNext(lastQuestion_ > 0 && listener().isInTrouble()); }

void ClusterDiscovery::askNext(bool moveOn) {
    for (std::size_t tries = 0; tries < candidates_.size(); ++tries) {
        if (moveOn || tries > 0) cursor_ = (cursor_ + 1) % candidates_.size();
        const Address address = candidates_[cursor_];
        std::unique_ptr<Probe>& probe = probes_[address];
        if (!probe) probe = std::make_unique<Probe>(context(), dataNodeSpec(context().config, address));
        if (probe->isBusy()) continue;

        std::vector commands{Words{}.add("CLUSTER").add("SLOTS"), Words{}.add("CLUSTER").add("INFO")};
        if (!usesShardedChannels_) commands.push_back(Words{}.add("PUBSUB").add("SHARDNUMSUB"));
        probe->ask(commands, [this, address, question = ++lastQuestion_](const Failure& failure,
                                                                         const std::vector<Reply>& replies) {
            onAnswer(address, question, failure, replies);
        });
        return;
    }
}

void ClusterDiscovery::onAnswer(const Address& asked, std::uint64_t question, Failure failure,
                                const std::vector<Reply>& replies) {
    if (question < adoptedQuestion_) return;
    Layout layout;
    if (!failure) failure = readLayout(asked, replies, layout);
    if (!failure) {
        adoptedQuestion_ = question;
        failuresInARow_ = 0;
        learnNodes(layout, asked);
        listener().onLayout(layout);
        return;
    }

    // A node that answered says more than one that did not.
    if (failuresInARow_ == 0 || mostTellingFailure_.code == errc::notSent) mostTellingFailure_ = std::move(failure);
    if (++failuresInARow_ < candidates_.size()) {
        askNext(true);
        return;
    }
    failuresInARow_ = 0;
    listener().onDiscoveryFailed(
        {mostTellingFailure_.code, "cannot read the cluster's slots: " + mostTellingFailure_.cause});
}

Failure ClusterDiscovery::readLayout(const Address& asked, const std::vector<Reply>& replies, Layout& layout) {
    if (replies[0].type == Reply::Type::error)
        return blameConfig(classifyServerError(replies[0].text), asked.toString());
    if (Failure failure = readClusterSlots(replies[0], asked, config_.natMapper, layout.shards)) return failure;

    if (usesShardedChannels_) {
        // A node that is cut off from the rest still shows the masters that it last knew.
        if (infoField(replies[1].text, "cluster_state") == "fail") return {errc::unavailable, "the cluster is down"};
    } else if (const int unserved = unservedSlots(layout); unserved > 0 && config_.checkSlotsCoverage) {
        return {errc::unavailable, fmt::format("{} slots have no master (see checkSlotsCoverage)", unserved)};
    }
    if (layout.shards.empty()) return {errc::unavailable, asked.toString() + " knows no master"};

    if (!usesShardedChannels_) {
        const ShardedSubscriptionMode mode = config_.shardedSubscriptionMode;
        usesShardedChannels_ = mode == ShardedSubscriptionMode::on ||
                               (mode == ShardedSubscriptionMode::automatic && replies[2].type != Reply::Type::error);
    }
    layout.usesShardedChannels = *usesShardedChannels_;
    return {};
}

void ClusterDiscovery::learnNodes(const Layout& layout, const Address& asked) {
    std::set<Address> nodes{listed_.begin(), listed_.end()};
    for (const Shard& shard : layout.shards) {
        nodes.insert(shard.master);
        nodes.insert(shard.replicas.begin(), shard.replicas.end());
    }
    candidates_.assign(nodes.begin(), nodes.end());
    cursor_ =
        static_cast<std::size_t>(std::ranges::find(candidates_, asked) - candidates_.begin()) % candidates_.size();
    std::erase_if(probes_, [&](const auto& entry) { return !nodes.contains(entry.first); });
}

}  // namespace kvlease::detail
