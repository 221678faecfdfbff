#include <kvlease/detail/thread_holds.hpp>

#include "coordination/engine.hpp"
#include "coordination/waiter.hpp"

#include <kvlease/detail/driver.hpp>

#include <unordered_map>
#include <utility>

namespace kvlease::detail {

namespace {

struct CountedHold {
    HoldHandle hold;
    std::size_t count = 1;
};

using Table = std::unordered_map<const LockTarget*, CountedHold, SameLock, SameLock>;

/// A plain pointer stays usable from the destructors of statics and of other thread-locals.
thread_local Table* table = nullptr;

struct ReleaseAtThreadExit : Pinned {
    ~ReleaseAtThreadExit() {
        const std::unique_ptr<Table> left{std::exchange(table, nullptr)};
        for (const auto& [target, counted] : *left) {
            const Runtime& runtime = target->engine->runtime();
            if (runtime.refusal()) continue;
            runtime.log().warn("a thread ended while holding lock {}, which is released now", quote(target->key));
        }
    }
};

void remember(HoldHandle hold) {
    if (table == nullptr) {
        table = std::make_unique<Table>().release();
        thread_local const ReleaseAtThreadExit releaser;
    }
    const LockTarget* const target = hold.get()->target.get();
    table->emplace(target, CountedHold{std::move(hold)});
}

CountedHold* find(const LockTarget& target) noexcept {
    if (table == nullptr) return nullptr;
    const auto found = table->find(&target);
    return found == table->end() ? nullptr : &found->second;
}

Failure whyNotHeld(Hold& hold) {
    Engine& engine = *hold.target->engine;
    if (hold.isValid()) return {};
    if (Failure refusal = engine.runtime().refusal()) return refusal;
    const Turn turn{engine.runtime().monitor()};
    return engine.watchdog().checkLoss(hold);
}

/// Stores the count as it is after `change`, and makes the lease last at least `leastLease` from now.
Failure recount(const CountedHold& counted, int change, Span leastLease, const std::stop_token& stop) {
    Hold& hold = *counted.hold.get();
    if (Failure failure = whyNotHeld(hold)) return failure;
    Engine& engine = *hold.target->engine;
    const TimePoint sentAt = engine.runtime().monitor().readClock();
    Request request = Request::run(*hold.target->kind->recount, Resend::harmless, hold.target->key, hold.claim.owner,
                                   static_cast<std::int64_t>(counted.count) + change, wholeMilliseconds(leastLease));
    if (leastLease > Span::zero()) request.grantingReply = 1;
    Outcome outcome = runBlocking(
        makeOperation(CommandTask{.target = hold.target, .request = std::move(request), .isRelease = change < 0}),
        stop);
    if (outcome.failure && outcome.failure.code != errc::wrongType) return std::move(outcome.failure);

    if (outcome.reply.integer == 0 || leastLease > Span::zero()) {
        const Turn turn{engine.runtime().monitor()};
        if (engine.runtime().isClosed()) return engine.runtime().refusal();
        if (outcome.reply.integer == 0) {
            engine.watchdog().reportMissing(hold);
        } else {
            engine.watchdog().extend(hold, sentAt, leastLease);
        }
    }
    return whyNotHeld(hold);
}

Failure reenter(CountedHold& counted, const AcquireTask& task, const std::stop_token& stop) {
    if (Failure failure = checkLease(task.lease)) return failure;
    const bool extends = task.lease && !counted.hold.get()->claim.terms.renewed;
    Failure failure = recount(counted, +1, extends ? task.lease->duration.value() : Span::zero(), stop);
    if (!failure) ++counted.count;
    return failure;
}

Failure leave(const LockTarget& target) {
    CountedHold* const counted = find(target);
    if (counted == nullptr) {
        Failure refusal = target.engine->runtime().refusal();
        return refusal ? std::move(refusal) : Failure{errc::notOwner, "this thread does not hold it"};
    }
    if (counted->count > 1) {
        Failure failure = recount(*counted, -1, Span::zero(), {});
        --counted->count;
        return failure;
    }
    ReleaseTask task{std::move(counted->hold)};
    table->erase(&target);
    return runBlocking(makeOperation(std::move(task)), {}).failure;
}

}  // namespace

bool lockForThisThread(AcquireTask task, const std::stop_token& stop) {
    const bool isTry = task.wait.has_value();
    Failure failure;
    if (CountedHold* const counted = find(*task.target)) {
        failure = reenter(*counted, task, stop);
    } else {
        Outcome outcome = runBlocking(makeOperation(std::move(task)), stop);
        if (!outcome.failure && !outcome.hold.get()) return false;
        if (!outcome.failure) remember(std::move(outcome.hold));
        failure = std::move(outcome.failure);
    }
    if (isTry && failure.code == errc::cancelled) return false;
    failure.throwIfSet();
    return true;
}

std::error_code unlockForThisThread(const LockTarget& target) noexcept {
    const Failure failure = leave(target);
    const Runtime& runtime = target.engine->runtime();
    if (failure && !runtime.inForkedChild()) {
        runtime.log().warn("cannot unlock {}: {}: {}", quote(target.key), failure.cause, failure.errorCode().message());
        // No shutdown is left to wait for this message.
        if (runtime.isClosed()) runtime.log().drain(BootClock::now() + Log::briefDrain);
    }
    return failure.errorCode();
}

std::shared_ptr<Hold> holdOfThisThread(const LockTarget& target) noexcept {
    const CountedHold* const counted = find(target);
    return counted == nullptr ? nullptr : counted->hold.get();
}

std::size_t holdCountOfThisThread(const LockTarget& target) noexcept {
    const CountedHold* const counted = find(target);
    return counted != nullptr && counted->hold.get()->isValid() ? counted->count : 0;
}

}  // namespace kvlease::detail
