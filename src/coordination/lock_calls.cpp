#include "coordination/lock_calls.hpp"

#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"

#include <utility>

namespace kvlease::detail {

namespace {

// The scripts' answers.
constexpr std::int64_t granted = -2;
constexpr std::int64_t handedOver = 0;
constexpr std::int64_t notHeld = -1;
constexpr std::int64_t freedUnannounced = -2;

Request releaseRequest(const LockTarget& target, const Departure& departure, const std::optional<Claim>& successor) {
    if (!successor)
        return Request::run(*target.kind->release, Resend::harmless, target.key, departure.owner, target.channel);
    return Request::run(*target.kind->handOver, Resend::harmless, target.key, departure.owner, successor->owner,
                        successor->terms.length.count());
}

}  // namespace

AcquireCall::AcquireCall(WaitQueue& queue, const LockTarget& target, Claim asked)
    : Call{Request::run(*target.kind->acquire, Resend::harmless, target.key, asked.owner, asked.terms.length.count())},
      claim{std::move(asked)},
      queue_{queue} {
    request.grantingReply = granted;
}

void AcquireCall::onReply(Reply reply) {
    if (reply.integer == granted) {
        queue_.onGranted(*this);
    } else {
        const Duration leaseLeft = std::chrono::milliseconds{reply.integer};
        // While a slot migrates, its subscribers stay on the old node and cannot hear a release on the new one.
        const bool releaseIsAudible = !(progress.asking && progress.usesShardedChannels);
        queue_.onBusy(reply.integer < 0 ? Duration::limit : leaseLeft.value(), releaseIsAudible);
    }
}

void AcquireCall::onFailure(const Failure& failure) {
    if (unconfirmed_) {
        queue_.onUnconfirmed(*this);
    } else {
        queue_.onAcquireFailed(*this, failure);
    }
}

bool AcquireCall::keepTrying(const Failure& failure) {
    queue_.onOutage(failure);
    unconfirmed_ = failure.code == errc::notReplicated;
    return queue_.hasWaiters() && !unconfirmed_;
}

ReleaseCall::ReleaseCall(WaitQueue& queue, const LockTarget& target, Departure leaving, std::optional<Claim> next)
    : Call{releaseRequest(target, leaving, next)},
      departure{std::move(leaving)},
      successor{std::move(next)},
      queue_{queue},
      target_{target},
      runtime_{target.engine->runtime()} {
    isAwaited = departure.caller || successor;
    if (successor) request.grantingReply = handedOver;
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
    if (successor) {
        queue_.onHandedOver(*this);
    } else {
        queue_.onReleased(*this, reply.integer);
    }
}

bool ReleaseCall::delegateReading(const Caller::Errand& errand) { return queue_.offerToFirstWaiter(errand); }

bool ReleaseCall::mayHaveReleased() const noexcept {
    return departure.mayBeReleased || (progress.mayHaveRun && progress.firstSentAt < departure.validUntil);
}

void ReleaseCall::onNotHeld() {
    tellCaller(mayHaveReleased() ? Failure{} : Failure{errc::lost, "the server no longer had the lock"});
    queue_.onReleased(*this, 0);
}

bool ReleaseCall::keepTrying(const Failure& failure) {
    if (failure.code == errc::notReplicated) return false;
    if (progress.failures > runtime_.config().retryAttempts) tellCaller(failure);
    // The calls that wait behind a plain release have sent nothing themselves.
    const bool onlyThisMayHaveRun = failure.code == errc::outcomeUnknown && !successor;
    queue_.onOutage({onlyThisMayHaveRun ? errc::notSent : failure.code, failure.cause});
    gaveUp_ = departure.caller == nullptr && runtime_.monitor().now() >= departure.expiresAt;
    return !gaveUp_;
}

void ReleaseCall::onFailure(const Failure& failure) {
    if (failure.code == errc::wrongType) {
        onNotHeld();
    } else if (failure.code == errc::notReplicated) {
        tellCaller({});  // only the successor's grant needed a replica
        queue_.onOutage(failure);
        queue_.onReleaseFailed(*this);
    } else if (successor && !gaveUp_ && failure.code != errc::closed) {
        departure.mayBeReleased = mayHaveReleased();
        queue_.onHandOverRefused(*this);
    } else {
        tellCaller(failure);
        queue_.onReleaseFailed(*this);
    }
}

/// Only the first result counts. A failure that no caller hears of is logged.
void ReleaseCall::tellCaller(const Failure& failure) {
    const bool wasRelied = std::exchange(departure.validUntil, longAgo) != longAgo;
    if (const auto caller = std::exchange(departure.caller, nullptr)) {
        caller->finish({failure});
    } else if (failure && wasRelied) {
        runtime_.log().warn("cannot release lock {}: {}", quote(target_.key), failure.cause);
    }
}

}  // namespace kvlease::detail
