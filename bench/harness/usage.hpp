#pragma once

#include "harness/options.hpp"

namespace kvlease::bench {

/// User and system time of all this process's threads.
[[nodiscard]] Seconds processCpu();

/// Sleeps for `period`, and returns what the other threads used meanwhile, in percent of one core.
[[nodiscard]] double cpuPercentOver(Seconds period);

[[nodiscard]] double residentBytes();
[[nodiscard]] double peakResidentBytes();

/// Returns free heap to the system and forgets the peak, so that earlier benchmarks hide no growth.
void resetMemoryBaseline();

}  // namespace kvlease::bench
