#include "coordination/claim_calls.hpp"

#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"
#include "core/text.hpp"

#include <limits>
#include <utility>

namespace kvlease::detail {

QueueCall::QueueCall(WaitQueue& queue, Request initial)
    : Call{std::move(initial)}, outagesSeen{queue.outages()}, queue_{queue} {}

AcquireCall::AcquireCall(WaitQueue& owner, Claim asked, std::int64_t markLease, Ticket covered)
    : QueueCall{owner, owner.kind().acquire(owner.target(), asked, markLease)},
      claim{std::move(asked)},
      cover{covered} {
    if (owner.kind().grantsWaitForReplicas)
        request.grantingReply = ReplyRange{std::numeric_limits<std::int64_t>::min(), granted};
}

bool AcquireCall::needsUndoing() const noexcept {
    return request.resend == Resend::harmless ? progress.mayHaveRun : progress.unconfirmed;
}

void AcquireCall::onReply(Reply reply) { queue().onAttemptAnswered(*this, std::move(reply)); }

void AcquireCall::onFailure(const Failure& failure) {
    // The router does not ask whether to resend an unsafe request.
    if (!dropped_ && failure.code == errc::notReplicated) std::ignore = keepTrying(failure);
    queue().onAttemptFailed(*this, dropped_ ? Failure{} : failure);
}

/// A grant that no replica has confirmed is undone before the next attempt, which has a fresh claim.
bool AcquireCall::keepTrying(const Failure& failure) {
    queue().onOutage(*this, failure);
    dropped_ = queue().hasSpareAttempt() || failure.code == errc::notReplicated;
    return !dropped_;
}

ReleaseCall::ReleaseCall(WaitQueue& owner, Request initial, Departure leaving, std::optional<Claim> next)
    : QueueCall{owner, std::move(initial)},
      departure{std::move(leaving)},
      successor{std::move(next)},
      target_{owner.target()},
      runtime_{target_.engine->runtime()} {
    isAwaited = departure.caller || successor;
    if (successor) request.grantingReply = ReplyRange{0, std::numeric_limits<std::int64_t>::max()};
}

void ReleaseCall::onReply(Reply reply) {
    if (reply.integer == notHeld) {
        onNotHeld();
        return;
    }
    if (reply.integer == freedUnannounced) {
        runtime_.log().warnOnce("this user may not publish to channel {}, so other clients' waiters must poll",
                                quote(target_.channel));
    }
    tellCaller({});
    if (successor && reply.integer != freedInstead) {
        queue().onHandedOver(*this, reply.integer);
    } else {
        queue().onReleased(*this, reply.integer);
    }
}

bool ReleaseCall::delegateReading(const Caller::Errand& errand) { return queue().offerToFirstWaiter(errand); }

bool ReleaseCall::mayHaveReleased() const noexcept {
    return departure.mayBeReleased || (progress.mayHaveRun && progress.firstSentAt < departure.validUntil);
}

void ReleaseCall::onNotHeld() {
    tellCaller(mayHaveReleased() ? Failure{} : Failure{errc::lost, "the server no longer had the hold"});
    queue().onReleased(*this, 0);
}

bool ReleaseCall::keepTrying(const Failure& failure) {
    if (failure.code == errc::notReplicated) return false;
    if (onlyNode != NodeId::none && progress.node == NodeId::none) return false;  // that server is a master no more
    if (progress.failures > runtime_.config().retryAttempts) tellCaller(failure);
    // The calls that wait behind a plain release have sent nothing themselves.
    const bool onlyThisMayHaveRun = failure.code == errc::outcomeUnknown && !successor;
    queue().onReleaseDelayed(*this, {onlyThisMayHaveRun ? errc::notSent : failure.code, failure.cause});
    gaveUp_ = departure.caller == nullptr && runtime_.monitor().now() >= departure.expiresAt;
    return !gaveUp_;
}

void ReleaseCall::onFailure(const Failure& failure) {
    if (failure.code == errc::wrongType && !successor) {
        onNotHeld();
    } else if (failure.code == errc::notReplicated) {
        tellCaller({});  // only the successor's grant needed a replica
        queue().onOutage(*this, failure);
        queue().onReleaseFailed(*this);
    } else if (successor && !gaveUp_ && failure.code != errc::closed) {
        departure.mayBeReleased = mayHaveReleased();
        queue().onHandOverRefused(*this);
    } else {
        tellCaller(failure);
        queue().onReleaseFailed(*this);
    }
}

/// Only the first result counts. A failure that no caller hears of is logged, unless an expiry will make up for it.
void ReleaseCall::tellCaller(const Failure& failure) {
    const bool wasRelied = std::exchange(departure.validUntil, longAgo) != longAgo;
    if (const auto caller = std::exchange(departure.caller, nullptr)) {
        caller->finish({failure});
    } else if (failure && (wasRelied || request.resend == Resend::unsafe)) {
        runtime_.log().warn("cannot release {}: {}", target_.describe(), failure.cause);
    }
}

}  // namespace kvlease::detail
