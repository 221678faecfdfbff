#pragma once

#include "harness/cycle.hpp"
#include "harness/tally.hpp"

namespace kvlease::bench {

/// The least that one caller's cycle can cost. The library runs the cycle for a while through a relay that records it;
/// what is measured is a loop that sends those bytes again over blocking sockets, and waits for the replies.
[[nodiscard]] Tally measureFloor(const Run& run, const Recipe& recipe, const ExclusiveWork& work);

}  // namespace kvlease::bench
