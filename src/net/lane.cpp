#include "net/lane.hpp"

#include "core/backoff.hpp"

#include <algorithm>

namespace kvlease::detail {

Lane::Lane(const NetContext& context, const NodeSpec& node, Observer& observer, Traffic traffic, std::size_t loopIndex)
    : context_{context}, node_{node}, observer_{observer}, traffic_{traffic}, loopIndex_{loopIndex} {}

void Lane::open() {
    if (!isOpen()) connect();
}

void Lane::connect() {
    const Config& config = context_.config;
    Connection::Options options{.loopIndex = loopIndex_,
                                .connectTimeout = config.connectTimeout,
                                .patience = config.timeout,
                                .replicaWait = config.slavesSyncTimeout,
                                .onlyListens = traffic_ == Traffic::subscription,
                                .queue = &queue_};
    if (traffic_ == Traffic::renewal) {
        // A silent connection must be replaced while the leases last. Doubling lets a slow link connect in the end.
        const Span quarterLease = Span{config.lockWatchdogTimeout} / 4;
        options.connectTimeout = doubled(quarterLease, failedConnects_, options.connectTimeout);
        options.patience = doubled(quarterLease, failedConnects_, options.patience);
        options.replicaWait = std::min(options.replicaWait, quarterLease);
    }
    connection_ = std::make_shared<Connection>(context_, node_, static_cast<Owner&>(*this), options);
    connection_->open();
}

void Lane::close(const Failure& failure) {
    reconnectTimer_.cancel();
    backoff_ = {};
    failedConnects_ = 0;
    connectFailure_ = {};
    if (const auto connection = std::exchange(connection_, nullptr)) connection->close(failure);
    failQueued(failure);
}

CallQueue& Lane::enqueue(Call& call) {
    queuedSinceEmpty_ = callsQueued() + 1;
    queue_.push_back(call);
    return queue_;
}

void Lane::flush(bool isAwaited) {
    if (queue_.empty()) return;
    open();
    if (!connection_ || connection_->shouldGather(queuedSinceEmpty_)) return;
    if (isAwaited) {
        connection_->flushAfterTurn();
    } else {
        connection_->flushSoon();
    }
}

void Lane::failQueued(const Failure& failure) {
    CallQueue failed;
    failed.swap(queue_);
    while (!failed.empty()) {
        Call& call = failed.front();
        failed.pop_front();
        node_.sink->onAttemptFailed(call, failure);
    }
}

void Lane::onReady() {
    if (std::exchange(reportedTrouble_, false)) {
        context_.log.info("connected to {} again", node_.address.toString());
        context_.meter.record(Event::Type::reconnected, {}, node_.address.toString());
    }
    backoff_ = {};
    failedConnects_ = 0;
    connectFailure_ = {};
    observer_.onLaneReady(*this);
}

void Lane::onClosed(Connection& connection, const Failure& failure) {
    const bool wasReady = connection.isReady();
    connection_ = nullptr;
    const Span pause = std::min(backoff_.next(context_.config.reconnectionDelay), longestPause(context_.config));
    context_.monitor.schedule(reconnectTimer_, context_.monitor.now() + pause);
    if (wasReady) {
        context_.log.warn("{}", failure.cause);
        context_.meter.record(Event::Type::connectionLost, {}, node_.address.toString(), {}, failure.code);
        reportedTrouble_ = true;
        observer_.onLaneLost(*this);
        return;
    }
    if (reportedTrouble_ && failure.cause != connectFailure_.cause) context_.log.warn("{}", failure.cause);
    ++failedConnects_;
    connectFailure_ = failure;
    failQueued(failure);
}

void Lane::onIdle(Connection& /*connection*/) {
    if (queue_.empty()) observer_.onLaneIdle(*this);
}

bool Lane::onPush(const Reply& reply) { return traffic_ == Traffic::subscription && observer_.onPush(reply); }

}  // namespace kvlease::detail
