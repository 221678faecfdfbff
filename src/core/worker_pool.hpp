#pragma once

#include "core/clock.hpp"
#include "core/pinned.hpp"

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <string_view>

namespace kvlease::detail {

/// Threads for work that may block for ever: user code and name lookups. A further thread joins in when work is waiting
/// behind slow tasks, and none is ever joined, so a stuck task holds the others up for a moment only. Thread-safe.
class WorkerPool : Pinned {
public:
    static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

    /// Told what a task threw. It must stay callable after the pool is gone.
    using ErrorHandler = std::function<void(std::string_view)>;

    explicit WorkerPool(std::size_t maxThreads, ErrorHandler onError = {});
    /// Tasks already posted still run.
    ~WorkerPool();

    void post(std::function<void()> task);
    [[nodiscard]] std::size_t backlog() const;

    /// From now on idle threads end at once. Waits until they all have, apart from the calling one, or `deadline`.
    /// Tasks posted later still run.
    void drain(TimePoint deadline);

private:
    class State;
    std::shared_ptr<State> state_;
};

}  // namespace kvlease::detail
