#pragma once

#include <kvlease/detail/tasks.hpp>

#include <memory>

namespace kvlease::detail {

/// Takes all of the target's members or none. Its outcome has a hold whose members are theirs, in the same order.
[[nodiscard]] std::shared_ptr<Operation> makeMultiAcquire(AcquireTask task);

}  // namespace kvlease::detail
