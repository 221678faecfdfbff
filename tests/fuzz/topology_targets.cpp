// What cluster nodes and sentinels say about each other.

#include "core/text.hpp"
#include "protocol/hash_slot.hpp"
#include "targets.hpp"
#include "topology/cluster_replies.hpp"
#include "topology/sentinel_replies.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail::fuzz {

namespace {

const Address askedNode{"seed", 7000, true};
const NatMapper natMapper{.hostsPortMap = {{"a:1", "exact:9"}}, .hostsMap = {{"a", "any"}}};

void checkAnnounced(const Address& address, bool tls) {
    promise(!address.isUnixSocket(), "no server can send the client to a local socket");
    promise(address.tls == tls, "no server can turn TLS off");
    const Address again = parseServerUrl(address.toUrl()).address;
    promise(again == address, "an announced address is one that a user could have written");
}

void checkShards(const std::vector<Shard>& shards) {
    std::vector<SlotRange> ranges;
    for (const Shard& shard : shards) {
        checkAnnounced(shard.master, askedNode.tls);
        for (const Address& replica : shard.replicas) checkAnnounced(replica, askedNode.tls);
        promise(std::ranges::count(shards, shard.master, &Shard::master) == 1, "a master has one shard");
        promise(std::ranges::is_sorted(shard.slots) && std::ranges::is_sorted(shard.replicas), "the order is fixed");
        ranges.insert(ranges.end(), shard.slots.begin(), shard.slots.end());
    }
    std::ranges::sort(ranges);
    int firstFree = 0;
    for (const SlotRange& range : ranges) {
        promise(range.first <= range.last && range.last < slotCount, "a range holds only slots that exist");
        promise(std::cmp_greater_equal(range.first, firstFree), "a slot has one owner");
        firstFree = range.last + 1;
    }
}

}  // namespace

void clusterSlots(std::string_view input) {
    for (const Reply& reply : repliesIn(input)) {
        std::vector<Shard> shards;
        const Failure failure = readClusterSlots(reply, askedNode, natMapper, shards);
        promise(!failure || shards.empty(), "nothing is taken from a map that is refused");
        checkShards(shards);
    }
}

void redirect(std::string_view input) {
    const auto found = readRedirect(input, askedNode, natMapper);
    const std::string_view kind = splitOnce(input, " ").first;
    promise(found.has_value() == (kind == "MOVED" || kind == "ASK"), "only MOVED and ASK are redirects");
    if (!found || found->failure) return;
    promise(found->slot < slotCount, "a redirect names a slot that exists");
    promise(found->isTemporary == (kind == "ASK"), "only ASK is temporary");
    checkAnnounced(found->target, askedNode.tls);
}

void sentinelReplies(std::string_view input) {
    for (const Reply& reply : repliesIn(input)) {
        if (const auto master = readMasterAddress(reply)) checkAnnounced(*master, false);
        promise(readConfigEpoch(reply) == 0 || contains(input, "config-epoch"), "an epoch is not made up");
        const std::vector<Address> instances = readHealthyInstances(reply);
        promise(instances.size() <= reply.elements.size() && std::ranges::is_sorted(instances),
                "instances are listed once each, in a fixed order");
        for (const Address& instance : instances) checkAnnounced(instance, false);
    }
}

}  // namespace kvlease::detail::fuzz
