#pragma once

#include "harness/exclusive_work.hpp"
#include "harness/run.hpp"

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace kvlease {
class Client;
}

namespace kvlease::bench {

class AsyncCaller;

/// One call to the library, in both of its forms. Each throws on a failure or a wrong answer.
struct Step {
    std::function<void()> block;
    /// Calls `AsyncCaller::proceed` from the event loop when it is done. Empty if the step can only block.
    std::function<void(AsyncCaller&)> start = {};
};

/// What one caller repeats.
using Cycle = std::vector<Step>;

inline void perform(const Cycle& cycle) {
    for (const Step& step : cycle) step.block();
}

struct Caller {
    [[nodiscard]] std::string name() const { return run.nameFor(index); }
    [[nodiscard]] std::string value() const {
        std::string text(run.shape.valueBytes, 'v');
        return text;
    }

    /// For while it holds something that admits one. It does nothing unless the callers share that.
    void workAlone() const {
        if (run.shape.shared) work(run.shape);
    }

    const Client& client;
    const Run& run;
    const ExclusiveWork& work;
    std::size_t index = 0;
};

/// Sets up what a caller needs, before the measurement and one caller after the other.
using Recipe = std::function<Cycle(const Caller&)>;

/// Visits the numbers below the run's `elements` in a scattered order, from a place of the caller's own.
class Scatter {
public:
    explicit Scatter(const Caller& caller)
        : count_{caller.run.shape.elements}, position_{caller.index * count_ / caller.run.shape.callers} {}

    std::size_t next() noexcept { return position_ = (position_ + primeStride) % count_; }

private:
    static constexpr std::size_t primeStride = 618'041;

    std::size_t count_;
    std::size_t position_;
};

}  // namespace kvlease::bench
