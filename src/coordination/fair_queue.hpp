#pragma once

#include "coordination/exclusive_queue.hpp"

#include <memory>
#include <string>
#include <vector>

namespace kvlease::detail {

/// For a fair lock. Only the first waiter makes attempts and listens, but each has a place in the queue in Redis, in
/// the same order as here. One short lease, renewed from here, keeps all of those places.
class FairQueue final : public ExclusiveQueue {
public:
    /// Bounds how long one request keeps the server from its other clients.
    static constexpr std::size_t mostJoinsPerRequest = 100;

    using ExclusiveQueue::ExclusiveQueue;

private:
    class Chore;

    [[nodiscard]] TimePoint nextAttemptDue() const override;
    [[nodiscard]] Claim makeClaim() override;
    [[nodiscard]] bool suits(const Claim& claim, const Waiter& waiter) const override;
    [[nodiscard]] std::int64_t leaveMark() override;
    [[nodiscard]] std::string channel() const override;
    [[nodiscard]] Span pollInterval() const override { return Span{markLease()} / 3; }
    [[nodiscard]] bool mayInherit(const Departure& departure) const override;
    void readAnswer(AcquireCall& call, Reply reply) override;
    void onJoined(Waiter& waiter) override;
    void onLeaving(Waiter& waiter) override;
    void onClaimSpent(const Claim& claim, bool delivered) override;
    [[nodiscard]] bool tend() override;

    void sendJoin();
    void sendRefresh();
    void onRefreshed(std::int64_t places);
    void listAgain();
    [[nodiscard]] bool isJoining(const Waiter& waiter) const noexcept;

    /// The waiters that wait, and that are not known to have a place or to be getting one. In order.
    IntrusiveList<Waiter, Unlisted> unlisted_;
    /// Places to give up, once no request that could make them is in flight.
    std::vector<std::string> vacated_;
    Chore* join_ = nullptr;
    /// The tickets of the first and the last waiter in `join_`.
    Ticket joinFrom_ = 0;
    Ticket joinTo_ = 0;
    Chore* refresh_ = nullptr;
    Timer refreshTimer_{[this] { sendRefresh(); }};
};

}  // namespace kvlease::detail
