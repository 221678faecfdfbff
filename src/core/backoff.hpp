#pragma once

#include "core/clock.hpp"

#include <kvlease/config.hpp>

namespace kvlease::detail {

/// `first`, doubled `doublings` times, but no more than `longest`.
[[nodiscard]] Span doubled(Span first, int doublings, Span longest) noexcept;

/// No pause that a renewal has to sit through is longer, so that it gets several attempts within its lease.
[[nodiscard]] inline Span longestPause(const Config& config) noexcept { return Span{config.lockWatchdogTimeout} / 10; }

/// The pauses of one series of failures. Jitter keeps clients that failed together from returning together.
class Backoff {
public:
    [[nodiscard]] Span next(const Delay& delay);

private:
    int pauses_ = 0;
    Span last_{};
};

}  // namespace kvlease::detail
