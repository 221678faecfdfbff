#pragma once

// Guarded writes: any request of a guarded handle runs inside a script that first looks for the hold.

#include <kvlease/detail/target.hpp>
#include <kvlease/detail/tasks.hpp>

#include <memory>

namespace kvlease::detail {

/// `hold` is null for an empty lease.
[[nodiscard]] SharedTarget guardedBy(const Target& target, std::shared_ptr<Hold> hold);

/// Rewrites the request of a task whose target is guarded, or sets its refusal.
void applyGuard(CommandTask& task);

}  // namespace kvlease::detail
