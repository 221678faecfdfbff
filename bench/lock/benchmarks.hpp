#pragma once

#include "harness/suite.hpp"

namespace kvlease::bench {

void addBlockingLocks(Suite& suite);
void addAsynchronousLocks(Suite& suite);
void addFootprint(Suite& suite);

}  // namespace kvlease::bench
