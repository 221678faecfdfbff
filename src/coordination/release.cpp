#include "coordination/engine.hpp"
#include "coordination/hold.hpp"
#include "runtime/composite_operation.hpp"

#include <kvlease/detail/tasks.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

/// If it never starts, dropping its handle still releases the hold in the background.
class Release final : public CompositeOperation {
public:
    explicit Release(HoldHandle hold)
        : CompositeOperation{hold.get()->target->engine->runtime()},
          target_{hold.get()->target},
          hold_{std::move(hold)} {}

    [[nodiscard]] bool isRelease() const noexcept override { return true; }

private:
    void start() override {
        const std::shared_ptr<Hold> hold = hold_.take();
        if (hold->members.empty()) target_->engine->queues().release(*hold, shared_from_this());
        for (const auto& member : hold->members) {
            run(std::make_shared<Release>(HoldHandle{member}), [this](Outcome& outcome) {
                if (!failure_) failure_ = std::move(outcome.failure);
            });
        }
    }

    void onRoundDone() override { finish({std::move(failure_)}); }
    void onAborted() override {}  // only the waiting ends

    const SharedTarget target_;
    HoldHandle hold_;
    Failure failure_;
};

}  // namespace

std::shared_ptr<Operation> makeOperation(ReleaseTask task) {
    if (!task.hold.get()) return nullptr;
    return std::make_shared<Release>(std::move(task.hold));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the hold, and so the engine, must outlast the turn
void releaseInBackground(std::shared_ptr<Hold> hold) noexcept {
    Engine& engine = *hold->target->engine;
    if (engine.runtime().inForkedChild()) return;
    const Turn turn{engine.runtime().monitor()};
    if (engine.runtime().isClosed()) return;
    for (const auto& part : partsOf(hold)) engine.queues().release(*part);
}

}  // namespace kvlease::detail
