#include "coordination/wait_queue.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

bool isOverdue(const Waiter& waiter) noexcept { return waiter.ListHook<Overdue>::is_linked(); }

bool doesNotWait(const AcquireTask& task) noexcept { return task.wait && task.wait->value() <= Span::zero(); }

}  // namespace

WaitQueue::WaitQueue(SharedTarget target)
    : target_{std::move(target)}, engine_{*target_->engine}, runtime_{engine_.runtime()} {}

// Waiters

void WaitQueue::join(Waiter& waiter) {
    waiter.queue_ = this;
    waiter.joinedAt_ = now();
    waiter.joinedAfterAttempt_ = lastAttempt_;
    waiter.timer_.setAction([this, &waiter] { onWaiterTimer(waiter); });
    waiters_.push_back(waiter);
    if (doesNotWait(waiter.task_)) {
        overdue_.push_back(waiter);
    } else if (waiter.task_.wait) {
        runtime_.monitor().schedule(waiter.timer_, now() + waiter.task_.wait->value());
    }
    turnUnsentReleaseIntoHandOver();
    advance();
}

void WaitQueue::leave(Waiter& waiter) {
    dismiss(waiter);
    advance();
}

void WaitQueue::dismiss(Waiter& waiter) {
    waiter.ListHook<InLine>::unlink();
    waiter.ListHook<Overdue>::unlink();
    waiter.timer_.cancel();
    if (waiters_.empty() && isListening()) runtime_.subscriptions().remove(target_->channel, *this);
}

void WaitQueue::finish(Waiter& waiter, Outcome outcome) {
    if (outcome.failure) outcome.failure.cause = fmt::format("lock {}: {}", quote(target_->key), outcome.failure.cause);
    waiter.finish(std::move(outcome));
    dismiss(waiter);
}

void WaitQueue::onWaiterTimer(Waiter& waiter) {
    if (isOverdue(waiter)) {
        const bool sent = acquire_ && acquire_->progress.stage == Call::Stage::sent;
        finish(waiter, {{sent ? errc::outcomeUnknown : errc::notSent, "timed out waiting for the server's answer"}});
    } else if (waiter.task_.wait) {
        onDeadline(waiter);
    } else if (outage_ && now() >= outageLimitFor(waiter)) {
        finish(waiter, {outage_});
    } else if (outage_) {
        runtime_.monitor().schedule(waiter.timer_, outageLimitFor(waiter));
    }
    advance();
}

void WaitQueue::onDeadline(Waiter& waiter) {
    const bool answered = lastAnswered_ > waiter.joinedAfterAttempt_;
    if (outage_ && waiter.failures_ > 0) {
        finish(waiter, {outage_});
    } else if (answered && !acquire_ && releases_.empty()) {
        finish(waiter, {});
    } else if (answered) {
        overdue_.push_back(waiter);
        runtime_.monitor().schedule(waiter.timer_, lastSentAt_ + retryGrace);
    } else {
        // A wait bounds only waiting: every caller gets one attempt.
        overdue_.push_back(waiter);
        if (acquire_) runtime_.router().hurry(*acquire_);
        for (const auto& release : releases_) runtime_.router().hurry(*release);
    }
}

TimePoint WaitQueue::outageLimitFor(const Waiter& waiter) const {
    return std::max(outageSince_, waiter.joinedAt_) + runtime_.config().lockWatchdogTimeout;
}

void WaitQueue::onOutage(const Failure& failure) {
    if (!outage_) outageSince_ = now();
    outage_ = failure;
    for (auto next = waiters_.begin(); next != waiters_.end();) {
        Waiter& waiter = *next++;
        ++waiter.failures_;
        if (doesNotWait(waiter.task_) ? waiter.failures_ > runtime_.config().retryAttempts : isOverdue(waiter)) {
            finish(waiter, {failure});
        } else if (!waiter.task_.wait) {
            runtime_.monitor().scheduleBy(waiter.timer_, outageLimitFor(waiter));
        }
    }
    for (auto next = followers_.begin(); next != followers_.end();) next++->onReleaseDelayed(failure);
}

void WaitQueue::answerBusy(std::uint64_t attempt) {
    outage_ = {};
    lastAnswered_ = attempt;
    for (auto next = overdue_.begin(); next != overdue_.end();) {
        Waiter& waiter = *next++;
        if (attempt > waiter.joinedAfterAttempt_) finish(waiter, {});
    }
}

// Acquiring

void WaitQueue::advance() {
    if (waiters_.empty() && acquire_ && acquire_->progress.stage != Call::Stage::sent) {
        // One that is in flight is left to finish: its reply tells whether there is anything to release.
        const auto call = std::exchange(acquire_, nullptr);
        runtime_.router().abandon(*call);
        if (call->progress.mayHaveRun) discard(std::move(call->claim));
    }
    if (!releases_.empty() || acquire_) return;
    if (waiters_.empty()) {
        engine_.queues().erase(*target_);
    } else if (const TimePoint due = nextAttemptDue(); due > now()) {
        runtime_.monitor().schedule(timer_, due);
    } else {
        sendAcquire();
    }
}

TimePoint WaitQueue::nextAttemptDue() const {
    if (!overdue_.empty()) return longAgo;
    const Hold* const holder = engine_.watchdog().holderOf(*target_);
    return std::max({retryAt_, holdBackUntil_, holder != nullptr ? holder->grantedAt + localPatience : longAgo});
}

void WaitQueue::sendAcquire() {
    timer_.cancel();
    retryAt_ = never;  // until the reply, or a hint that arrives before it, brings it forward
    ++lastAttempt_;
    lastSentAt_ = now();
    acquire_ = std::make_shared<AcquireCall>(*this, *target_, engine_.makeClaim(waiters_.front().terms_));
    runtime_.router().send(acquire_);
}

void WaitQueue::onGranted(AcquireCall& call) {
    acquire_ = nullptr;
    grant(std::move(call.claim), call.progress.sentAt, now());
    advance();
}

void WaitQueue::onBusy(Span leaseLeft, bool releaseIsAudible) {
    acquire_ = nullptr;
    answerBusy(lastAttempt_);
    if (!waiters_.empty() && !isListening()) {
        runtime_.subscriptions().add(target_->channel, *this);
        if (isSubscribed()) retryAt_ = longAgo;  // a release between the attempt and now went unheard
    }
    const Span poll = isSubscribed() && releaseIsAudible
                          ? std::min<Span>(longestPoll, runtime_.config().lockWatchdogTimeout / 3)
                          : pollWithoutSubscription;
    retryAt_ = std::min(retryAt_, now() + std::min(leaseLeft + TimerWheel::tick, poll));
    advance();
}

void WaitQueue::onAcquireFailed(AcquireCall& call, const Failure& failure) {
    acquire_ = nullptr;
    while (!waiters_.empty()) finish(waiters_.front(), {failure});
    retryAt_ = longAgo;
    if (call.progress.mayHaveRun) discard(std::move(call.claim));
    advance();
}

void WaitQueue::onUnconfirmed(AcquireCall& call) {
    acquire_ = nullptr;
    discard(std::move(call.claim));
}

void WaitQueue::grant(Claim claim, TimePoint sentAt, TimePoint localRunSince) {
    Watchdog& watchdog = engine_.watchdog();
    if (Hold* const previous = watchdog.holderOf(*target_)) watchdog.reportMissing(*previous);
    retryAt_ = longAgo;

    const TimePoint validUntil = validityEnd(sentAt, claim.terms.length);
    if (now() >= validUntil - Watchdog::warningTime) {
        onOutage({errc::lost, "the grant arrived after its lease had run out"});
        discard(std::move(claim));
    } else if (waiters_.empty() || waiters_.front().terms_ != claim.terms) {
        discard(std::move(claim));  // its waiter has left
    } else {
        auto hold = std::make_shared<Hold>(target_, std::move(claim), sentAt, now(), localRunSince);
        watchdog.watch(*hold, sentAt);
        finish(waiters_.front(), {.hold = HoldHandle{std::move(hold)}});
        answerBusy(++lastAttempt_);
    }
}

void WaitQueue::wakeSoon() {
    retryAt_ = longAgo;
    runtime_.monitor().schedule(timer_, now());
}

void WaitQueue::onMessage(std::string_view /*payload*/) {
    if (messagesUntilOurTurn_ > 0 && --messagesUntilOurTurn_ == 0) holdBackUntil_ = longAgo;
    onSubscriptionChanged();
}

void WaitQueue::onSubscriptionChanged() {
    retryAt_ = longAgo;
    advance();
}

bool WaitQueue::isSubscribed() const { return isListening() && runtime_.subscriptions().isActive(target_->channel); }

// Releasing

void WaitQueue::release(Hold& hold, std::shared_ptr<Operation> caller) {
    const TimePoint validUntil = hold.validUntil();
    if (Failure loss = engine_.watchdog().stopWatching(hold)) {
        if (caller) caller->finish({std::move(loss)});
        discard(hold.claim);  // the key can outlast its holder's trust in it
        return;
    }
    depart({.owner = hold.claim.owner,
            .expiresAt = validUntil,
            .validUntil = validUntil,
            .localRunSince = hold.localRunSince,
            .leaseLength = hold.claim.terms.length,
            .caller = std::move(caller)});
}

void WaitQueue::depart(Departure departure) {
    std::optional<Claim> successor;
    if (releases_.empty() && canHandOver(departure)) successor = engine_.makeClaim(waiters_.front().terms_);
    sendRelease(std::move(departure), std::move(successor));
}

bool WaitQueue::canHandOver(const Departure& departure) const {
    // Other clients sleep until the expiry that they last saw, so it must not come sooner unannounced.
    return !waiters_.empty() && !acquire_ && now() - departure.localRunSince < longestLocalRun &&
           waiters_.front().terms_.length >= departure.leaseLength;
}

/// Saves a round trip when a lock is taken again just after its `Lease` was dropped.
void WaitQueue::turnUnsentReleaseIntoHandOver() {
    if (releases_.size() != 1) return;
    const std::shared_ptr<ReleaseCall> call = releases_.front();
    if (call->successor || call->progress.firstSentAt != never || call->progress.failures > 0 ||
        !canHandOver(call->departure)) {
        return;
    }
    runtime_.router().abandon(*call);
    releases_.clear();
    depart(std::move(call->departure));
}

/// Takes a claim off the server that may have been granted, and that nobody relies on.
void WaitQueue::discard(Claim claim) {
    const Span worthTrying = std::min(claim.terms.length, runtime_.config().lockWatchdogTimeout);
    sendRelease({.owner = std::move(claim.owner), .expiresAt = now() + worthTrying}, std::nullopt);
}

void WaitQueue::sendRelease(Departure departure, std::optional<Claim> successor) {
    lastSentAt_ = now();
    messagesUntilOurTurn_ = isSubscribed() ? 2 : 1;
    releases_.push_back(std::make_shared<ReleaseCall>(*this, *target_, std::move(departure), std::move(successor)));
    runtime_.router().send(releases_.back());
}

void WaitQueue::onHandedOver(ReleaseCall& call) {
    grant(std::move(*call.successor), call.progress.sentAt, call.departure.localRunSince);
    forget(call);
}

/// A full server refuses the successor's write, but would still free the lock.
void WaitQueue::onHandOverRefused(ReleaseCall& call) {
    sendRelease(std::move(call.departure), std::nullopt);
    onReleaseFailed(call);
}

void WaitQueue::onReleased(const ReleaseCall& call, std::int64_t clientsWoken) {
    const bool othersWait = clientsWoken > (isSubscribed() ? 1 : 0) && messagesUntilOurTurn_ > 0;
    if (othersWait) holdBackUntil_ = now() + headStart + 2 * std::min(now() - call.progress.sentAt, localPatience);
    forget(call);
}

void WaitQueue::onReleaseFailed(ReleaseCall& call) {
    if (call.successor && call.progress.mayHaveRun) discard(std::move(*call.successor));
    forget(call);
}

void WaitQueue::forget(const ReleaseCall& call) {
    releases_.erase(std::ranges::find_if(releases_, [&](const auto& release) { return release.get() == &call; }));
    retryAt_ = longAgo;
    while (releases_.empty() && !followers_.empty()) {
        Follower& follower = followers_.front();
        followers_.pop_front();
        follower.onReleasesDone();
    }
    advance();
}

bool WaitQueue::follow(Follower& follower) {
    if (releases_.empty()) return false;
    followers_.push_back(follower);
    return true;
}

}  // namespace kvlease::detail
