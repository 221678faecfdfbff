#pragma once

#include "core/clock.hpp"

namespace kvlease::detail::test {

/// For joining other threads. It is reached only if one is stuck.
inline TimePoint generousDeadline() { return BootClock::now() + std::chrono::seconds{30}; }

}  // namespace kvlease::detail::test
