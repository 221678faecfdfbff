// The part of `Connection` that runs on a blocking caller's thread, while the socket is out of the reactor.

#include "net/connection.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

void Connection::lend(CallQueue& queue, Caller& caller) {
    state_ = State::lent;
    borrowed_ = true;
    const Call& call = queue.back();
    takeCalls(queue);
    lentForOneCall_ = pipeline_.callsInFlight() == 1;
    const std::size_t owed = pipeline_.repliesOwed();
    std::shared_ptr<Call> delegating = call.delegatesReading() ? call.progress.keepAlive : nullptr;
    caller.assign([self = shared_from_this(), owed, delegating = std::move(delegating)](Caller& borrower) {
        self->unsent_.erase(0, self->transport_->sendNow(self->unsent_));
        if (!delegating || !self->delegateReading(*delegating, owed)) self->readDirectly(borrower, owed);
    });
}

bool Connection::delegateReading(Call& call, std::size_t repliesOwed) {
    const Turn turn{context_.monitor};
    return call.progress.stage == Call::Stage::sent &&
           call.delegateReading(
               [self = shared_from_this(), repliesOwed](Caller& reader) { self->readDirectly(reader, repliesOwed); });
}

void Connection::readDirectly(Caller& caller, std::size_t repliesOwed) {
    Failure failure;
    bool received = false;
    // One read for each reply at most, so that neither a trickle nor a flood for others can keep the caller here.
    constexpr std::size_t smallRead = 16'384;
    for (std::size_t reads = 0; unsent_.empty() && !failure && std::max(reads, replies_.size()) < repliesOwed;) {
        const std::string_view bytes = transport_->receiveBriefly();
        if (bytes.empty()) break;
        received = true;
        if (bytes.size() < smallRead || !lentForOneCall_) ++reads;
        failure = reader_.feed(bytes, replies_);
    }

    const Turn turn{context_.monitor, &caller};
    if (!endBorrowing()) return;
    if (received) quietSince_ = context_.monitor.now();
    // Parked before the reply is dispatched, so that the request that follows from it can be lent the same socket.
    state_ = !failure && replies_.size() == repliesOwed ? State::parked : State::onLoop;
    dispatchReplies(failure);
    if (state_ == State::onLoop || (isParked() && owesReply())) returnToLoop();
    if (state_ != State::closed) owner_.onReturned();
}

}  // namespace kvlease::detail
