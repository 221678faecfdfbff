#include "coordination/engine.hpp"
#include "runtime/composite_operation.hpp"

#include <kvlease/detail/checks.hpp>
#include <kvlease/detail/tasks.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

/// Takes a read hold under the write hold, and then releases that.
class Downgrade final : public CompositeOperation {
public:
    explicit Downgrade(DowngradeTask task)
        : CompositeOperation{task.target->engine->runtime()}, task_{std::move(task)} {}

private:
    void start() override {
        const Target& lock = *task_.target;
        if (!task_.hold.get()) {
            finish({lock.blame({errc::invalidArgument, "only a write lock can be downgraded"})});
            return;
        }
        write_ = task_.hold.take();
        failure_ = lock.engine->watchdog().checkLoss(*write_);
        if (failure_) {
            onRoundDone();
            return;
        }
        const LeaseTerms terms = write_->claim.terms;
        run(makeOperation(AcquireTask{.target = asKind(lock, lock.kind->downgradesTo()),
                                      .wait = noWait,
                                      .lease = terms.renewed ? std::nullopt : std::optional{FixedLease{terms.length}},
                                      .under = write_}),
            [this](Outcome& outcome) {
                read_ = outcome.hold.take();
                failure_ = std::move(outcome.failure);
            });
    }

    void onRoundDone() override {
        if (failure_ || runtime().isClosed()) {
            letGo();
            finish({firstOf(std::move(failure_), runtime().refusal())});
        } else if (write_) {
            run(makeOperation(ReleaseTask{HoldHandle{std::move(write_)}}),
                [this](Outcome& outcome) { failure_ = std::move(outcome.failure); });
        } else {
            finish({.hold = HoldHandle{std::move(read_)}});
        }
    }

    void onAborted() override {
        CompositeOperation::onAborted();
        letGo();
    }

    void letGo() {
        for (const auto& hold : {std::move(write_), std::move(read_)}) {
            if (hold) task_.target->engine->queues().release(*hold);
        }
    }

    DowngradeTask task_;
    std::shared_ptr<Hold> write_;
    std::shared_ptr<Hold> read_;
    Failure failure_;
};

}  // namespace

DowngradeTask::DowngradeTask(HoldHandle& lease) : target{lease.get() ? lease.get()->target : nullptr} {
    if (target && target->kind->downgradesTo != nullptr) hold = std::move(lease);
}

std::shared_ptr<Operation> makeOperation(DowngradeTask task) {
    return task.target ? std::make_shared<Downgrade>(std::move(task)) : nullptr;
}

}  // namespace kvlease::detail
