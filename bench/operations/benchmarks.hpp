#pragma once

// An operation that Redisson also has is in java/ under the same name. compare/ has the rows that use them.

#include "harness/suite.hpp"

namespace kvlease::bench {

void addLocks(Suite& suite);
void addLockStyles(Suite& suite);
void addSynchronizers(Suite& suite);
void addCollections(Suite& suite);
void addMessaging(Suite& suite);
void addSizes(Suite& suite);
void addFootprint(Suite& suite);
void addWaiters(Suite& suite);

}  // namespace kvlease::bench
