#include "net/node.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// Below this, one connection is faster than two, because it merges more.
constexpr std::size_t backlogWorthAnotherLane = 128;
/// A caller that must wake more threads than this is slower at it than the I/O thread.
constexpr std::size_t largestLentBatch = 4;
/// With room for the commands that were given up and have not ended yet.
constexpr std::size_t mostBlockingLanes = 128;
constexpr Span leastTimeBetweenReconnects = std::chrono::seconds{1};

std::size_t commandLaneCount(const NetContext& context, const NodeSpec& spec) {
    // Lanes that open only under load must leave room for the minimum, which the direct pool keeps.
    return std::min(context.config.ioThreads, spec.poolSize + 1 - std::max<std::size_t>(spec.minimumIdle, 1));
}

}  // namespace

Node::Node(const NetContext& context, NodeId id, NodeSpec spec, Observer& observer)
    : context_{context},
      id_{id},
      spec_{std::move(spec)},
      observer_{observer},
      grants_{context, spec_, *this, Traffic::command, 0},
      renewals_{context, spec_, *this, Traffic::renewal, 0},
      subscriptions_{context, spec_, *this, Traffic::subscription, context.config.ioThreads - 1},
      direct_{context, spec_, std::max<std::size_t>(spec_.minimumIdle, 1) - 1,
              spec_.poolSize - commandLaneCount(context, spec_), [this] { commands_.front().flush(); }} {
    for (std::size_t index = 0; index < commandLaneCount(context, spec_); ++index) {
        commands_.emplace_back(context, spec_, static_cast<Lane::Observer&>(*this), Traffic::command, index);
    }
}

void Node::open() {
    commands_.front().open();
    if (spec_.replicas) renewals_.open();
}

void Node::close(const Failure& failure) {
    reconnectTimer_.cancel();
    direct_.close(failure);
    for (Lane& lane : commands_) lane.close(failure);
    for (Lane& lane : blocking_) lane.close(failure);
    grants_.close(failure);
    renewals_.close(failure);
    subscriptions_.close(failure);
    observer_.onSubscriptionsLost(id_, std::nullopt);
}

void Node::reconnectSoon() {
    if (context_.monitor.now() < reconnectedAt_ + leastTimeBetweenReconnects) return;
    reconnectedAt_ = context_.monitor.now();
    reconnectTimer_.setAction([this] {
        close({errc::notSent, spec_.address.toString() + " is no longer a master"});
        open();
    });
    context_.monitor.schedule(reconnectTimer_, reconnectedAt_);
}

void Node::submit(Call& call) {
    Lane& first = commands_.front();
    const bool wasIdle = first.isReady() && first.backlog() == 0 && grants_.backlog() == 0;
    Lane& lane = chooseLane(call);
    CallQueue& queue = lane.enqueue(call);

    // Near a server, calls gather behind those of the borrowers as they do behind the lane's own.
    const bool gathers = &lane == &first && first.isNearby();
    if (gathers && first.callsQueued() < first.callsInFlight() + direct_.callsLent()) return;
    const bool suitsCaller = gathers ? first.callsQueued() <= largestLentBatch : wasIdle;
    Caller* const caller = suitsCaller && call.traffic == Traffic::command ? context_.monitor.freeCaller() : nullptr;
    if (caller == nullptr || !direct_.tryLend(queue, *caller)) lane.flush(call.isAwaited);
}

Lane& Node::chooseLane(const Call& call) {
    if (call.traffic == Traffic::blocking) return freeBlockingLane();
    Lane& usual = laneFor(call);
    return &usual == &commands_.front() ? leastLoadedCommandLane() : usual;
}

Lane& Node::laneFor(const Call& call) noexcept {
    if (call.traffic == Traffic::renewal) return renewals_;
    if (call.traffic == Traffic::subscription) return subscriptions_;
    return waitsForReplicas(call) ? grants_ : commands_.front();
}

bool Node::waitsForReplicas(const Call& call) const noexcept {
    return call.request.grantingReply && spec_.replicas && spec_.replicas->expectsToWait();
}

Lane& Node::leastLoadedCommandLane() {
    Lane* best = &commands_.front();
    for (Lane& lane : commands_) {
        if (best->backlog() < backlogWorthAnotherLane) break;
        lane.open();
        if (!lane.isReady()) break;
        if (lane.backlog() < best->backlog()) best = &lane;
    }
    return *best;
}

Lane& Node::freeBlockingLane() {
    const auto free = std::ranges::min_element(
        blocking_, {}, [](const Lane& lane) { return std::pair{lane.backlog(), !lane.isReady()}; });
    if (free != blocking_.end() && (free->backlog() == 0 || blocking_.size() == mostBlockingLanes)) return *free;
    return blocking_.emplace_back(context_, spec_, static_cast<Lane::Observer&>(*this), Traffic::blocking,
                                  blocking_.size());
}

void Node::onLaneReady(Lane& lane) {
    if (&lane == &commands_.front()) direct_.fill();
    observer_.onReconnected();
}

void Node::onLaneLost(Lane& lane) {
    if (&lane == &commands_.front()) direct_.closeParked();
    if (&lane == &subscriptions_) observer_.onSubscriptionsLost(id_, std::nullopt);
    observer_.onConnectionLost();
}

void Node::onLaneIdle(Lane& lane) {
    const bool kept = &lane == &renewals_ || &lane == &subscriptions_ ||
                      (&lane == &commands_.front() && (spec_.minimumIdle > 0 || !direct_.isEmpty()));
    if (!kept) lane.close({});
}

bool Node::onPush(const Reply& reply) {
    const std::vector<Reply>& parts = reply.elements;
    if (parts.size() != 3) return false;
    if (parts[0].text == "message" || parts[0].text == "smessage") {
        observer_.onMessage(parts[1].text, parts[2].text);
        return true;
    }
    if (parts[0].text != "sunsubscribe") return false;
    observer_.onSubscriptionsLost(id_, parts[1].text);  // the server sends this by itself when a slot moves
    return true;
}

}  // namespace kvlease::detail
