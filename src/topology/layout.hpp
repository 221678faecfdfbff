#pragma once

#include "core/server_url.hpp"

#include <kvlease/servers_config.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace kvlease::detail {

struct SlotRange {
    std::uint16_t first = 0;
    std::uint16_t last = 0;

    auto operator<=>(const SlotRange&) const = default;
};

struct Shard {
    Address master;
    /// A cluster node's id, which tells a replacement at the same address from the original.
    std::string masterId;
    std::vector<Address> replicas;
    /// Outside a cluster there is one shard, and every key is in slot 0.
    std::vector<SlotRange> slots{SlotRange{}};

    bool operator==(const Shard&) const = default;
};

/// Which servers there are, as one answer of a `Discovery` has it.
struct Layout {
    std::vector<Shard> shards;
    bool usesShardedChannels = false;

    bool operator==(const Layout&) const = default;
};

/// The address to dial for one that a server has announced.
[[nodiscard]] Address applyNat(const NatMapper& mapper, Address announced);

}  // namespace kvlease::detail
