#pragma once

#include "harness/run.hpp"
#include "harness/tally.hpp"

#include <functional>
#include <vector>

namespace kvlease::bench {

using Operation = std::function<Tally(const Run&)>;

/// Runs `operation` at once in each of the run's processes, and throws if any fails.
/// It forks when there are several, so no client may be alive.
[[nodiscard]] std::vector<Tally> inProcesses(const Run& run, const Operation& operation);

}  // namespace kvlease::bench
