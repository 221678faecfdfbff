#include "coordination/wait_queues.hpp"

#include "coordination/fair_queue.hpp"
#include "coordination/gate_queue.hpp"
#include "coordination/pop_queue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace kvlease::detail {

namespace {

std::unique_ptr<WaitQueue> makeQueue(Demand demand, KeyQueues& siblings) {
    switch (demand.target->kind->admission) {
        case Admission::exclusive: return std::make_unique<ExclusiveQueue>(std::move(demand), siblings);
        case Admission::fair: return std::make_unique<FairQueue>(std::move(demand), siblings);
        case Admission::gate: return std::make_unique<GateQueue>(std::move(demand), siblings);
        case Admission::pop: return std::make_unique<PopQueue>(std::move(demand), siblings);
        default: return std::make_unique<SharedQueue>(std::move(demand), siblings);
    }
}

}  // namespace

bool Demand::sharesQueueWith(const Demand& other) const noexcept {
    // With one attempt at a time, each can ask for the terms of whoever is first.
    const bool termsSuit = target->kind->isExclusive() || terms == other.terms;
    return termsSuit && permits == other.permits && under == other.under &&
           (target == other.target ||
            (*target->kind == *other.target->kind && target->settings == other.target->settings));
}

KeyQueues::KeyQueues() = default;

KeyQueues::~KeyQueues() = default;

Ticket KeyQueues::oldestRelease() const noexcept {
    Ticket oldest = std::numeric_limits<Ticket>::max();
    for (const auto& queue : queues_) oldest = std::min(oldest, queue->oldestRelease());
    return oldest;
}

bool KeyQueues::hasWaitersBeside(const WaitQueue& queue) const noexcept {
    return std::ranges::any_of(queues_,
                               [&](const auto& other) { return other.get() != &queue && other->hasWaiters(); });
}

void KeyQueues::onReleaseEnded(const WaitQueue& source) {
    while (!followers_.empty() && followers_.front().ticket < oldestRelease()) {
        Follower& follower = followers_.front();
        followers_.pop_front();
        follower.onReleasesDone();
    }
    for (const auto& queue : queues_) {
        if (queue.get() != &source && queue->hasWaiters()) queue->advance();
    }
}

void KeyQueues::onReleaseDelayed(const WaitQueue& source, const Failure& failure) {
    for (auto next = followers_.begin(); next != followers_.end();) next++->onReleaseDelayed(failure);
    for (const auto& queue : queues_) {
        if (queue.get() != &source) queue->onSiblingDelayed(failure);
    }
}

WaitQueue& WaitQueues::of(Demand demand) {
    KeyQueues& siblings = keys_.try_emplace(demand.target).first->second;
    for (const auto& queue : siblings.queues_) {
        if (queue->demand().sharesQueueWith(demand)) return *queue;
    }
    return *siblings.queues_.emplace_back(makeQueue(std::move(demand), siblings));
}

void WaitQueues::erase(const WaitQueue& queue) {
    const auto key = keys_.find(queue.demand().target);
    auto& queues = key->second.queues_;
    if (queues.size() == 1) {
        keys_.erase(key);
    } else {
        queues.erase(std::ranges::find(queues, &queue, &std::unique_ptr<WaitQueue>::get));
    }
    if (keys_.empty() && onEmpty_) std::exchange(onEmpty_, nullptr)();
}

void WaitQueues::release(Hold& hold, std::shared_ptr<Operation> caller) {
    of({hold.target, hold.claim.terms, hold.claim.permits}).release(hold, std::move(caller));
}

bool WaitQueues::follow(const Target& target, Follower& follower) {
    const auto key = keys_.find(&target);
    if (key == keys_.end()) return false;
    follower.ticket = nextTicket();
    if (follower.ticket < key->second.oldestRelease()) return false;
    key->second.followers_.push_back(follower);
    return true;
}

void WaitQueues::forEachWithWaiters(const Target& target, void (WaitQueue::*action)()) const {
    const auto key = keys_.find(&target);
    if (key == keys_.end()) return;
    for (const auto& queue : key->second.queues_) {
        if (queue->hasWaiters()) ((*queue).*action)();
    }
}

void WaitQueues::wake(const Target& target) const { forEachWithWaiters(target, &WaitQueue::wake); }

void WaitQueues::wakeSoon(const Target& target) const { forEachWithWaiters(target, &WaitQueue::wakeSoon); }

void WaitQueues::whenEmpty(std::function<void()> action) {
    if (keys_.empty()) {
        action();
    } else {
        onEmpty_ = std::move(action);
    }
}

}  // namespace kvlease::detail
