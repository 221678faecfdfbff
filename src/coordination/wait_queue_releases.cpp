// The part of `WaitQueue` that takes claims off the server.

#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

void WaitQueue::release(Hold& hold, std::shared_ptr<Operation> caller) {
    const TimePoint validUntil = hold.validUntil();
    if (Failure loss = engine.watchdog().stopWatching(hold)) {
        if (caller) caller->finish({std::move(loss)});
        discard(hold.claim);  // the key can outlast its holder's trust in it
        return;
    }
    depart({.claim = hold.claim,
            .expiresAt = validUntil,
            .validUntil = validUntil,
            .localRunSince = hold.localRunSince,
            .ticket = engine.queues().nextTicket(),
            .caller = std::move(caller)});
}

TimePoint WaitQueue::worthTryingUntil(Span lease) const {
    return now() + std::min<Span>(lease, runtime.config().lockWatchdogTimeout);
}

TimePoint WaitQueue::headStartEnd(TimePoint sentAt, std::int64_t clientsWoken) const {
    const bool othersWait = othersAmong(clientsWoken) > 0 || siblings.hasWaitersBeside(*this);
    return othersWait ? now() + headStart + 2 * std::min(now() - sentAt, longestRoundTrip) : longAgo;
}

void WaitQueue::discard(Claim claim, NodeId onlyNode) {
    onClaimSpent(claim, false);
    if (kind().release == nullptr) return;
    Request request = kind().release(target(), claim);
    const TimePoint expiresAt = worthTryingUntil(claim.terms.length);
    // Ahead of the waiters, none of whom must be told "busy" on account of it.
    const Ticket place = hasWaiters() ? waiters.front().ticket : engine.queues().nextTicket();
    send(std::move(request), {.claim = std::move(claim), .expiresAt = expiresAt, .ticket = place}, {}, onlyNode);
}

void WaitQueue::sendRelease(Departure departure, std::optional<Claim> successor) {
    Request request =
        successor ? kind().handOver(target(), departure.claim, *successor) : kind().release(target(), departure.claim);
    send(std::move(request), std::move(departure), std::move(successor));
}

void WaitQueue::send(Request request, Departure departure, std::optional<Claim> successor, NodeId onlyNode) {
    lastSentAt_ = now();
    auto call = std::make_shared<ReleaseCall>(*this, std::move(request), std::move(departure), std::move(successor));
    call->onlyNode = onlyNode;
    if (call->successor) ++handOverCount;
    releases.push_back(*call);
    siblings.add(*call);
    runtime.router().send(std::move(call));
}

void WaitQueue::unlist(ReleaseCall& call) noexcept {
    call.ListHook<ReleaseCall>::unlink();
    call.ListHook<KeyQueues>::unlink();
}

void WaitQueue::onHandedOver(ReleaseCall& call, std::int64_t fencingToken) {
    if (kind().issuesTokens) call.successor->fencingToken = fencingToken;
    // Passing permits on tells nothing about how many others there are.
    const bool isExclusive = kind().isExclusive();
    if (grant(std::move(*call.successor), call.progress.sentAt, call.departure.localRunSince))
        answerBusy(isExclusive ? engine.queues().nextTicket() : lastAnswered);
    forget(call, isExclusive);
}

/// A full server refuses the successor's write, but would still free the lock.
void WaitQueue::onHandOverRefused(ReleaseCall& call) {
    sendRelease(std::move(call.departure), std::nullopt);
    onReleaseFailed(call);
}

void WaitQueue::onReleased(ReleaseCall& call, std::int64_t /*clientsWoken*/) { forget(call); }

void WaitQueue::onReleaseFailed(ReleaseCall& call) {
    if (call.successor && call.progress.mayHaveRun) discard(std::move(*call.successor));
    forget(call);
}

void WaitQueue::onReleaseDelayed(ReleaseCall& call, const Failure& failure) {
    siblings.onReleaseDelayed(call, *this, failure);
    onOutage(call, failure);
}

void WaitQueue::forget(ReleaseCall& call, bool triesAgain) {
    unlist(call);
    if (call.successor) --handOverCount;
    if (triesAgain) retryAt = longAgo;
    siblings.onReleaseEnded();
    advance();
}

}  // namespace kvlease::detail
