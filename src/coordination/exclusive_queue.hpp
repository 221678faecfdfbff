#pragma once

#include "coordination/wait_queue.hpp"

namespace kvlease::detail {

/// For a lock with one holder. One request at a time contends in Redis, and a release hands over to the next waiter.
class ExclusiveQueue : public WaitQueue {
public:
    /// A local hold younger than this is expected to be handed over, so its waiters do not ask Redis yet.
    static constexpr Span localPatience = std::chrono::milliseconds{20};
    /// How much later than the others a client asks while it sits out. Short, because those it defers to may have left.
    static constexpr Span handicap = std::chrono::microseconds{500};
    /// How long a waiter's trace in Redis outlasts its client, unless `lockWatchdogTimeout` is shorter.
    static constexpr std::chrono::milliseconds longestMarkLease{5000};

    using WaitQueue::WaitQueue;

protected:
    [[nodiscard]] TimePoint nextAttemptDue() const override;
    void readAnswer(AcquireCall& call, Reply reply) override;
    void onJoined(Waiter& waiter) override;

    /// Whether the first waiter may be handed the lock without its being free in between.
    [[nodiscard]] virtual bool mayInherit(const Departure& departure) const;
    [[nodiscard]] std::chrono::milliseconds markLease() const;
    /// Sends `request` as a release of no claim.
    void removeMark(Request request);

private:
    [[nodiscard]] std::int64_t leaveMark() override;
    [[nodiscard]] Span pollInterval() const override;
    void depart(Departure departure) override;
    void onReleased(ReleaseCall& call, std::int64_t clientsWoken) override;

    void onMessage(std::string_view payload) override;
    [[nodiscard]] bool tend() override;

    [[nodiscard]] bool canHandOver(const Departure& departure) const;
    void countRelease() noexcept;

    TimePoint holdBackUntil_ = longAgo;
    /// Counts down to the first message after the echo of our own release: another client has had its turn.
    int messagesInHeadStart_ = 0;
    /// One for each further client that our release woke. Otherwise the server's order of delivery picks the winners.
    std::int64_t turnsToSitOut_ = 0;
    bool mayHaveMarked_ = false;
};

}  // namespace kvlease::detail
