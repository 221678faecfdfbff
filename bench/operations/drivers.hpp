#pragma once

#include "harness/cycle.hpp"
#include "harness/processes.hpp"

namespace kvlease::bench {

/// Repeats the recipe's cycles in the way that the run asks for: on threads, on an event loop, or as the floor.
[[nodiscard]] Operation repeating(Recipe recipe);

}  // namespace kvlease::bench
