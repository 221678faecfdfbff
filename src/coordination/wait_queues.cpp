#include "coordination/wait_queues.hpp"

#include "coordination/fair_queue.hpp"
#include "coordination/gate_queue.hpp"
#include "coordination/permit_queue.hpp"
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
        case Admission::permits: return std::make_unique<PermitQueue>(std::move(demand), siblings);
        case Admission::gate: return std::make_unique<GateQueue>(std::move(demand), siblings);
        case Admission::pop: return std::make_unique<PopQueue>(std::move(demand), siblings);
        default: return std::make_unique<SharedQueue>(std::move(demand), siblings);
    }
}

/// From the back, where nearly all belong.
template <class List, class TicketOf>
void insertInOrder(List& list, typename List::reference element, TicketOf ticketOf) {
    const auto earlier = std::find_if(list.rbegin(), list.rend(),
                                      [&](const auto& other) { return ticketOf(other) <= ticketOf(element); });
    list.insert(earlier.base(), element);
}

}  // namespace

Demand::Key Demand::key() const noexcept {
    // With one attempt at a time, each can ask for the terms of whoever is first.
    const LeaseTerms common = target->kind->isExclusive() ? LeaseTerms{} : terms;
    return {permits, common.length, common.renewed, under.get()};
}

KeyQueues::KeyQueues() = default;

KeyQueues::~KeyQueues() = default;

Ticket KeyQueues::oldestRelease() const noexcept {
    return releases_.empty() ? std::numeric_limits<Ticket>::max() : releases_.front().departure.ticket;
}

bool KeyQueues::hasWaitersBeside(const WaitQueue& queue) const noexcept {
    return std::ranges::any_of(
        queues_, [&](const auto& other) { return other.second.get() != &queue && other.second->hasWaiters(); });
}

void KeyQueues::add(ReleaseCall& release) {
    insertInOrder(releases_, release, [](const ReleaseCall& call) { return call.departure.ticket; });
}

bool KeyQueues::follow(Follower& follower) {
    if (follower.ticket < oldestRelease()) return false;
    insertInOrder(followers_, follower, [](const Follower& other) { return other.ticket; });
    return true;
}

void KeyQueues::onReleaseEnded() {
    while (!followers_.empty() && followers_.front().ticket < oldestRelease()) {
        Follower& follower = followers_.front();
        followers_.pop_front();
        follower.onReleasesDone();
    }
}

void KeyQueues::onReleaseDelayed(const ReleaseCall& release, const Follower& itsQueue, const Failure& failure) {
    if (&release != &releases_.front()) return;  // one outage must count once
    for (auto next = followers_.begin(); next != followers_.end();) {
        Follower& follower = *next++;
        if (&follower != &itsQueue) follower.onReleaseDelayed(failure);
    }
}

WaitQueue& WaitQueues::of(Demand demand) {
    KeyQueues& siblings = keys_.try_emplace(demand.target).first->second;
    const Demand::Key key = demand.key();
    auto [next, end] = siblings.queues_.equal_range(key);
    for (const Target& wanted = *demand.target; next != end; ++next) {
        const Target& target = next->second->target();
        if (&target == &wanted || (*target.kind == *wanted.kind && target.settings == wanted.settings))
            return *next->second;
    }
    return *siblings.queues_.emplace_hint(end, key, makeQueue(std::move(demand), siblings))->second;
}

void WaitQueues::erase(const WaitQueue& queue) {
    const auto key = keys_.find(queue.demand().target);
    auto& queues = key->second.queues_;
    if (queues.size() == 1) {
        keys_.erase(key);
    } else {
        queues.erase(std::find_if(queues.lower_bound(queue.demand().key()), queues.end(),
                                  [&](const auto& entry) { return entry.second.get() == &queue; }));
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
    return key->second.follow(follower);
}

PermitQueue* WaitQueues::waitingFor(const Target& semaphore, std::int64_t permits) const {
    const auto key = keys_.find(&semaphore);
    if (key == keys_.end()) return nullptr;
    for (const auto& [demand, queue] : key->second.queues_) {
        if (queue->demand().permits == permits && queue->kind() == *semaphore.kind)
            return dynamic_cast<PermitQueue*>(queue.get());
    }
    return nullptr;
}

void WaitQueues::forEachWithWaiters(const Target& target, void (WaitQueue::*action)()) const {
    const auto key = keys_.find(&target);
    if (key == keys_.end()) return;
    for (const auto& [demand, queue] : key->second.queues_) {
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
