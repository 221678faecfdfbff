#pragma once

#include "coordination/wait_queue.hpp"

namespace kvlease::detail {

/// For what many can have at once. It keeps as many attempts in flight as the server last had room for.
class SharedQueue : public WaitQueue {
public:
    static constexpr std::size_t mostAttempts = 256;

    using WaitQueue::WaitQueue;

    [[nodiscard]] bool defersInterruption(Waiter& waiter, const Failure& failure) override;

protected:
    [[nodiscard]] TimePoint nextAttemptDue() const override;
    void setRoom(std::int64_t permits) noexcept;

private:
    void readAnswer(AcquireCall& call, Reply reply) override;
    void onMessage(std::string_view payload) override;

    std::size_t room_ = mostAttempts;
};

}  // namespace kvlease::detail
