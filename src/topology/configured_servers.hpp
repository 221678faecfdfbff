#pragma once

// What a configuration says about its servers, whichever kind of deployment it is for.

#include "net/net_context.hpp"

#include <vector>

namespace kvlease::detail {

/// A fixed master's comes first.
[[nodiscard]] std::vector<Address> listedAddresses(const Config& config);

/// How to log in to a master or replica at `address`.
[[nodiscard]] NodeSpec dataNodeSpec(const Config& config, Address address);

/// Whether any connection will use TLS.
[[nodiscard]] bool usesTls(const Config& config);

}  // namespace kvlease::detail
