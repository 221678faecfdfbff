#pragma once

#include "core/clock.hpp"

#include <kvlease/config.hpp>

namespace kvlease::detail {

/// `first`, doubled `doublings` times, but no more than `longest`.
[[nodiscard]] Span doubled(Span first, int doublings, Span longest) noexcept;

/// The pauses of one series of failures. Jitter keeps clients that failed together from returning together.
class Backoff {
public:
    [[nodiscard]] Span next(const Delay& delay);
    [[nodiscard]] int pauses() const noexcept { return pauses_; }

private:
    int pauses_ = 0;
    Span last_{};
};

}  // namespace kvlease::detail
