#include "net/node.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// Below this, one connection is faster than two, because it merges more.
constexpr std::size_t backlogWorthAnotherLane = 128;

std::size_t commandLaneCount(const NetContext& context, const NodeSpec& spec) {
    // Lanes that open only under load must leave room for the minimum, which the direct pool keeps.
    return std::min(context.config.ioThreads, spec.poolSize + 1 - std::max<std::size_t>(spec.minimumIdle, 1));
}

}  // namespace

Node::Node(const NetContext& context, NodeSpec spec, Observer& observer)
    : context_{context},
      spec_{std::move(spec)},
      observer_{observer},
      renewals_{context, spec_, *this, Traffic::renewal, 0},
      subscriptions_{context, spec_, *this, Traffic::subscription, context.config.ioThreads - 1},
      direct_{context, spec_, std::max<std::size_t>(spec_.minimumIdle, 1) - 1,
              spec_.poolSize - commandLaneCount(context, spec_)} {
    for (std::size_t index = 0; index < commandLaneCount(context, spec_); ++index) {
        commands_.emplace_back(context, spec_, static_cast<Lane::Observer&>(*this), Traffic::command, index);
    }
}

void Node::open() {
    commands_.front().open();
    renewals_.open();
}

void Node::close(const Failure& failure) {
    direct_.close(failure);
    for (Lane& lane : commands_) lane.close(failure);
    renewals_.close(failure);
    subscriptions_.close(failure);
}

void Node::submit(Call& call) {
    if (call.traffic != Traffic::command) {
        laneFor(call.traffic).submit(call);
        return;
    }
    Caller* const caller = context_.monitor.freeCaller();
    const Lane& first = commands_.front();
    if (caller != nullptr && first.isReady() && first.backlog() == 0 && direct_.tryLend(call, *caller)) return;
    leastLoadedCommandLane().submit(call);
}

Lane& Node::laneFor(Traffic traffic) noexcept {
    if (traffic == Traffic::command) return commands_.front();
    return traffic == Traffic::renewal ? renewals_ : subscriptions_;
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

void Node::onLaneReady(Lane& lane) {
    if (&lane == &commands_.front()) direct_.fill();
    observer_.onReconnected();
}

void Node::onLaneLost(Lane& lane) {
    if (&lane == &commands_.front()) direct_.closeParked();
    if (&lane == &subscriptions_) observer_.onSubscriptionsLost();
}

void Node::onLaneIdle(Lane& lane) {
    const bool kept = &lane == &renewals_ || &lane == &subscriptions_ ||
                      (&lane == &commands_.front() && (spec_.minimumIdle > 0 || !direct_.isEmpty()));
    if (!kept) lane.close({});
}

bool Node::onPush(const Reply& reply) {
    const std::vector<Reply>& parts = reply.elements;
    if (parts.size() != 3 || parts[0].text != "message") return false;
    observer_.onMessage(parts[1].text, parts[2].text);
    return true;
}

}  // namespace kvlease::detail
