#include "coordination/fair_queue.hpp"

#include "coordination/engine.hpp"

#include <kvlease/detail/lock_kinds.hpp>

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

bool isUnlisted(const Waiter& waiter) noexcept { return waiter.ListHook<Unlisted>::is_linked(); }

}  // namespace

/// A join or a refresh. `slot` points to it while it is under way.
class FairQueue::Chore final : public QueueCall {
public:
    Chore(FairQueue& owner, Request initial, Chore*& slot)
        : QueueCall{owner, std::move(initial)}, owner_{owner}, slot_{slot} {
        slot_ = this;
    }

private:
    void onReply(Reply reply) override {
        slot_ = nullptr;
        if (&slot_ == &owner_.refresh_) owner_.onRefreshed(reply.integer);
        if (progress.failures > 0)
            owner_.retryAt = longAgo;  // only an attempt's answer ends the outage that this has reported
        owner_.advance();
    }

    bool keepTrying(const Failure& failure) override {
        owner_.onOutage(*this, failure);
        return owner_.hasWaiters();
    }

    void onFailure(const Failure& failure) override {
        slot_ = nullptr;
        owner_.failAll(failure);
        owner_.advance();
    }

    FairQueue& owner_;
    Chore*& slot_;
};

/// A join that ran after the grant would leave a place that nobody has.
bool FairQueue::isJoining(const Waiter& waiter) const noexcept {
    return join_ != nullptr && waiter.ticket >= joinFrom_ && waiter.ticket <= joinTo_;
}

TimePoint FairQueue::nextAttemptDue() const {
    const bool mayOvertake = join_ != nullptr && isUnlisted(waiters.front());
    // A place that has been given up must go first, or it would get the attempt refused.
    if (mayOvertake || isJoining(waiters.front()) || !vacated_.empty()) return never;
    return ExclusiveQueue::nextAttemptDue();
}

bool FairQueue::mayInherit(const Departure& /*departure*/) const { return !isJoining(waiters.front()); }

Claim FairQueue::makeClaim() {
    Waiter& first = waiters.front();
    if (first.place.empty()) first.place = engine.ownerIds().next(target());
    return {.owner = first.place, .terms = first.terms};
}

bool FairQueue::suits(const Claim& claim, const Waiter& waiter) const { return claim.owner == waiter.place; }

std::int64_t FairQueue::leaveMark() { return waiters.front().waits() ? markLease().count() : 0; }

std::string FairQueue::channel() const {
    const std::string& place = waiters.front().place;
    return place.empty() ? std::string{} : target().channel + ':' + place;
}

void FairQueue::readAnswer(AcquireCall& call, Reply reply) {
    if (reply.integer > granted && hasWaiters() && suits(call.claim, waiters.front())) {
        waiters.front().ListHook<Unlisted>::unlink();
        if (!waiters.front().waits()) waiters.front().place.clear();  // it has not joined
    }
    ExclusiveQueue::readAnswer(call, std::move(reply));
}

void FairQueue::onJoined(Waiter& waiter) {
    if (waiter.waits()) unlisted_.push_back(waiter);
    ExclusiveQueue::onJoined(waiter);
}

void FairQueue::onLeaving(Waiter& waiter) {
    waiter.ListHook<Unlisted>::unlink();
    if (!waiter.place.empty()) vacated_.push_back(std::move(waiter.place));
    if (&waiter != &waiters.front()) return;
    stopListening();
    retryAt = longAgo;
}

/// The grant has used the place up. If the waiter goes on, it needs a new owner id, since the old one is released.
void FairQueue::onClaimSpent(const Claim& claim, bool delivered) {
    if (!hasWaiters() || !suits(claim, waiters.front())) return;
    waiters.front().place.clear();
    stopListening();
    if (!delivered) listAgain();
}

bool FairQueue::tend() {
    for (Chore** const slot : {&join_, &refresh_}) {
        if (*slot == nullptr || hasWaiters() || (*slot)->progress.stage == Call::Stage::sent) continue;
        std::ignore = abandon(*std::exchange(*slot, nullptr));
    }
    if (join_ == nullptr && attempts.empty()) {
        for (std::string& place : std::exchange(vacated_, {})) {
            const Claim claim{std::move(place)};
            removeMark(kind().release(target(), claim));
        }
        // While a release is under way, an unlisted first waiter may be getting the lock.
        if (!unlisted_.empty() && (releases.empty() || !isUnlisted(waiters.front()))) sendJoin();
    }
    if (!anyoneWaits()) {
        refreshTimer_.cancel();
    } else if (refresh_ == nullptr) {
        runtime.monitor().scheduleBy(refreshTimer_, now() + pollInterval());
    }
    return join_ != nullptr || refresh_ != nullptr;
}

void FairQueue::sendJoin() {
    std::string places;
    joinFrom_ = unlisted_.front().ticket;
    for (std::size_t count = 0; count < mostJoinsPerRequest && !unlisted_.empty(); ++count) {
        Waiter& waiter = unlisted_.front();
        unlisted_.pop_front();
        if (waiter.place.empty()) waiter.place = engine.ownerIds().next(target());
        places.append(waiter.place).append(1, ' ');
        joinTo_ = waiter.ticket;
    }
    runtime.router().send(std::make_shared<Chore>(*this, FairLock::join(target(), places, markLease().count()), join_));
}

void FairQueue::sendRefresh() {
    auto call = std::make_shared<Chore>(*this, FairLock::refresh(target(), markLease().count()), refresh_);
    call->traffic = Traffic::renewal;
    runtime.router().send(std::move(call));
}

void FairQueue::onRefreshed(std::int64_t places) {
    const auto listed = std::ranges::count_if(
        waiters, [&](const Waiter& waiter) { return waiter.waits() && !isUnlisted(waiter) && !isJoining(waiter); });
    if (places < listed) listAgain();
}

/// Joining changes nothing for a waiter that still has its place.
void FairQueue::listAgain() {
    unlisted_.clear();
    for (Waiter& waiter : waiters) {
        if (waiter.waits()) unlisted_.push_back(waiter);
    }
}

}  // namespace kvlease::detail
