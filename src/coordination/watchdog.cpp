#include "coordination/watchdog.hpp"

#include "coordination/eviction_check.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

/// Renewals fall on this many instants per period, so that they share script calls and wake-ups.
constexpr int renewalSlots = 16;
constexpr Span evictionCheckInterval = std::chrono::minutes{1};

std::string_view expiryCause(const Hold& hold) noexcept {
    return hold.claim.terms.renewed ? "it could not be renewed in time" : "its fixed lease ran out";
}

}  // namespace

/// Retries until the hold ends, which abandons it. A fixed lease is only checked, so that its deletion is noticed too.
class Watchdog::Renewal final : public Call {
public:
    Renewal(Watchdog& watchdog, Hold& hold)
        : Call{hold.target->kind->renew(*hold.target, hold.claim,
                                        hold.claim.terms.renewed ? hold.claim.terms.length.count() : 0, 0),
               Traffic::renewal},
          watchdog_{watchdog},
          hold_{hold} {
        if (hold.claim.terms.renewed) request.grantingReply = 1;
    }

private:
    void onReply(Reply reply) override {
        hold_.renewal_ = nullptr;
        if (reply.integer == 0) {
            watchdog_.reportMissing(hold_);
            return;
        }
        watchdog_.record(Event::Type::renewed, hold_, progress.firstSentAt);
        hold_.renewAt_ = watchdog_.nextRenewalAfter(progress.sentAt);
        watchdog_.extend(hold_, progress.sentAt, hold_.claim.terms.renewed ? hold_.claim.terms.length : Span::zero());
    }

    bool keepTrying(const Failure& failure) override {
        watchdog_.reportRenewalFailure(hold_, failure);
        return true;
    }

    void onFailure(const Failure& failure) override {
        hold_.renewal_ = nullptr;
        if (failure.code == errc::wrongType) {
            watchdog_.reportMissing(hold_);
            return;
        }
        watchdog_.reportRenewalFailure(hold_, failure);
        watchdog_.planRenewal(hold_, watchdog_.runtime_.monitor().now() + watchdog_.renewalPeriod() / 3);
    }

    Watchdog& watchdog_;
    Hold& hold_;
};

Watchdog::Watchdog(Runtime& runtime, std::function<void(const Target&)> onLost)
    : runtime_{runtime}, onLost_{std::move(onLost)} {
    runtime_.setFailoverAction([this] { verifyAll(); });
}

void Watchdog::watch(Hold& hold, TimePoint sentAt) {
    if (hold.target->kind->isExclusive()) {
        if (Hold* const previous = exclusiveHolderOf(*hold.target)) reportMissing(*previous);
        holds_[hold.target].push_front(hold);
    } else {
        holds_[hold.target].push_back(hold);
    }
    ++holdCount_;
    hold.timer_.setAction([this, &hold] { onTimer(hold); });
    planRenewal(hold, nextRenewalAfter(sentAt));
}

TimePoint Watchdog::nextRenewalAfter(TimePoint sentAt) const noexcept {
    const TimePoint due = sentAt + renewalPeriod();
    return due - due.time_since_epoch() % (renewalPeriod() / renewalSlots);
}

void Watchdog::planRenewal(Hold& hold, TimePoint due) {
    hold.renewAt_ = due;
    runtime_.monitor().schedule(hold.timer_, std::min(due, hold.validUntil() - warningTime));
}

void Watchdog::onTimer(Hold& hold) {
    if (runtime_.monitor().now() >= hold.validUntil() - warningTime) {
        lose(hold, expiryCause(hold));
        return;
    }
    planRenewal(hold, never);
    hold.renewal_ = std::make_shared<Renewal>(*this, hold);
    runtime_.router().send(hold.renewal_);
}

void Watchdog::extend(Hold& hold, TimePoint sentAt, Span length) {
    if (hold.state_ != Hold::State::held) return;
    if (hold.extendTo(validityEnd(sentAt, length), runtime_.monitor().now())) {
        planRenewal(hold, hold.renewAt_);
    } else {
        lose(hold, expiryCause(hold));
    }
}

void Watchdog::shorten(Hold& hold, TimePoint sentAt, Span length) {
    // A renewal in flight may have run first, and its answer would then promise time that is gone.
    if (const auto renewal = std::exchange(hold.renewal_, nullptr)) {
        runtime_.router().abandon(*renewal);
        verify(hold);
    }
    const TimePoint end = validityEnd(sentAt, length);
    if (TimePoint current = hold.validUntil(); end < current) {
        hold.validUntil_.compare_exchange_strong(current, end);  // it fails only if the hold has just expired
        planRenewal(hold, hold.renewAt_);
    }
}

void Watchdog::reportRenewalFailure(const Hold& hold, const Failure& failure) {
    const TimePoint now = runtime_.monitor().now();
    record(Event::Type::renewalFailed, hold, now, failure.code);
    if (now < nextFailureReportAt_) return;
    nextFailureReportAt_ = now + renewalPeriod();
    runtime_.log().warn("renewal of {} failed, and is retried while its lease lasts: {}", hold.target->describe(),
                        failure.cause);
}

void Watchdog::record(Event::Type type, const Hold& hold, TimePoint since, errc error) {
    runtime_.meter().record(type, hold.target->kind->noun, hold.target->name, runtime_.monitor().now() - since, error);
}

void Watchdog::end(Hold& hold, Hold::State state) {
    const bool isLoss = state == Hold::State::lost;
    record(isLoss ? Event::Type::lost : Event::Type::released, hold, hold.grantedAt, isLoss ? errc::lost : errc{});
    --holdCount_;
    hold.state_ = state;
    hold.validUntil_ = longAgo;
    hold.timer_.cancel();
    if (const auto renewal = std::exchange(hold.renewal_, nullptr)) runtime_.router().abandon(*renewal);
    hold.unlink();
    if (const auto key = holds_.find(hold.target); key->second.empty()) holds_.erase(key);
}

Failure Watchdog::stopWatching(Hold& hold) {
    Failure loss = checkLoss(hold);
    if (loss) return loss;
    end(hold, Hold::State::released);
    for (const auto& group : hold.groupsLost_) *group = std::stop_source{std::nostopstate};
    return {};
}

void Watchdog::lose(Hold& hold, std::string_view cause) {
    if (hold.state_ != Hold::State::held) return;
    end(hold, Hold::State::lost);
    hold.lossCause_ = cause;
    if (hold.lost_.stop_possible()) notifier_.post([source = hold.lost_] { source.request_stop(); });
    for (const auto& group : hold.groupsLost_) {
        if (group->stop_possible()) notifier_.post([source = *group] { source.request_stop(); });
    }
    runtime_.log().warn("lost {}: {}", hold.target->describe(), cause);
    onLost_(*hold.target);
}

void Watchdog::reportMissing(Hold& hold) {
    lose(hold, "the server no longer has it (deleted, evicted, or lost in a restart or failover)");
    const TimePoint now = runtime_.monitor().now();
    if (now < nextEvictionCheckAt_) return;
    nextEvictionCheckAt_ = now + evictionCheckInterval;
    checkEvictionPolicy(runtime_);
}

void Watchdog::verify(Hold& hold) {
    if (hold.state_ == Hold::State::held && !hold.renewal_) planRenewal(hold, runtime_.monitor().now());
}

void Watchdog::verifyAll() {
    for (auto& [target, holds] : holds_) {
        for (Hold& hold : holds) verify(hold);
    }
}

void Watchdog::loseAll(std::string_view cause) {
    while (!holds_.empty()) lose(holds_.begin()->second.front(), cause);
}

Failure Watchdog::checkLoss(Hold& hold) {
    if (!hold.isValidAt(runtime_.monitor().now())) lose(hold, expiryCause(hold));
    if (hold.state_ != Hold::State::lost) return {};
    return hold.target->blame({errc::lost, std::string{hold.lossCause_}});
}

void Watchdog::watchMembers(const Hold& group) {
    const auto isReleased = [](const auto& member) { return member->state_ == Hold::State::released; };
    if (std::ranges::any_of(group.members, isReleased)) return;
    const auto source = std::make_shared<std::stop_source>(group.lost_);
    for (const auto& member : group.members) {
        std::erase_if(member->groupsLost_, [](const auto& other) { return !other->stop_possible(); });
        member->groupsLost_.push_back(source);
    }
}

std::stop_token Watchdog::lostToken(const std::shared_ptr<Hold>& hold) {
    const bool isLost = std::ranges::any_of(partsOf(hold), [&](const auto& part) { return bool{checkLoss(*part)}; });
    if (!hold->lost_.stop_possible()) {
        hold->lost_ = std::stop_source{};
        if (isLost) hold->lost_.request_stop();  // it has no callbacks yet
        if (!hold->members.empty()) watchMembers(*hold);
    }
    return hold->lost_.get_token();
}

Hold* Watchdog::exclusiveHolderOf(const Target& target) {
    const auto key = holds_.find(&target);
    return key != holds_.end() && key->second.front().target->kind->isExclusive() ? &key->second.front() : nullptr;
}

std::vector<Hold*> Watchdog::holdsOf(const Target& target) {
    std::vector<Hold*> holds;
    if (const auto key = holds_.find(&target); key != holds_.end()) {
        for (Hold& hold : key->second) holds.push_back(&hold);
    }
    return holds;
}

}  // namespace kvlease::detail
