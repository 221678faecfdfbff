// The part of `WaitQueue` that asks the server, and listens for when to ask again.

#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

void WaitQueue::advance() {
    withdrawSpareAttempts();
    TimePoint due = never;
    while (hasWaiters() && (due = nextAttemptDue()) <= now()) sendAcquire();
    const bool hasChores = tend();
    followReleases();
    if (!hasWaiters()) {
        if (attempts.empty() && releases.empty() && !hasChores) engine.queues().erase(*this);
    } else if (due != never) {
        runtime.monitor().schedule(timer_, due);
    }
}

/// One that is in flight is left to finish: its reply tells whether there is anything to take back.
void WaitQueue::withdrawSpareAttempts() {
    for (auto next = attempts.begin(); next != attempts.end() && hasSpareAttempt();) {
        AcquireCall& call = *next++;
        if (call.progress.stage == Call::Stage::sent) continue;
        const auto keepAlive = abandon(call);
        endAttempt(call);
        retryAt = longAgo;
        if (call.needsUndoing()) discard(std::move(call.claim));
    }
}

std::shared_ptr<Call> WaitQueue::abandon(Call& call) {
    std::shared_ptr<Call> keepAlive = call.progress.keepAlive;
    runtime.router().abandon(call);
    return keepAlive;
}

Claim WaitQueue::makeClaim() {
    Claim claim{.terms = waiters.front().terms, .permits = demand_.permits};
    if (demand_.under) {
        claim.owner = demand_.under->claim.owner;
        claim.stamp = engine.ownerIds().nextStamp();
    } else {
        claim.owner = engine.ownerIds().next(target());
    }
    return claim;
}

void WaitQueue::sendAcquire() {
    timer_.cancel();
    retryAt = never;  // until the reply, or a hint that arrives before it, brings it forward
    lastSentAt_ = now();
    const Ticket cover = std::min(engine.queues().nextTicket(), siblings.oldestRelease());
    auto call = std::make_shared<AcquireCall>(*this, makeClaim(), leaveMark(), cover);
    attempts.push_back(*call);
    ++attemptCount;
    runtime.router().send(std::move(call));
}

void WaitQueue::endAttempt(AcquireCall& call) noexcept {
    call.ListHook<AcquireCall>::unlink();
    --attemptCount;
}

void WaitQueue::onAttemptAnswered(AcquireCall& call, Reply reply) {
    endAttempt(call);
    readAnswer(call, std::move(reply));
    advance();
}

void WaitQueue::onAttemptFailed(AcquireCall& call, const Failure& failure) {
    endAttempt(call);
    retryAt = longAgo;
    const bool concernsOne = failure.code == errc::outcomeUnknown && call.request.resend == Resend::unsafe;
    if (concernsOne && waiterCount <= attemptCount) {
        runtime.log().warn("{}, and its caller has left", target().blame(failure).cause);
    } else if (concernsOne) {
        finish(waiters.front(), {failure});
    } else if (failure) {
        failAll(failure);
    }
    // A count must be put back only where it was taken.
    if (call.needsUndoing())
        discard(std::move(call.claim), call.request.resend == Resend::unsafe ? call.progress.node : NodeId::none);
    advance();
}

bool WaitQueue::grant(Claim claim, TimePoint sentAt, TimePoint localRunSince) {
    const bool isHold = kind().renew != nullptr;
    const bool isLate = isHold && now() >= validityEnd(sentAt, claim.terms.length) - Watchdog::warningTime;
    const bool isWanted = !isLate && hasWaiters() && suits(claim, waiters.front());
    if (isWanted) onClaimSpent(claim, true);
    if (!isWanted) {
        if (isLate) countOutage({errc::lost, "the grant arrived after its lease had run out"});
        retryAt = longAgo;
        discard(std::move(claim));
    } else if (isHold) {
        auto hold = std::make_shared<Hold>(demand_.target, std::move(claim), sentAt, now(), localRunSince);
        engine.watchdog().watch(*hold, sentAt);
        finish(waiters.front(), {.hold = HoldHandle{std::move(hold)}});
    } else {
        finish(waiters.front(), admitted());
    }
    return isWanted;
}

void WaitQueue::refuse(const AcquireCall& call, std::int64_t retryAfter) {
    answerBusy(call.cover);
    Span poll = pollInterval();
    if (!target().channel.empty()) {
        if (anyoneWaits() && !isListening()) {
            listeningTo_ = channel();
            if (!listeningTo_.empty()) runtime.subscriptions().add(listeningTo_, *this);
            if (isSubscribed()) retryAt = longAgo;  // a release between the attempt and now went unheard
        }
        // While a slot migrates, its subscribers stay on the old node and cannot hear a release on the new one.
        const bool isAudible = !(call.progress.asking && call.progress.usesShardedChannels);
        if (!isSubscribed() || !isAudible) poll = pollWithoutSubscription;
    }
    const Duration hint = retryAfter < 0 ? Duration{Duration::limit} : std::chrono::milliseconds{retryAfter};
    retryAt = std::min(retryAt, now() + std::min(hint.value() + TimerWheel::tick, poll));
}

Span WaitQueue::pollInterval() const { return std::min<Span>(longestPoll, runtime.config().lockWatchdogTimeout / 3); }

void WaitQueue::wake() {
    retryAt = longAgo;
    advance();
}

void WaitQueue::wakeSoon() {
    retryAt = longAgo;
    runtime.monitor().schedule(timer_, now());
}

void WaitQueue::onMessage(std::string_view /*payload*/) { wake(); }

void WaitQueue::stopListening() {
    if (!isListening()) return;
    runtime.subscriptions().remove(listeningTo_, *this);
    retryAt = std::min(retryAt, now() + pollWithoutSubscription);  // for whoever joins before the queue is gone
}

bool WaitQueue::isSubscribed() const { return isListening() && runtime.subscriptions().isActive(listeningTo_); }

}  // namespace kvlease::detail
