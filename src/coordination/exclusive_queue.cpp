#include "coordination/exclusive_queue.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

TimePoint ExclusiveQueue::nextAttemptDue() const {
    if (!attempts.empty() || !releases.empty()) return never;
    if (owesAnswer()) return longAgo;
    const Hold* const holder = engine.watchdog().exclusiveHolderOf(target());
    return std::max({retryAt, holdBackUntil_, holder != nullptr ? holder->grantedAt + localPatience : longAgo});
}

void ExclusiveQueue::readAnswer(AcquireCall& call, Reply reply) {
    if (reply.integer > granted) {
        refuse(call, reply.integer);
        return;
    }
    if (kind().issuesTokens) call.claim.fencingToken = granted - reply.integer;
    retryAt = longAgo;
    mayHaveMarked_ = false;
    if (grant(std::move(call.claim), call.progress.sentAt, now())) answerBusy(engine.queues().nextTicket());
}

std::chrono::milliseconds ExclusiveQueue::markLease() const {
    return std::min(longestMarkLease, runtime.config().lockWatchdogTimeout);
}

std::int64_t ExclusiveQueue::leaveMark() {
    if (kind().withdraw == nullptr || !anyoneWaits()) return 0;
    mayHaveMarked_ = true;
    return markLease().count();
}

void ExclusiveQueue::removeMark(Request request) {
    Departure departure;
    departure.expiresAt = worthTryingUntil(markLease());
    departure.ticket = engine.queues().nextTicket();
    send(std::move(request), std::move(departure));
}

Span ExclusiveQueue::pollInterval() const {
    return kind().withdraw != nullptr ? Span{markLease()} / 3 : WaitQueue::pollInterval();
}

bool ExclusiveQueue::tend() {
    if (mayHaveMarked_ && !anyoneWaits() && attempts.empty()) {
        mayHaveMarked_ = false;
        removeMark(kind().withdraw(target()));
    }
    return false;
}

void ExclusiveQueue::onMessage(std::string_view payload) {
    // We follow a write release's 1 with a 0, which must not count as a second release.
    if (payload != "1") countRelease();
    wake();
}

void ExclusiveQueue::countRelease() noexcept {
    if (messagesInHeadStart_ > 0) --messagesInHeadStart_;
    if (messagesInHeadStart_ > 0) return;
    holdBackUntil_ = turnsToSitOut_ > 0 ? now() + handicap : longAgo;
    if (turnsToSitOut_ > 0) --turnsToSitOut_;
}

void ExclusiveQueue::depart(Departure departure) {
    messagesInHeadStart_ = isSubscribed() ? 2 : 1;
    turnsToSitOut_ = 0;
    std::optional<Claim> successor;
    if (releases.empty() && canHandOver(departure)) successor = makeClaim();
    sendRelease(std::move(departure), std::move(successor));
}

bool ExclusiveQueue::canHandOver(const Departure& departure) const {
    // Other clients sleep until the expiry that they last saw, so it must not come sooner unannounced.
    return hasWaiters() && attempts.empty() && waiters.front().terms.length >= departure.claim.terms.length &&
           mayInherit(departure);
}

bool ExclusiveQueue::mayInherit(const Departure& departure) const { return mayStayLocal(departure.localRunSince); }

/// Saves a round trip when a lock is taken again just after its `Lease` was dropped.
void ExclusiveQueue::onJoined(Waiter& /*waiter*/) {
    if (releases.empty() || &releases.front() != &releases.back()) return;
    ReleaseCall& call = releases.front();
    if (call.successor || call.departure.validUntil == longAgo || call.progress.firstSentAt != never ||
        call.progress.failures > 0 || !canHandOver(call.departure)) {
        return;
    }
    const auto keepAlive = abandon(call);
    unlist(call);
    depart(std::move(call.departure));
}

void ExclusiveQueue::onReleased(ReleaseCall& call, std::int64_t clientsWoken) {
    if (messagesInHeadStart_ > 0) {
        holdBackUntil_ = std::max(holdBackUntil_, headStartEnd(call.progress.sentAt, clientsWoken));
        turnsToSitOut_ = othersAmong(clientsWoken) - 1;
    }
    WaitQueue::onReleased(call, clientsWoken);
}

}  // namespace kvlease::detail
