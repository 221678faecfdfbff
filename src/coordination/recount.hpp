#pragma once

#include "coordination/hold.hpp"
#include "runtime/operation.hpp"

#include <cstdint>
#include <memory>

namespace kvlease::detail {

/// Stores the hold's count (0 leaves it), and makes its lease last at least `leastLease` from now.
/// It fails with `errc::lost` if the hold has ended. A release is never refused by a full queue.
[[nodiscard]] std::shared_ptr<Operation> makeRecount(std::shared_ptr<Hold> hold, std::int64_t count, Span leastLease,
                                                     bool isRelease = false);

}  // namespace kvlease::detail
