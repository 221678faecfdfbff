#include "coordination/gate_queue.hpp"

#include <utility>

namespace kvlease::detail {

TimePoint GateQueue::nextAttemptDue() const {
    if (!attempts.empty()) return never;
    return waiters.back().ticket > lastAnswered || owesAnswer() ? longAgo : retryAt;
}

void GateQueue::readAnswer(AcquireCall& call, Reply reply) {
    if (reply.integer == granted) {
        admit(call.cover);
        answerBusy(call.cover);
        return;
    }
    if (reply.integer > std::exchange(round_, reply.integer)) admit(lastAnswered);
    refuse(call, -1);
}

void GateQueue::admit(Ticket cover) {
    while (hasWaiters() && waiters.front().ticket < cover) finish(waiters.front(), admitted());
}

}  // namespace kvlease::detail
