#include "coordination/engine.hpp"
#include "coordination/permit_queue.hpp"
#include "runtime/request_operation.hpp"

#include <kvlease/detail/guard.hpp>
#include <kvlease/detail/semaphore_kinds.hpp>
#include <kvlease/detail/tasks.hpp>

#include <utility>
#include <vector>

namespace kvlease::detail {

namespace {

bool hasAnyPermitOf(const Hold& hold, std::string_view ids) {
    if (hold.target->kind->ownerForm != OwnerForm::binary) return false;
    const std::string_view prefix = std::string_view{hold.claim.owner}.substr(0, LeasedPermits::claimPrefixSize);
    for (; !ids.empty(); ids.remove_prefix(LeasedPermits::idSize)) {
        if (ids.starts_with(prefix)) return true;
    }
    return false;
}

class Command final : public RequestOperation, Follower {
public:
    explicit Command(CommandTask task)
        : RequestOperation{task.target->engine->runtime(), std::move(task.request)},
          target_{std::move(task.target)},
          refusal_{std::move(task.refusal)},
          limit_{std::move(task.limitsHolds)},
          passablePermits_{task.passablePermits},
          wakesWaiters_{task.wakesWaiters},
          isRelease_{task.isRelease} {
        progress.sendAlone = target_->guard.has_value();
    }

    [[nodiscard]] bool isRelease() const noexcept override { return isRelease_; }

private:
    void start() override {
        if (refusal_) {
            onFailure(refusal_);
        } else if (!target_->engine->queues().follow(*target_, *this)) {
            onReleasesDone();
        }
    }

    void onAborted() override {
        Follower::unlink();
        RequestOperation::onAborted();
    }

    void onReleasesDone() override {
        if (limit_) noteAffectedHolds();
        PermitQueue* const queue = heirs();
        isOffered_ = queue != nullptr;
        if (!isOffered_ || !queue->offer(shared_from_this(), [this] { sendRequest(); })) sendRequest();
    }

    void sendRequest() {
        isOffered_ = false;
        RequestOperation::start();
    }

    [[nodiscard]] bool mayTakeEffect() const noexcept override {
        return isOffered_ || RequestOperation::mayTakeEffect();
    }

    [[nodiscard]] PermitQueue* heirs() const {
        return passablePermits_ > 0 ? target_->engine->queues().waitingFor(*target_, passablePermits_) : nullptr;
    }

    void onReleaseDelayed(const Failure& failure) override {
        ++progress.failures;
        if (!keepTrying(failure)) abort({errc::notSent, failure.cause});
    }

    void onReply(Reply reply) override {
        if (PermitQueue* const queue = heirs()) queue->onPermitsFreed(reply.integer);
        const bool tookEffect = reply.integer != 0;
        RequestOperation::onReply(std::move(reply));
        for (const auto& weak : affected_) {
            if (const auto hold = weak.lock()) applyLimit(*hold, tookEffect);
        }
        if (wakesWaiters_) target_->engine->queues().wake(*target_);
    }

    void onFailure(const Failure& failure) override {
        RequestOperation::onFailure(target_->blame(failure));
        for (const auto& weak : affected_) {
            if (const auto hold = weak.lock(); hold && progress.mayHaveRun) target_->engine->watchdog().verify(*hold);
        }
        if (failure.code != errc::lost || refusal_ || !target_->guard) return;
        for (const auto& hold : partsOf(*target_->guard)) target_->engine->watchdog().verify(*hold);
    }

    /// Only a hold that is older than the request is sure to be one that it affects.
    void noteAffectedHolds() {
        Watchdog& watchdog = target_->engine->watchdog();
        for (Hold* const hold : watchdog.holdsOf(*target_)) {
            if (limit_->permitIds && !hasAnyPermitOf(*hold, *limit_->permitIds)) continue;
            affected_.push_back(hold->weak_from_this());
            // Now, because the reply may be lost.
            if (timeLeft() > Span::zero()) watchdog.shorten(*hold, runtime().monitor().now(), timeLeft());
        }
    }

    void applyLimit(Hold& hold, bool tookEffect) {
        Watchdog& watchdog = target_->engine->watchdog();
        if (!tookEffect) {
            watchdog.verify(hold);
        } else if (timeLeft() == Span::zero()) {
            watchdog.lose(hold, "it was unlocked by force");
        } else {
            watchdog.shorten(hold, progress.sentAt, timeLeft());
            if (limit_->permitIds && hold.claim.permits == 1) watchdog.extend(hold, progress.sentAt, timeLeft());
        }
    }

    [[nodiscard]] Span timeLeft() const noexcept { return limit_->timeLeft.value(); }

    const SharedTarget target_;
    const Failure refusal_;
    const std::optional<HoldLimit> limit_;
    const std::int64_t passablePermits_;
    const bool wakesWaiters_;
    const bool isRelease_;
    /// Its permits are on their way to a local waiter.
    bool isOffered_ = false;
    std::vector<std::weak_ptr<Hold>> affected_;
};

}  // namespace

std::shared_ptr<Operation> makeOperation(CommandTask task) {
    if (task.target->guard && !task.refusal) applyGuard(task);
    return std::make_shared<Command>(std::move(task));
}

}  // namespace kvlease::detail
