#include "topology/cluster_replies.hpp"

#include "core/text.hpp"
#include "protocol/hash_slot.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <utility>

namespace kvlease::detail {

namespace {

Failure malformed(std::string_view what) { return {errc::protocolError, "malformed " + std::string{what}}; }

Failure readEndpoint(std::string_view host, std::int64_t port, const Address& asked, const NatMapper& nat,
                     Address& address) {
    if (host == "?") {
        return {errc::invalidConfig,
                "a cluster node announces no host name, though cluster-preferred-endpoint-type is hostname; "
                "set its cluster-announce-hostname"};
    }
    if (!host.empty() && !isHost(host)) return malformed("host of a cluster node");
    if (port == 0 || !std::in_range<std::uint16_t>(port)) return malformed("port of a cluster node");
    address =
        applyNat(nat, {host.empty() ? asked.host : std::string{host}, static_cast<std::uint16_t>(port), asked.tls});
    return {};
}

/// `node` is host, port, id.
Failure readNode(const Reply& node, const Address& asked, const NatMapper& nat, Address& address) {
    if (node.elements.size() < 2) return malformed("node in CLUSTER SLOTS");
    return readEndpoint(node.elements[0].text, node.elements[1].integer, asked, nat, address);
}

/// Marks the slots from `first` to `last`. False if that is no range, or one of them has an owner already.
bool claimSlots(const Reply& first, const Reply& last, std::bitset<slotCount>& owned) {
    if (first.type != Reply::Type::integer || last.type != Reply::Type::integer) return false;
    if (first.integer < 0 || first.integer > last.integer || std::cmp_greater_equal(last.integer, slotCount))
        return false;
    for (auto slot = static_cast<std::size_t>(first.integer); std::cmp_less_equal(slot, last.integer); ++slot) {
        if (owned[slot]) return false;
        owned.set(slot);
    }
    return true;
}

}  // namespace

Failure readClusterSlots(const Reply& reply, const Address& asked, const NatMapper& nat, std::vector<Shard>& shards) {
    if (reply.type != Reply::Type::array) return malformed("reply to CLUSTER SLOTS");
    std::map<Address, Shard> byMaster;
    std::bitset<slotCount> owned;
    for (const Reply& range : reply.elements) {
        // First slot, last slot, the master, then its replicas.
        const std::vector<Reply>& parts = range.elements;
        if (parts.size() < 3 || !claimSlots(parts[0], parts[1], owned)) return malformed("range in CLUSTER SLOTS");
        Address master;
        if (Failure failure = readNode(parts[2], asked, nat, master)) return failure;
        const auto [entry, isNew] = byMaster.try_emplace(master, Shard{.master = master, .slots = {}});
        Shard& shard = entry->second;
        shard.slots.push_back(
            {static_cast<std::uint16_t>(parts[0].integer), static_cast<std::uint16_t>(parts[1].integer)});
        if (!isNew) continue;
        if (parts[2].elements.size() > 2) shard.masterId = parts[2].elements[2].text;
        for (std::size_t index = 3; index < parts.size(); ++index) {
            // A replica that cannot be dialled costs only its share of the reads.
            if (Address replica; !readNode(parts[index], asked, nat, replica)) shard.replicas.push_back(replica);
        }
    }
    for (auto& [master, shard] : byMaster) {
        std::ranges::sort(shard.slots);
        std::ranges::sort(shard.replicas);
        shards.push_back(std::move(shard));
    }
    return {};
}

std::optional<Redirect> readRedirect(std::string_view error, const Address& asked, const NatMapper& nat) {
    const auto [kind, rest] = splitOnce(error, " ");
    if (kind != "MOVED" && kind != "ASK") return std::nullopt;

    const auto [slotText, endpoint] = splitOnce(rest, " ");
    const std::size_t colon = endpoint.rfind(':');
    Redirect redirect{.isTemporary = kind == "ASK", .slot = parseNumber<std::uint16_t>(slotText).value_or(slotCount)};
    if (redirect.slot >= slotCount || colon == std::string_view::npos) {
        redirect.failure = malformed("redirect: " + std::string{error});
    } else {
        const std::int64_t port = parseNumber<std::int64_t>(endpoint.substr(colon + 1)).value_or(0);
        redirect.failure = readEndpoint(endpoint.substr(0, colon), port, asked, nat, redirect.target);
    }
    return redirect;
}

}  // namespace kvlease::detail
