#pragma once

#include "coordination/shared_queue.hpp"

#include <cstddef>

namespace kvlease::detail {

/// For a blocking queue. While the list is empty, one command watches it on a connection of its own. That command
/// moves the first item onto itself, so nothing is lost if its reply never comes.
class PopQueue final : public SharedQueue {
public:
    /// Each takes a connection. Further lists are polled.
    static constexpr std::size_t mostWatches = 64;
    /// The server answers a watch at least this often, which shows that the connection is alive.
    static constexpr Span longestWatch = std::chrono::seconds{1};

    using SharedQueue::SharedQueue;

private:
    class Watch;

    void readAnswer(AcquireCall& call, Reply reply) override;
    [[nodiscard]] bool tend() override;

    [[nodiscard]] bool canWatch() const noexcept;
    void endWatch() noexcept;

    Watch* watch_ = nullptr;
    /// Pops that found an item since the list was last seen empty. The more there were, the more are tried at once.
    std::int64_t streak_ = 0;
    bool seenEmpty_ = false;
    /// After the server has refused one, by its ACL or because it is full.
    TimePoint noWatchUntil_ = longAgo;
};

}  // namespace kvlease::detail
