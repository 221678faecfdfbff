#include "coordination/engine.hpp"
#include "coordination/hold.hpp"
#include "coordination/wait_queue.hpp"

#include <kvlease/lease.hpp>

#include <utility>

namespace kvlease {

namespace detail {

namespace {

/// If it never starts, dropping its handle still releases the hold in the background.
class ReleaseOperation final : public Operation {
public:
    explicit ReleaseOperation(HoldHandle hold)
        : Operation{hold.get()->target->engine->runtime()}, target_{hold.get()->target}, hold_{std::move(hold)} {}

    [[nodiscard]] bool isRelease() const noexcept override { return true; }

private:
    void start() override { target_->engine->queues().of(target_).release(*hold_.take(), shared_from_this()); }
    void onAborted() override {}  // only the waiting ends

    const SharedTarget target_;
    HoldHandle hold_;
};

std::stop_token stoppedToken() {
    const std::stop_source source;
    source.request_stop();
    return source.get_token();
}

}  // namespace

std::shared_ptr<Operation> makeOperation(ReleaseTask task) {
    if (!task.hold.get()) return nullptr;
    return std::make_shared<ReleaseOperation>(std::move(task.hold));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the hold, and so the engine, must outlast the turn
void releaseInBackground(std::shared_ptr<Hold> hold) noexcept {
    Engine& engine = *hold->target->engine;
    if (engine.runtime().inForkedChild()) return;
    const Turn turn{engine.runtime().monitor()};
    if (!engine.runtime().isClosed()) engine.queues().of(hold->target).release(*hold, nullptr);
}

}  // namespace detail

LeaseView::operator bool() const noexcept { return hold_ && hold_->isValid(); }

std::stop_token LeaseView::lost() const {
    if (!hold_ || hold_->target->engine->runtime().inForkedChild()) return detail::stoppedToken();
    detail::Engine& engine = *hold_->target->engine;
    const detail::Turn turn{engine.runtime().monitor()};
    return engine.watchdog().lostToken(*hold_);
}

std::optional<std::int64_t> LeaseView::fencingToken() const noexcept {
    return hold_ ? hold_->claim.fencingToken : std::nullopt;
}

}  // namespace kvlease
