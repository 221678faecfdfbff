#pragma once

#include "core/clock.hpp"

namespace kvlease::detail {

/// `first`, doubled `doublings` times, but no more than `longest`.
[[nodiscard]] Span doubled(Span first, int doublings, Span longest) noexcept;

/// Between half of `pause` and all of it, so that clients that failed together do not return together.
[[nodiscard]] Span jittered(Span pause);

}  // namespace kvlease::detail
