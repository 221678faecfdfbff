#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"
#include "runtime/request_operation.hpp"

#include <kvlease/detail/tasks.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

class LockCommand final : public RequestOperation, Follower {
public:
    explicit LockCommand(CommandTask task)
        : RequestOperation{task.target->engine->runtime(), std::move(task.request)},
          target_{std::move(task.target)},
          evictsHolder_{task.evictsHolder},
          isRelease_{task.isRelease} {}

    [[nodiscard]] bool isRelease() const noexcept override { return isRelease_; }

private:
    void start() override {
        WaitQueue* const queue = target_->engine->queues().find(*target_);
        if (queue == nullptr || !queue->follow(*this)) onReleasesDone();
    }

    void onAborted() override {
        Follower::unlink();
        RequestOperation::onAborted();
    }

    void onReleasesDone() override {
        // Only a hold that is older than the request is sure to be the one that it evicts.
        Hold* const holder = evictsHolder_ ? target_->engine->watchdog().holderOf(*target_) : nullptr;
        if (holder != nullptr) evicted_ = holder->weak_from_this();
        RequestOperation::start();
    }

    void onReleaseDelayed(const Failure& failure) override {
        ++progress.failures;
        if (!keepTrying(failure)) abort({errc::notSent, failure.cause});
    }

    void onReply(Reply reply) override {
        RequestOperation::onReply(std::move(reply));
        if (const auto hold = evicted_.lock()) target_->engine->watchdog().lose(*hold, "it was unlocked by force");
        if (evictsHolder_) target_->engine->queues().wakeSoon(*target_);
    }

    void onFailure(const Failure& failure) override {
        finish({{failure.code, fmt::format("lock {}: {}", quote(target_->key), failure.cause)}});
    }

    const SharedTarget target_;
    const bool evictsHolder_;
    const bool isRelease_;
    std::weak_ptr<Hold> evicted_;
};

}  // namespace

std::shared_ptr<Operation> makeOperation(CommandTask task) { return std::make_shared<LockCommand>(std::move(task)); }

}  // namespace kvlease::detail
