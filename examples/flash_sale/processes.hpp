#pragma once

#include <functional>

namespace flash_sale {

/// Runs `job` in `count` child processes at once, waits for them all, and answers how many died of SIGKILL.
/// Throws if one fails in any other way, or takes more than 30 seconds. The caller must have no other thread.
[[nodiscard]] int runInProcesses(int count, const std::function<void()>& job);

}  // namespace flash_sale
