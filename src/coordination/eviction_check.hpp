#pragma once

#include "runtime/runtime.hpp"

namespace kvlease::detail {

[[nodiscard]] Request evictionPolicyRequest();
/// Warns if the answer to that request shows that the server may evict locks.
void warnAboutEvictionPolicy(const Log& log, const Reply& reply);

/// Does both in the background, and says nothing if the policy cannot be read. During a turn.
void checkEvictionPolicy(Runtime& runtime);

}  // namespace kvlease::detail
