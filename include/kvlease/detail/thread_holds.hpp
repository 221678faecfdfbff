#pragma once

// Thread ownership: each thread keeps a counted hold for every lock that it has taken.

#include <kvlease/detail/tasks.hpp>

#include <cstddef>
#include <memory>
#include <stop_token>
#include <system_error>

namespace kvlease::detail {

/// Acquires or re-enters. Answers false only if the task has a wait, which ran out or was stopped.
bool lockForThisThread(AcquireTask task, const std::stop_token& stop);
std::error_code unlockForThisThread(const SharedTarget& target) noexcept;

/// Null if this thread has not taken the lock. The hold may be lost.
[[nodiscard]] std::shared_ptr<Hold> holdOfThisThread(const SharedTarget& target);
/// Zero after a loss.
[[nodiscard]] std::size_t holdCountOfThisThread(const SharedTarget& target) noexcept;

}  // namespace kvlease::detail
