#pragma once

#include "coordination/wait_queue.hpp"

namespace kvlease::detail {

/// For a latch. One look serves all who came before it, and a round that has ended lets its waiters go although the
/// next has begun.
class GateQueue final : public WaitQueue {
public:
    using WaitQueue::WaitQueue;

private:
    [[nodiscard]] TimePoint nextAttemptDue() const override;
    void readAnswer(AcquireCall& call, Reply reply) override;

    void admit(Ticket cover);

    /// The round that the waiters before `lastAnswered` wait for.
    std::int64_t round_ = 0;
};

}  // namespace kvlease::detail
