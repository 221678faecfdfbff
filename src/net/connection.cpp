#include "net/connection.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

Connection::Connection(const NetContext& context, const NodeSpec& node, Owner& owner, Options options)
    : context_{context},
      node_{node},
      owner_{owner},
      options_{options},
      transport_{Transport::create(context.loops, options.loopIndex)},
      pipeline_{context.sink} {}

/// `action` gets a turn on the loop, unless the connection has closed by then.
template <class Action>
void Connection::runOnLoop(Action action) {
    context_.monitor.afterTurn([self = shared_from_this(), action] {
        self->transport_->post([self, action] {
            const Turn turn{self->context_.monitor};
            if (self->state_ != State::closed) action();
        });
    });
}

void Connection::open() {
    context_.monitor.schedule(healthTimer_, context_.monitor.now() + options_.connectTimeout);
    runOnLoop([this] {
        context_.monitor.afterTurn([this, address = node_.address] {
            transport_->connect(address, context_.config.resolver, options_.connectTimeout,
                                [weak = weak_from_this()](const std::string& error) {
                                    if (const auto self = weak.lock()) self->onConnected(error);
                                });
        });
    });
}

void Connection::onConnected(const std::string& error) {
    const Turn turn{context_.monitor};
    if (state_ == State::closed) return;
    if (!error.empty()) {
        fail({errc::notSent, error});
        return;
    }
    state_ = State::handshaking;
    expectReply();
    handshake_.write(node_.login, unsent_);
    pump();
}

void Connection::close(const Failure& failure) {
    if (state_ == State::closed) return;
    // A lent socket is in use outside any turn, so its borrower closes it.
    if (std::exchange(state_, State::closed) != State::lent) closeTransport();
    healthTimer_.cancel();
    pipeline_.fail(failure);
}

void Connection::closeTransport() {
    context_.monitor.afterTurn(
        [self = shared_from_this()] { self->transport_->post([self] { self->transport_->close(); }); });
}

void Connection::fail(Failure failure) {
    const auto keepAlive = shared_from_this();
    failure.cause = fmt::format("{} {}: {}", isReady() ? "lost the connection to" : "cannot connect to",
                                node_.address.toString(), failure.cause);
    owner_.onClosed(*this, failure);
    close(failure);
}

void Connection::flushSoon() {
    if (state_ != State::onLoop || writing_ || std::exchange(flushPosted_, true)) return;
    runOnLoop([this] {
        flushPosted_ = false;
        pump();
    });
}

/// On the loop: starts whichever of reading, writing and parking is due.
void Connection::pump() {
    if (state_ != State::handshaking && state_ != State::onLoop) return;
    if (!inReactor_ && !transport_->unpark()) {
        fail({errc::notSent, "the event loop has no room for the socket"});
        return;
    }
    inReactor_ = true;

    if (!writing_ && state_ == State::onLoop && options_.queue != nullptr) takeCalls(*options_.queue);
    if (!writing_ && !unsent_.empty()) {
        writing_ = true;
        sending_.swap(unsent_);
        unsent_.clear();
        context_.monitor.afterTurn([self = shared_from_this()] {
            self->transport_->write(self->sending_, [self](const std::string& error) { self->onWritten(error); });
        });
    }

    if (reading_) return;
    if (owesReply() || options_.queue != nullptr) {
        reading_ = true;
        context_.monitor.afterTurn([self = shared_from_this()] {
            self->transport_->read(
                [self](const std::string& error, std::string_view bytes) { self->onRead(error, bytes); });
        });
    } else if (!writing_ && transport_->park()) {
        inReactor_ = false;
        state_ = State::parked;
    }
}

void Connection::takeCalls(CallQueue& queue) {
    if (queue.empty()) return;
    expectReply();
    lastUsedAt_ = context_.monitor.now();
    pipeline_.write(queue, unsent_, lastUsedAt_);
}

void Connection::onWritten(const std::string& error) {
    const Turn turn{context_.monitor};
    writing_ = false;
    if (state_ == State::closed) return;
    if (error.empty()) {
        pump();
    } else {
        fail({errc::notSent, error});
    }
}

void Connection::onRead(const std::string& error, std::string_view bytes) {
    const Failure failure = error.empty() ? reader_.feed(bytes, replies_) : Failure{errc::notSent, error};
    const Turn turn{context_.monitor};
    reading_ = false;
    quietSince_ = context_.monitor.now();
    dispatchReplies(failure);
    pump();
}

void Connection::dispatchReplies(const Failure& parseFailure) {
    for (Reply& reply : replies_) {
        if (state_ == State::closed) break;
        Failure failure;
        if (state_ == State::handshaking) {
            failure = handshake_.read(reply, context_.log);
            if (!failure && handshake_.isDone()) {
                state_ = State::onLoop;
                lastUsedAt_ = context_.monitor.now();
                checkHealth();
                owner_.onReady();
            }
        } else if (!owner_.onPush(reply)) {
            failure = pipeline_.read(std::move(reply));
        }
        if (failure) fail(std::move(failure));
    }
    replies_.clear();
    if (parseFailure && state_ != State::closed) fail(parseFailure);
}

void Connection::lend(Call& call, Caller& caller) {
    state_ = State::lent;
    CallQueue queue;
    queue.push_back(call);
    takeCalls(queue);
    caller.assign([self = shared_from_this()](Caller& borrower) { self->exchangeDirectly(borrower); });
}

void Connection::exchangeDirectly(Caller& caller) {
    unsent_.erase(0, transport_->sendNow(unsent_));
    const std::string_view bytes = unsent_.empty() ? transport_->receiveBriefly() : std::string_view{};
    const Failure failure = reader_.feed(bytes, replies_);

    const Turn turn{context_.monitor, &caller};
    if (state_ == State::closed) {
        closeTransport();
        return;
    }
    if (!bytes.empty()) quietSince_ = context_.monitor.now();
    // Parked before the reply is dispatched, so that the request that follows from it can be lent the same socket.
    if (!failure && replies_.size() == pipeline_.repliesOwed()) {
        state_ = State::parked;
    } else {
        returnToLoop();
    }
    dispatchReplies(failure);
}

void Connection::returnToLoop() {
    state_ = State::onLoop;
    flushSoon();
}

void Connection::expectReply() {
    if (owesReply()) return;
    quietSince_ = context_.monitor.now();
    context_.monitor.scheduleBy(healthTimer_, quietSince_ + options_.patience);
}

/// Traffic does not move the timer. It fires at the earliest time that anything could be due, and looks again.
void Connection::checkHealth() {
    const TimePoint now = context_.monitor.now();
    const Config& config = context_.config;
    if (!isReady() || (owesReply() && now >= quietSince_ + options_.patience)) {
        const Span waited =
            state_ == State::connecting ? options_.connectTimeout : std::min(options_.patience, now - quietSince_);
        fail({errc::notSent, fmt::format("timed out after {} ms without an answer", wholeMilliseconds(waited))});
        return;
    }

    const bool pings = config.pingConnectionInterval > Span::zero();
    if (now >= lastUsedAt_ + config.idleConnectionTimeout) {
        lastUsedAt_ = now;
        const auto keepAlive = shared_from_this();
        if (pipeline_.callsInFlight() == 0) owner_.onIdle(*this);
        if (state_ == State::closed) return;
    }
    if (pings && !owesReply() && now >= quietSince_ + config.pingConnectionInterval) {
        expectReply();
        pipeline_.writeUnheeded(Words{}.add("PING"), unsent_);
        returnToLoop();
    }

    TimePoint next = lastUsedAt_ + config.idleConnectionTimeout;
    if (owesReply()) next = std::min(next, quietSince_ + options_.patience);
    if (pings) next = std::min(next, (owesReply() ? now : quietSince_) + config.pingConnectionInterval);
    context_.monitor.schedule(healthTimer_, next);
}

}  // namespace kvlease::detail
