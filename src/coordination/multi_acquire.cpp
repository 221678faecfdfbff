#include "coordination/multi_acquire.hpp"

#include "coordination/engine.hpp"
#include "coordination/recount.hpp"
#include "runtime/composite_operation.hpp"

#include <algorithm>
#include <cstdint>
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
    enum class Round : std::uint8_t { trying, waiting, restarting };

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
        const bool hasTimeLeft = now() < deadline_;
        if (lastRound_ == Round::trying && missing < held_.size() && hasTimeLeft) {
            waitFor(missing);  // which rides out an outage, and meets any other failure again
        } else if (failure_ || timedOut_ || (missing < held_.size() && lastRound_ != Round::waiting && !hasTimeLeft)) {
            giveUp();
        } else if (missing < held_.size()) {
            tryMissing();
        } else if (task_.lease && std::exchange(hasWaited_, false)) {
            restartLeases();
        } else {
            finish({.hold = HoldHandle{std::make_shared<Hold>(task_.target, std::move(held_))}});
        }
    }

    /// Since it does not wait, it may ask for a member that sorts before one that is held.
    void tryMissing() {
        lastRound_ = Round::trying;
        firstRefused_ = held_.size();
        const bool isLastChance = task_.wait && task_.wait->value() <= Span::zero();
        for (std::size_t index = 0; index < held_.size(); ++index) {
            if (held_[index]) continue;
            AcquireTask step{.target = members()[index], .wait = noWait, .lease = task_.lease, .retries = isLastChance};
            run(makeOperation(std::move(step)), [this, index](Outcome& outcome) {
                held_[index] = outcome.hold.take();
                if (held_[index] || index > firstRefused_) return;
                firstRefused_ = index;
                failure_ = std::move(outcome.failure);
            });
        }
    }

    void waitFor(std::size_t index) {
        lastRound_ = Round::waiting;
        std::ranges::for_each(held_.begin() + static_cast<std::ptrdiff_t>(index), held_.end(),
                              [this](auto& hold) { letGo(hold); });
        hasWaited_ = hasWaited_ || index > 0;
        const auto wait = task_.wait ? std::optional<Duration>{deadline_ - now()} : std::nullopt;
        run(makeOperation(AcquireTask{members()[index], wait, task_.lease}), [this, index](Outcome& outcome) {
            held_[index] = outcome.hold.take();
            timedOut_ = !held_[index];
            failure_ = std::move(outcome.failure);
        });
    }

    /// The members that were held during a wait have used up part of their fixed lease.
    void restartLeases() {
        lastRound_ = Round::restarting;
        for (const auto& hold : held_) {
            run(makeRecount(hold, 0, hold->claim.terms.length), [this](Outcome& outcome) {
                if (outcome.failure && outcome.failure.code != errc::lost) failure_ = std::move(outcome.failure);
            });
        }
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
    Round lastRound_ = Round::trying;
    /// The first member that this round of tries did not get. Only its failure counts.
    std::size_t firstRefused_ = 0;
    bool hasWaited_ = false;
    bool timedOut_ = false;
    Failure failure_;
};

}  // namespace

std::shared_ptr<Operation> makeMultiAcquire(AcquireTask task) {
    return std::make_shared<MultiAcquire>(std::move(task));
}

}  // namespace kvlease::detail
