#pragma once

// Reads what cluster nodes say about each other. `asked` is the node that said it: an empty host means its host, and
// all nodes use TLS if it does.

#include "topology/layout.hpp"

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/reply.hpp>

#include <optional>
#include <string_view>

namespace kvlease::detail {

/// From `CLUSTER SLOTS`. Fills `shards` in a fixed order, so that equal layouts compare equal.
[[nodiscard]] Failure readClusterSlots(const Reply& reply, const Address& asked, const NatMapper& nat,
                                       std::vector<Shard>& shards);

struct Redirect {
    /// ASK: for this one request only. Otherwise MOVED.
    bool isTemporary = false;
    std::uint16_t slot = 0;
    Address target;
    /// Set if the redirect cannot be followed.
    Failure failure;
};

/// Empty if `error` is no redirect.
[[nodiscard]] std::optional<Redirect> readRedirect(std::string_view error, const Address& asked, const NatMapper& nat);

}  // namespace kvlease::detail
