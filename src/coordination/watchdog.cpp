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
        : Call{Request::run(*hold.target->kind->renew, Resend::harmless, hold.target->key, hold.claim.owner,
                            hold.claim.terms.renewed ? hold.claim.terms.length.count() : 0),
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

Watchdog::Watchdog(Runtime& runtime, std::function<void(const LockTarget&)> onLost)
    : runtime_{runtime}, onLost_{std::move(onLost)} {
    runtime_.setFailoverAction([this] { verifyAll(); });
}

void Watchdog::watch(Hold& hold, TimePoint sentAt) {
    holds_.emplace(hold.target.get(), &hold);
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
    if (hold.extendTo(validityEnd(sentAt, length), runtime_.monitor().now())) {
        planRenewal(hold, hold.renewAt_);
    } else {
        lose(hold, expiryCause(hold));
    }
}

void Watchdog::reportRenewalFailure(const Hold& hold, const Failure& failure) {
    const TimePoint now = runtime_.monitor().now();
    if (now < nextFailureReportAt_) return;
    nextFailureReportAt_ = now + renewalPeriod();
    runtime_.log().warn("renewal of lock {} failed, and is retried while its lease lasts: {}", quote(hold.target->key),
                        failure.cause);
}

void Watchdog::end(Hold& hold, Hold::State state) {
    hold.state_ = state;
    hold.validUntil_ = longAgo;
    hold.timer_.cancel();
    if (const auto renewal = std::exchange(hold.renewal_, nullptr)) runtime_.router().abandon(*renewal);
    holds_.erase(hold.target.get());
}

Failure Watchdog::stopWatching(Hold& hold) {
    Failure loss = checkLoss(hold);
    if (!loss) end(hold, Hold::State::released);
    return loss;
}

void Watchdog::lose(Hold& hold, std::string_view cause) {
    if (hold.state_ != Hold::State::held) return;
    end(hold, Hold::State::lost);
    hold.lossCause_ = cause;
    if (hold.lost_.stop_possible()) notifier_.post([source = hold.lost_] { source.request_stop(); });
    runtime_.log().warn("lost lock {}: {}", quote(hold.target->key), cause);
    onLost_(*hold.target);
}

void Watchdog::reportMissing(Hold& hold) {
    lose(hold, "the server no longer has it (deleted, evicted, or lost in a restart or failover)");
    const TimePoint now = runtime_.monitor().now();
    if (now < nextEvictionCheckAt_) return;
    nextEvictionCheckAt_ = now + evictionCheckInterval;
    checkEvictionPolicy(runtime_);
}

void Watchdog::verifyAll() {
    for (const auto& [target, hold] : holds_) {
        if (!hold->renewal_) planRenewal(*hold, runtime_.monitor().now());
    }
}

void Watchdog::loseAll(std::string_view cause) {
    while (!holds_.empty()) lose(*holds_.begin()->second, cause);
}

Failure Watchdog::checkLoss(Hold& hold) {
    if (!hold.isValidAt(runtime_.monitor().now())) lose(hold, expiryCause(hold));
    if (hold.state_ != Hold::State::lost) return {};
    return {errc::lost, fmt::format("lock {}: {}", quote(hold.target->key), hold.lossCause_)};
}

std::stop_token Watchdog::lostToken(Hold& hold) {
    const bool isLost = static_cast<bool>(checkLoss(hold));
    if (!hold.lost_.stop_possible()) {
        hold.lost_ = std::stop_source{};
        if (isLost) hold.lost_.request_stop();  // it has no callbacks yet
    }
    return hold.lost_.get_token();
}

Hold* Watchdog::holderOf(const LockTarget& target) const {
    const auto found = holds_.find(&target);
    return found == holds_.end() ? nullptr : found->second;
}

}  // namespace kvlease::detail
