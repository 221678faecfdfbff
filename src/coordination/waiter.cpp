#include "coordination/waiter.hpp"

#include "coordination/engine.hpp"
#include "coordination/wait_queue.hpp"

#include <utility>

namespace kvlease::detail {

Failure checkLease(const std::optional<FixedLease>& lease) {
    if (!lease || lease->duration.value() >= FixedLease::shortest) return {};
    return {errc::invalidArgument,
            fmt::format("a lease must be at least {} ms, not {:g} ms", FixedLease::shortest.count(),
                        std::chrono::duration<double, std::milli>{lease->duration.value()}.count())};
}

Waiter::Waiter(AcquireTask task) : Operation{task.target->engine->runtime()}, task_{std::move(task)} {}

void Waiter::start() {
    if (Failure failure = checkLease(task_.lease)) {
        finish({std::move(failure)});
        return;
    }
    terms_ = task_.lease
                 ? LeaseTerms{std::chrono::ceil<std::chrono::milliseconds>(task_.lease->duration.value()), false}
                 : LeaseTerms{runtime().config().lockWatchdogTimeout, true};
    task_.target->engine->queues().of(task_.target).join(*this);
}

void Waiter::onAborted() { queue_->leave(*this); }

std::shared_ptr<Operation> makeOperation(AcquireTask task) { return std::make_shared<Waiter>(std::move(task)); }

}  // namespace kvlease::detail
