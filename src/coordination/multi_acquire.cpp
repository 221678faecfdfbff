#include "coordination/multi_acquire.hpp"

#include "coordination/engine.hpp"
#include "coordination/recount.hpp"
#include "runtime/composite_operation.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace kvlease::detail {

namespace {

/// Tries the missing members all at once. If one is busy, it lets go of those after it and waits for that one. Since
/// every multi-lock has its members in the same order, none waits for what another holds while that waits for it.
class MultiAcquire final : public CompositeOperation {
public:
    explicit MultiAcquire(AcquireTask task)
        : CompositeOperation{task.target->engine->runtime()}, task_{std::move(task)}, held_(members().size()) {}

private:
    void start() override {
        deadline_ = task_.wait ? now() + task_.wait->value() : never;
        failure_ = checkLease(task_.lease);
        const bool isBusyHere = engine().watchdog().exclusiveHolderOf(*members().front()) != nullptr;
        if (failure_) {
            giveUp();
        } else if (isBusyHere) {
            waitFor(0);
        } else {
            tryMissing();
        }
    }

    void onRoundDone() override {
        for (auto& hold : held_) {
            if (hold && !hold->isValidAt(now())) letGo(hold);
        }
        const auto missing = static_cast<std::size_t>(std::ranges::find(held_, nullptr) - held_.begin());
        if (failure_ || timedOut_) {
            giveUp();
        } else if (missing < held_.size()) {
            pursue(missing);
        } else if (task_.lease && std::exchange(hasWaited_, false)) {
            restartLeases();
        } else {
            finish({.hold = HoldHandle{std::make_shared<Hold>(task_.target, std::move(held_))}});
        }
    }

    void pursue(std::size_t missing) {
        if (missing > busy_) {
            tryMissing();
        } else if (now() < deadline_ || (missing == busy_ && tryFailed_)) {
            waitFor(missing);
        } else {
            giveUp();
        }
    }

    void tryMissing() {
        busy_ = held_.size();
        tryFailed_ = false;
        for (std::size_t index = 0; index < held_.size(); ++index) {
            if (held_[index]) continue;
            run(step(index, noWait), [this, index](Outcome& outcome) {
                held_[index] = outcome.hold.take();
                if (held_[index] || index > busy_) return;
                busy_ = index;
                tryFailed_ = static_cast<bool>(outcome.failure);
                // A call that waits must ride out an outage, which is the waiting step's job.
                if (task_.wait && task_.wait->value() <= Span::zero()) failure_ = std::move(outcome.failure);
            });
        }
    }

    void waitFor(std::size_t index) {
        std::ranges::for_each(held_.begin() + static_cast<std::ptrdiff_t>(index), held_.end(),
                              [this](auto& hold) { letGo(hold); });
        busy_ = index;
        tryFailed_ = false;
        hasWaited_ = hasWaited_ || index > 0;
        const auto wait = task_.wait ? std::optional<Duration>{deadline_ - now()} : std::nullopt;
        run(step(index, wait), [this, index](Outcome& outcome) {
            held_[index] = outcome.hold.take();
            timedOut_ = !held_[index];
            failure_ = std::move(outcome.failure);
        });
    }

    /// The members that were held during a wait have used up part of their fixed lease.
    void restartLeases() {
        for (const auto& hold : held_) {
            run(makeRecount(hold, 0, hold->claim.terms.length), [this](Outcome& outcome) {
                if (outcome.failure && outcome.failure.code != errc::lost) failure_ = std::move(outcome.failure);
            });
        }
    }

    [[nodiscard]] std::shared_ptr<Operation> step(std::size_t index, std::optional<Duration> wait) const {
        return makeOperation(AcquireTask{members()[index], wait, task_.lease});
    }

    void giveUp() {
        letAllGo();
        finish({std::move(failure_)});
    }

    void onAborted() override {
        CompositeOperation::onAborted();
        letAllGo();
    }

    void letAllGo() {
        for (auto& hold : held_) letGo(hold);
    }

    void letGo(std::shared_ptr<Hold>& hold) {
        if (hold) engine().queues().release(*std::exchange(hold, nullptr));
    }

    [[nodiscard]] const std::vector<SharedTarget>& members() const noexcept { return task_.target->members; }
    [[nodiscard]] Engine& engine() const noexcept { return *task_.target->engine; }
    [[nodiscard]] TimePoint now() const noexcept { return runtime().monitor().now(); }

    const AcquireTask task_;
    std::vector<std::shared_ptr<Hold>> held_;
    TimePoint deadline_;
    /// The first member that the last round found busy, or waited for.
    std::size_t busy_ = 0;
    bool tryFailed_ = false;
    bool hasWaited_ = false;
    bool timedOut_ = false;
    Failure failure_;
};

}  // namespace

std::shared_ptr<Operation> makeMultiAcquire(AcquireTask task) {
    return std::make_shared<MultiAcquire>(std::move(task));
}

}  // namespace kvlease::detail
