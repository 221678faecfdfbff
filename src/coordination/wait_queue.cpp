// The part of `WaitQueue` that keeps the waiters and their deadlines.

#include "coordination/wait_queue.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

Event::Type eventFor(const Outcome& outcome) noexcept {
    if (outcome.failure) return Event::Type::acquireFailed;
    return outcome.hold.get() || outcome.reply.type != Reply::Type::nil ? Event::Type::acquired : Event::Type::refused;
}

}  // namespace

WaitQueue::WaitQueue(Demand demand, KeyQueues& ofKey)
    : siblings{ofKey}, engine{*demand.target->engine}, runtime{engine.runtime()}, demand_{std::move(demand)} {}

void WaitQueue::join(Waiter& waiter) {
    waiter.queue = this;
    waiter.joinedAt = now();
    waiter.ticket = engine.queues().nextTicket();
    waiter.timer.setAction([this, &waiter] { onWaiterTimer(waiter); });
    waiters.push_back(waiter);
    ++waiterCount;
    if (waiter.waits()) {
        ++patientCount_;
        if (waiter.task.wait) runtime.monitor().schedule(waiter.timer, now() + waiter.task.wait->value());
    } else {
        overdue_.push_back(waiter);
    }
    onJoined(waiter);
    advance();
}

void WaitQueue::leave(Waiter& waiter) {
    dismiss(waiter);
    advance();
}

void WaitQueue::dismiss(Waiter& waiter) {
    runtime.meter().record(eventFor(waiter.result()), kind().noun, target().name, now() - waiter.joinedAt,
                           waiter.result().failure.code);
    onLeaving(waiter);
    waiter.ListHook<InLine>::unlink();
    waiter.ListHook<Overdue>::unlink();
    waiter.timer.cancel();
    --waiterCount;
    if (hasSpareAttempt()) {
        for (AcquireCall& call : attempts) call.mayBeOrphaned = true;
    }
    if (waiter.waits()) --patientCount_;
    if (!anyoneWaits()) stopListening();
}

void WaitQueue::finish(Waiter& waiter, Outcome outcome) {
    if (outcome.failure) outcome.failure = target().blame(outcome.failure);
    waiter.finish(std::move(outcome));
    dismiss(waiter);
}

void WaitQueue::endByOutage(Waiter& waiter, Failure failure) {
    if (allAwaitUnsafeAttempts()) {
        failure.code = errc::outcomeUnknown;
    } else if (waiter.interruption) {
        failure = waiter.interruption;
    }
    finish(waiter, {std::move(failure)});
}

bool WaitQueue::allAwaitUnsafeAttempts() const {
    const auto mayTakeEffect = [](const AcquireCall& call) {
        return call.request.resend == Resend::unsafe && call.progress.stage == Call::Stage::sent;
    };
    return attemptCount >= waiterCount &&
           std::cmp_greater_equal(std::ranges::count_if(attempts, mayTakeEffect), waiterCount);
}

void WaitQueue::failAll(const Failure& failure) {
    while (!waiters.empty()) finish(waiters.front(), {failure});
}

void WaitQueue::onWaiterTimer(Waiter& waiter) {
    if (waiter.isOverdue()) {
        const bool sent = !attempts.empty() && attempts.front().progress.stage == Call::Stage::sent;
        endByOutage(waiter, {sent ? errc::outcomeUnknown : errc::notSent, "timed out waiting for the server's answer"});
    } else if (waiter.task.wait) {
        onDeadline(waiter);
    } else if (outage_ && now() >= outageLimitFor(waiter)) {
        endByOutage(waiter, outage_);
    } else if (outage_) {
        runtime.monitor().schedule(waiter.timer, outageLimitFor(waiter));
    }
    advance();
}

void WaitQueue::onDeadline(Waiter& waiter) {
    const bool answered = lastAnswered > waiter.ticket;
    if (outage_ && waiter.failures > 0) {
        endByOutage(waiter, outage_);
    } else if (answered && attempts.empty() && releases.empty()) {
        finish(waiter, {});
    } else if (answered) {
        makeOverdue(waiter);
        runtime.monitor().schedule(waiter.timer, lastSentAt_ + retryGrace);
    } else {
        // A wait bounds only waiting: every caller gets one attempt.
        makeOverdue(waiter);
        if (!attempts.empty()) runtime.router().hurry(attempts.front());
        if (!releases.empty()) runtime.router().hurry(releases.front());
    }
}

void WaitQueue::makeOverdue(Waiter& waiter) {
    if (!waiter.isOverdue()) overdue_.push_back(waiter);
    overdueMayEnd_ = overdueMayEnd_ || lastAnswered > waiter.ticket || waiter.interruption;
}

bool WaitQueue::owesAnswer() const { return !overdue_.empty() && overdue_.front().ticket < siblings.oldestRelease(); }

void WaitQueue::answerBusy(Ticket cover) {
    outage_ = {};
    if (cover <= lastAnswered && !overdueMayEnd_) return;
    lastAnswered = std::max(lastAnswered, cover);
    auto next = overdue_.begin();
    while (next != overdue_.end() && waiterCount > attemptCount) {
        Waiter& waiter = *next++;
        if (lastAnswered > waiter.ticket || waiter.interruption) finish(waiter, {waiter.interruption});
    }
    overdueMayEnd_ = next != overdue_.end();
}

TimePoint WaitQueue::outageLimitFor(const Waiter& waiter) const {
    return std::max(outageSince_, waiter.joinedAt) + runtime.config().lockWatchdogTimeout;
}

void WaitQueue::onOutage(QueueCall& call, const Failure& failure) {
    if (call.outagesSeen == outages_) countOutage(failure);
    call.outagesSeen = outages_;
}

void WaitQueue::countOutage(const Failure& failure) {
    ++outages_;
    if (!outage_) outageSince_ = now();
    outage_ = failure;
    for (auto next = waiters.begin(); next != waiters.end();) {
        Waiter& waiter = *next++;
        ++waiter.failures;
        const int retries = waiter.task.retries ? runtime.config().retryAttempts : 0;
        if (waiter.interruption || (waiter.waits() ? waiter.isOverdue() : waiter.failures > retries)) {
            endByOutage(waiter, failure);
        } else if (!waiter.task.wait) {
            runtime.monitor().scheduleBy(waiter.timer, outageLimitFor(waiter));
        }
    }
}

void WaitQueue::followReleases() {
    if (Follower::is_linked() && !overdue_.empty() && ticket == overdue_.front().ticket) return;
    Follower::unlink();
    if (overdue_.empty()) return;
    ticket = overdue_.front().ticket;
    siblings.follow(*this);
}

void WaitQueue::onReleasesDone() {
    if (hasWaiters()) advance();
}

void WaitQueue::onReleaseDelayed(const Failure& failure) {
    if (overdue_.empty() || owesAnswer()) return;
    countOutage(failure);
    wakeSoon();
}

}  // namespace kvlease::detail
