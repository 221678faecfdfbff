#include "coordination/permit_queue.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

/// Asks for no permits. That changes nothing, so any failure leaves the release free to go ahead.
class PermitQueue::Pass final : public QueueCall {
public:
    Pass(PermitQueue& owner, TimePoint localRunSince, std::shared_ptr<Operation> release,
         std::function<void()> otherwise)
        : QueueCall{owner, owner.kind().acquire(owner.target(), {.permits = 0}, 0)},
          owner_{owner},
          localRunSince_{localRunSince},
          cover_{owner.engine.queues().nextTicket()},
          release_{std::move(release)},
          otherwise_{std::move(otherwise)} {
        timeout = Span{owner.runtime.config().timeout} / 4;  // a shutdown must leave time for the release
    }

private:
    void onReply(Reply reply) override {
        --owner_.passCount_;
        const bool isWanted = owner_.waiterCount > owner_.attemptCount && owner_.waiters.front().ticket < cover_;
        if (reply.integer <= granted && isWanted) {
            release_->finish({});
            owner_.noteLocalRun(localRunSince_);
            owner_.finish(owner_.waiters.front(), admitted());
            owner_.answerBusy(owner_.lastAnswered);
        }
        end();
    }

    bool keepTrying(const Failure& /*failure*/) override { return false; }

    void onFailure(const Failure& failure) override {
        --owner_.passCount_;
        if (failure.code == errc::closed) release_->finish({failure});
        end();
    }

    [[nodiscard]] bool delegatesReading() const noexcept override { return true; }
    bool delegateReading(const Caller::Errand& errand) override { return owner_.offerToFirstWaiter(errand); }

    void end() {
        if (!release_->isFinished()) otherwise_();
        owner_.advance();
    }

    PermitQueue& owner_;
    const TimePoint localRunSince_;
    /// The answer holds only for a waiter that was there when it was asked for.
    const Ticket cover_;
    const std::shared_ptr<Operation> release_;
    const std::function<void()> otherwise_;
};

bool PermitQueue::offer(std::shared_ptr<Operation> release, std::function<void()> otherwise) {
    const TimePoint since = localRuns_.empty() ? longAgo : localRuns_.front();
    if (!localRuns_.empty()) localRuns_.erase(localRuns_.begin());
    if (!decideToPass(since)) return false;
    ++passCount_;
    runtime.router().send(std::make_shared<Pass>(*this, since, std::move(release), std::move(otherwise)));
    return true;
}

void PermitQueue::depart(Departure departure) {
    std::optional<Claim> successor;
    if (decideToPass(departure.localRunSince)) successor = makeClaim();
    sendRelease(std::move(departure), std::move(successor));
}

bool PermitQueue::decideToPass(TimePoint localRunSince) {
    const bool passes = hasHeir() && mayStayLocal(localRunSince);
    if (std::exchange(hasPassed_, passes) && !passes) {
        runEndedAt_ = now();
        holdBackUntil_ = now() + longestRoundTrip;  // its own message can come before its reply
    } else if (now() >= holdBackUntil_) {
        runEndedAt_ = never;  // that release may have failed
    }
    return passes;
}

void PermitQueue::onPermitsFreed(std::int64_t clientsWoken) {
    if (runEndedAt_ != never) holdBackUntil_ = headStartEnd(std::exchange(runEndedAt_, never), clientsWoken);
}

void PermitQueue::onReleased(ReleaseCall& call, std::int64_t clientsWoken) {
    onPermitsFreed(clientsWoken);
    WaitQueue::onReleased(call, clientsWoken);
}

TimePoint PermitQueue::nextAttemptDue() const {
    return std::max(SharedQueue::nextAttemptDue(), owesAnswer() ? longAgo : holdBackUntil_);
}

void PermitQueue::onClaimSpent(const Claim& /*claim*/, bool delivered) {
    if (delivered && kind().handOver == nullptr) noteLocalRun(now());
}

void PermitQueue::noteLocalRun(TimePoint since) {
    if (waiterCount > 1 && localRuns_.size() < mostAttempts) localRuns_.push_back(since);
}

}  // namespace kvlease::detail
