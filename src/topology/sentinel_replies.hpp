#pragma once

// Reads what sentinels say. Addresses are as announced; entries that make no sense are left out.

#include "core/server_url.hpp"

#include <kvlease/detail/reply.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace kvlease::detail {

/// From `SENTINEL GET-MASTER-ADDR-BY-NAME`, which names a promoted replica sooner than `SENTINEL MASTER` does.
[[nodiscard]] std::optional<Address> readMasterAddress(const Reply& reply);

/// From `SENTINEL MASTER`. It grows with every failover, so the sentinel with the highest knows best.
[[nodiscard]] std::int64_t readConfigEpoch(const Reply& reply);

/// From `SENTINEL REPLICAS` or `SENTINEL SENTINELS`: those that are up and, if replicas, linked to their master.
[[nodiscard]] std::vector<Address> readHealthyInstances(const Reply& reply);

}  // namespace kvlease::detail
