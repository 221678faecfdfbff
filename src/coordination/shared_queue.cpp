#include "coordination/shared_queue.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

/// Only the reply tells what a request that names no owner has taken. A client that closes gives that back instead,
/// since its caller no longer could.
bool SharedQueue::defersInterruption(Waiter& waiter, const Failure& failure) {
    if (failure.code == errc::closed || !allAwaitUnsafeAttempts()) return false;
    waiter.interruption = failure;
    waiter.timer.cancel();  // the request has a timeout of its own
    makeOverdue(waiter);
    return true;
}

TimePoint SharedQueue::nextAttemptDue() const {
    if (attemptCount >= waiterCount) return never;
    if (attemptCount < room_) return longAgo;
    if (attemptCount > 0) return never;
    return owesAnswer() ? longAgo : retryAt;
}

void SharedQueue::setRoom(std::int64_t permits) noexcept {
    room_ = static_cast<std::size_t>(std::clamp<std::int64_t>(permits / demand().permits, 0, mostAttempts));
}

void SharedQueue::readAnswer(AcquireCall& call, Reply reply) {
    if (reply.integer > granted) {
        setRoom(0);
        refuse(call, reply.integer);
        return;
    }
    setRoom(granted - reply.integer);
    if (kind().datesGrants && call.mayBeOrphaned && hasWaiters() &&
        call.progress.firstSentAt < waiters.front().joinedAt) {
        retryAt = longAgo;
        discard(std::move(call.claim));
        return;
    }
    // With no room left, only a refusal tells how long to sleep. A release is likely to come before that is needed.
    retryAt = std::min(retryAt, now() + TimerWheel::tick);
    if (grant(std::move(call.claim), call.progress.sentAt, now())) answerBusy(lastAnswered);
}

/// A semaphore's message is the number of permits that it has.
void SharedQueue::onMessage(std::string_view payload) {
    setRoom(parseNumber<std::int64_t>(payload).value_or(0));
    wake();
}

}  // namespace kvlease::detail
