#pragma once

#include "coordination/shared_queue.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace kvlease::detail {

/// For a semaphore. Permits that are given back go straight to the next waiter, in one round trip instead of two.
class PermitQueue final : public SharedQueue {
public:
    using SharedQueue::SharedQueue;

    /// For permits that are no hold. Passing them on leaves the count as it is, so the server is only asked whether it
    /// is below zero. Returns false if they must be released. Otherwise `release` is finished later, or else
    /// `otherwise` is called.
    [[nodiscard]] bool offer(std::shared_ptr<Operation> release, std::function<void()> otherwise);

    /// A release has been answered.
    void onPermitsFreed(std::int64_t clientsWoken);

private:
    class Pass;

    [[nodiscard]] TimePoint nextAttemptDue() const override;
    void depart(Departure departure) override;
    void onReleased(ReleaseCall& call, std::int64_t clientsWoken) override;
    void onClaimSpent(const Claim& claim, bool delivered) override;
    [[nodiscard]] bool tend() override { return passCount_ > 0; }

    /// Whether some waiter has no request in flight that may bring it permits.
    [[nodiscard]] bool hasHeir() const noexcept { return waiterCount > attemptCount + handOverCount + passCount_; }
    /// Whether permits that are given back go to a waiter. If not, and others before them did, the waiters stand back.
    [[nodiscard]] bool decideToPass(TimePoint localRunSince);
    void noteLocalRun(TimePoint since);

    std::size_t passCount_ = 0;
    bool hasPassed_ = false;
    /// When the release that ended a local run was sent, until it is answered.
    TimePoint runEndedAt_ = never;
    TimePoint holdBackUntil_ = longAgo;
    /// Stands in for `Hold::localRunSince`: one for each grant that is out and that others waited behind, oldest first.
    std::vector<TimePoint> localRuns_;
};

}  // namespace kvlease::detail
