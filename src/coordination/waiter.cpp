#include "coordination/waiter.hpp"

#include "coordination/engine.hpp"
#include "coordination/multi_acquire.hpp"
#include "coordination/wait_queue.hpp"

#include <kvlease/detail/checks.hpp>

#include <utility>

namespace kvlease::detail {

Failure checkLease(const std::optional<FixedLease>& lease) {
    return lease ? checkAtLeast("a lease", lease->duration, FixedLease::shortest) : Failure{};
}

Waiter::Waiter(AcquireTask asked) : Operation{asked.target->engine->runtime()}, task{std::move(asked)} {}

void Waiter::start() {
    const Kind& kind = *task.target->kind;
    const std::int64_t leastPermits = kind.renew != nullptr ? 1 : 0;
    if (const Failure failure = firstOf(task.refusal, checkLease(task.lease),
                                        checkRange("permits", task.permits, leastPermits, kind.mostPermits))) {
        finish({task.target->blame(failure)});
    } else if (task.permits == 0) {
        finish(WaitQueue::admitted());
    } else {
        terms = task.lease ? LeaseTerms{std::chrono::milliseconds{inMilliseconds(task.lease->duration)}, false}
                           : LeaseTerms{runtime().config().lockWatchdogTimeout, true};
        task.target->engine->queues().of({task.target, terms, task.permits, task.under}).join(*this);
    }
}

void Waiter::interrupt(Failure failure) {
    if (isFinished() || queue == nullptr || !queue->defersInterruption(*this, failure)) abort(std::move(failure));
}

void Waiter::onAborted() { queue->leave(*this); }

std::shared_ptr<Operation> makeOperation(AcquireTask task) {
    if (!task.target->members.empty()) return makeMultiAcquire(std::move(task));
    return std::make_shared<Waiter>(std::move(task));
}

}  // namespace kvlease::detail
