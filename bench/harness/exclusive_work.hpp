#pragma once

#include "harness/options.hpp"
#include "harness/shared_memory.hpp"

#include <atomic>
#include <chrono>
#include <memory>
#include <stdexcept>

namespace kvlease::bench {

/// The work inside a hot lock. It notices any overlap among threads, and among processes forked after it was made.
class ExclusiveWork {
public:
    /// Spins for the shape's work time. Throws if someone else was inside.
    void operator()(const Shape& shape) const {
        const bool overlapped = inside_->fetch_add(1) != 0;
        const auto done = Clock::now() + std::chrono::microseconds{shape.workMicroseconds};
        while (Clock::now() < done) {
        }
        inside_->fetch_sub(1);
        if (overlapped) throw std::runtime_error{"two callers held the lock at once"};
    }

private:
    std::shared_ptr<std::atomic<int>> inside_ = makeSharedAcrossFork<std::atomic<int>>();
};

}  // namespace kvlease::bench
