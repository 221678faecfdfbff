#include "net/connection.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// What a bulk write has made larger is given back.
constexpr std::size_t largestKeptBuffer = std::size_t{4} << 20U;

}  // namespace

Connection::Connection(const NetContext& context, const NodeSpec& server, Owner& owner, Options options)
    : context_{context},
      node_{server},
      owner_{owner},
      options_{options},
      transport_{Transport::create(context, options.loopIndex)},
      pipeline_{*server.sink, server.replicas, options.replicaWait} {}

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
        const CredentialsResolver& resolver = context_.config.credentialsResolver;
        if (!resolver || !node_.resolvesCredentials) {
            connect(node_.address, node_.login);
            return;
        }
        auto login = std::make_shared<Login>(node_.login);
        transport_->offload(
            [login, resolver, server = node_.address.toString()] {
                Credentials credentials = resolver(server);
                login->username = std::move(credentials.username);
                login->password = std::move(credentials.password);
            },
            [weak = weak_from_this(), login](const Failure& failure) {
                const auto self = weak.lock();
                if (!self) return;
                const Turn turn{self->context_.monitor};
                if (self->state_ == State::closed) return;
                if (failure) {
                    self->fail({errc::authenticationFailed, "credentialsResolver failed: " + failure.cause});
                } else {
                    self->connect(self->node_.address, *login);
                }
            });
    });
}

void Connection::connect(const Address& address, Login login) {
    if (options_.onlyListens) login.needsMaster = false;
    context_.monitor.afterTurn([self = shared_from_this(), address, login = std::move(login)] {
        self->transport_->connect(address, self->options_.connectTimeout,
                                  [weak = self->weak_from_this(), login](const Failure& failure) {
                                      if (const auto connection = weak.lock()) connection->onConnected(failure, login);
                                  });
    });
}

void Connection::onConnected(const Failure& failure, const Login& login) {
    const Turn turn{context_.monitor};
    if (state_ == State::closed) return;
    if (failure) {
        fail(failure);
        return;
    }
    state_ = State::handshaking;
    expectReply();
    handshake_.write(login, unsent_);
    pump();
}

void Connection::close(const Failure& failure) {
    if (state_ == State::closed) return;
    state_ = State::closed;
    unlink();
    if (!borrowed_) closeTransport();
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
    if (!canFlush() || std::exchange(flushPosted_, true)) return;
    runOnLoop([this] {
        flushPosted_ = false;
        pump();
    });
}

bool Connection::shouldGather(std::size_t queued) const noexcept {
    return queued < pipeline_.callsInFlight() && isNearby();
}

void Connection::flushAfterTurn() {
    // Behind calls to a distant server nothing gathers, so the hop to the loop is what lets a burst merge.
    if (node_.address.tls || (pipeline_.callsInFlight() > 0 && !isNearby())) {
        flushSoon();
    } else if (canFlush() && !std::exchange(flushPosted_, true)) {
        // In a turn of its own, so that whatever else this one queues goes along.
        context_.monitor.afterTurn([self = shared_from_this()] {
            const Turn turn{self->context_.monitor};
            self->flushPosted_ = false;
            if (self->canFlush()) self->startWriting();
        });
    }
}

/// On the loop; on any thread for a plain socket.
void Connection::startWriting() {
    if (state_ == State::onLoop && options_.queue != nullptr) takeCalls(*options_.queue);
    if (unsent_.empty()) return;
    writing_ = true;
    sending_.swap(unsent_);
    unsent_.clear();
    if (node_.address.tls) {
        writeOnLoop();
        return;
    }
    borrowed_ = true;
    context_.monitor.afterTurn([self = shared_from_this()] { self->writeWithoutBlocking(); });
}

void Connection::writeWithoutBlocking() {
    sending_.erase(0, transport_->sendNow(sending_));
    const Turn turn{context_.monitor};
    if (!endBorrowing()) return;
    if (sending_.empty()) {
        endWriting();
    } else {
        runOnLoop([this] { writeOnLoop(); });
    }
}

void Connection::writeOnLoop() {
    context_.monitor.afterTurn([self = shared_from_this()] {
        self->transport_->write(self->sending_, [self](const Failure& failure) { self->onWritten(failure); });
    });
}

void Connection::onWritten(const Failure& failure) {
    const Turn turn{context_.monitor};
    if (state_ == State::closed) return;
    if (failure) {
        fail(failure);
    } else {
        endWriting();
    }
}

void Connection::endWriting() {
    if (sending_.capacity() > largestKeptBuffer) std::string{}.swap(sending_);
    writing_ = false;
    const bool callsWait = options_.queue != nullptr && !options_.queue->empty() && !shouldGather(1);
    if (callsWait || !unsent_.empty() || !reading_) runOnLoop([this] { pump(); });
}

/// Returns whether the connection is still open.
bool Connection::endBorrowing() {
    borrowed_ = false;
    if (state_ == State::closed) closeTransport();
    return state_ != State::closed;
}

/// On the loop: starts whichever of reading, writing and parking is due.
void Connection::pump() {
    if (state_ != State::handshaking && state_ != State::onLoop) return;
    if (!inReactor_ && !transport_->unpark()) {
        fail({errc::notSent, "the event loop has no room for the socket"});
        return;
    }
    inReactor_ = true;

    if (!writing_) startWriting();
    if (reading_) return;
    if (owesReply() || options_.queue != nullptr) {
        reading_ = true;
        context_.monitor.afterTurn([self = shared_from_this()] {
            self->transport_->read(
                [self](const Failure& failure, std::string_view bytes) { self->onRead(failure, bytes); });
        });
    } else if (!writing_ && transport_->park()) {
        inReactor_ = false;
        state_ = State::parked;
    }
}

void Connection::takeCalls(CallQueue& queue) {
    if (queue.empty() || pipeline_.isStalled()) return;
    expectReply();
    lastUsedAt_ = context_.monitor.now();
    pipeline_.write(queue, unsent_, lastUsedAt_);
}

void Connection::onRead(const Failure& failure, std::string_view bytes) {
    const Failure readFailure = failure ? failure : reader_.feed(bytes, replies_);
    const Turn turn{context_.monitor};
    reading_ = false;
    if (std::exchange(awaitsFirstAnswer_, false))
        fastestAnswer_ = std::min(fastestAnswer_, context_.monitor.now() - quietSince_);
    quietSince_ = context_.monitor.now();
    dispatchReplies(readFailure);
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
                context_.meter.add(*this);
                checkHealth();
                owner_.onReady();
            }
        } else if (!owner_.onPush(reply)) {
            failure = pipeline_.read(std::move(reply), unsent_, context_.monitor.now());
        }
        if (failure) fail(std::move(failure));
    }
    replies_.clear();
    if (parseFailure && state_ != State::closed) fail(parseFailure);
}

void Connection::returnToLoop() {
    state_ = State::onLoop;
    runOnLoop([this] { pump(); });
}

void Connection::expectReply() {
    if (owesReply()) return;
    awaitsFirstAnswer_ = true;
    quietSince_ = context_.monitor.now();
    context_.monitor.scheduleBy(healthTimer_, quietSince_ + options_.patience);
}

TimePoint Connection::silenceLimit() const noexcept {
    return quietSince_ + options_.patience + (pipeline_.isStalled() ? options_.replicaWait : Span::zero());
}

/// Traffic does not move the timer. It fires at the earliest time that anything could be due, and looks again.
void Connection::checkHealth() {
    const TimePoint now = context_.monitor.now();
    const Config& config = context_.config;
    if (!isReady() || (owesReply() && now >= silenceLimit())) {
        const Span waited =
            state_ == State::connecting ? options_.connectTimeout : std::min(options_.patience, now - quietSince_);
        fail({errc::notSent, fmt::format("timed out after {} ms without an answer", inMilliseconds(waited))});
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
    if (owesReply()) next = std::min(next, silenceLimit());
    if (pings) next = std::min(next, (owesReply() ? now : quietSince_) + config.pingConnectionInterval);
    context_.monitor.schedule(healthTimer_, next);
}

}  // namespace kvlease::detail
