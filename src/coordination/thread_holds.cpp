#include <kvlease/detail/thread_holds.hpp>

#include "coordination/engine.hpp"
#include "coordination/recount.hpp"
#include "coordination/waiter.hpp"
#include "core/text.hpp"

#include <kvlease/detail/checks.hpp>
#include <kvlease/detail/driver.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace kvlease::detail {

namespace {

struct CountedHold {
    HoldHandle hold;
    std::int64_t count = 1;
    /// The last view of a multi-lock that begins with this lock, so that asking again adds no watcher.
    std::shared_ptr<Hold> group;
};

/// One key has two entries if the thread both writes and reads.
using Table = std::unordered_multimap<const Target*, CountedHold, SameKey, SameKey>;

/// A plain pointer stays usable from the destructors of statics and of other thread-locals.
thread_local Table* table = nullptr;

struct ReleaseAtThreadExit : Pinned {
    ~ReleaseAtThreadExit() {
        const std::unique_ptr<Table> left{std::exchange(table, nullptr)};
        for (const auto& [target, counted] : *left) {
            const Runtime& runtime = target->engine->runtime();
            if (runtime.refusal()) continue;
            runtime.log().warn("a thread ended while holding {}, which is released now", target->describe());
        }
    }
};

void remember(HoldHandle hold) {
    if (table == nullptr) {
        table = std::make_unique<Table>().release();
        thread_local const ReleaseAtThreadExit releaser;
    }
    const Target* const target = hold.get()->target.get();
    table->emplace(target, CountedHold{std::move(hold)});
}

/// This thread's hold on that very lock, or else on another kind of lock of the same key.
std::optional<Table::iterator> findOnKey(const Target& target) noexcept {
    if (table == nullptr) return {};
    const auto [first, end] = table->equal_range(&target);
    if (first == end) return {};
    const auto same = std::find_if(first, end, [&](const auto& entry) { return *entry.first->kind == *target.kind; });
    return same != end ? same : first;
}

CountedHold* find(const Target& target) noexcept {
    const auto entry = findOnKey(target);
    return entry && *(*entry)->first->kind == *target.kind ? &(*entry)->second : nullptr;
}

std::span<const SharedTarget> locksOf(const SharedTarget& target) noexcept {
    return target->members.empty() ? std::span{&target, 1} : target->members;
}

Failure reenter(CountedHold& counted, const AcquireTask& task, const std::stop_token& stop) {
    if (Failure failure = checkLease(task.lease)) return failure;
    const bool extends = task.lease && !counted.hold.get()->claim.terms.renewed;
    const Span leastLease = extends ? task.lease->duration.value() : Span::zero();
    Failure failure = runBlocking(makeRecount(counted.hold.get(), counted.count + 1, leastLease), stop).failure;
    if (!failure) ++counted.count;
    return failure;
}

/// Gives up one hold of each of `locks`, which this thread has. The last holds are released together.
Failure leave(const SharedTarget& whole, std::span<const SharedTarget> locks) {
    Failure failure;
    std::vector<std::shared_ptr<Hold>> last;
    for (const SharedTarget& lock : locks) {
        const Table::iterator entry = *findOnKey(*lock);
        CountedHold& counted = entry->second;
        if (--counted.count > 0) {
            const auto recount = makeRecount(counted.hold.get(), counted.count, Span::zero(), true);
            failure = firstOf(std::move(failure), runBlocking(recount, {}).failure);
            continue;
        }
        ReleaseTask task{std::move(counted.hold)};
        table->erase(entry);
        if (locks.size() == 1) return runBlocking(makeOperation(std::move(task)), {}).failure;
        last.push_back(task.hold.take());
    }
    if (last.empty()) return failure;
    ReleaseTask task{HoldHandle{std::make_shared<Hold>(whole, std::move(last))}};
    return firstOf(std::move(failure), runBlocking(makeOperation(std::move(task)), {}).failure);
}

struct Taking {
    bool taken = false;
    Failure failure;
};

Taking takeAnew(AcquireTask task, const std::stop_token& stop) {
    Outcome outcome = runBlocking(makeOperation(std::move(task)), stop);
    const std::shared_ptr<Hold> hold = outcome.hold.take();
    if (!hold) return {false, std::move(outcome.failure)};
    for (const auto& part : partsOf(hold)) remember(HoldHandle{part});
    return {true, {}};
}

Taking takeOne(AcquireTask task, const std::stop_token& stop) {
    const Target& lock = *task.target;
    if (const auto entry = findOnKey(lock)) {
        auto& [held, counted] = **entry;
        if (*held->kind == *lock.kind) {
            Failure failure = reenter(counted, task, stop);
            return {!failure, std::move(failure)};
        }
        if (lock.kind->nestsIn == nullptr || *lock.kind->nestsIn != *held->kind) {
            return {false, lock.blame({errc::lockUpgrade,
                                       fmt::format("this thread would wait for its own {}", held->kind->noun)})};
        }
        if (!counted.hold.get()->isValid())
            return {false,
                    firstOf(lock.engine->runtime().refusal(), lock.blame({errc::lost, "its write lock is lost"}))};
        task.under = counted.hold.get();
    }
    return takeAnew(std::move(task), stop);
}

/// The members that this thread has a hold on already never wait, and so are taken first.
Taking takeAll(AcquireTask task, const std::stop_token& stop) {
    const SharedTarget whole = task.target;
    std::vector<SharedTarget> taken;
    std::vector<SharedTarget> missing;
    Taking result{.taken = true};
    for (const SharedTarget& lock : whole->members) {
        if (!findOnKey(*lock)) {
            missing.push_back(lock);
            continue;
        }
        result = takeOne({lock, task.wait, task.lease}, stop);
        if (!result.taken) break;
        taken.push_back(lock);
    }
    if (result.taken && !missing.empty()) {
        if (!taken.empty()) task.target = makeMultiLockTarget(std::move(missing));
        result = takeAnew(std::move(task), stop);
    }
    if (!result.taken) std::ignore = leave(whole, taken);
    return result;
}

}  // namespace

bool lockForThisThread(AcquireTask task, const std::stop_token& stop) {
    const bool isTry = task.wait.has_value();
    const Taking result =
        task.target->members.empty() ? takeOne(std::move(task), stop) : takeAll(std::move(task), stop);
    if (!isTry || result.failure.code != errc::cancelled) result.failure.throwIfSet();
    return result.taken;
}

std::error_code unlockForThisThread(const SharedTarget& target) noexcept {
    const Runtime& runtime = target->engine->runtime();
    const bool holdsAll = std::ranges::all_of(locksOf(target), [](const auto& lock) { return find(*lock) != nullptr; });
    const Failure failure = holdsAll
                                ? leave(target, locksOf(target))
                                : firstOf(runtime.refusal(), Failure{errc::notOwner, "this thread does not hold it"});
    if (failure && !runtime.inForkedChild()) {
        runtime.log().warn("cannot unlock {}: {}: {}", quote(target->key), failure.cause,
                           failure.errorCode().message());
        // No shutdown is left to wait for this message.
        if (runtime.isClosed()) runtime.log().drain(BootClock::now() + Log::briefDrain);
    }
    return failure.errorCode();
}

std::shared_ptr<Hold> holdOfThisThread(const SharedTarget& target) {
    CountedHold* const first = find(*locksOf(target).front());
    if (first == nullptr) return nullptr;
    if (target->members.empty()) return first->hold.get();
    std::vector<std::shared_ptr<Hold>> members;
    for (const SharedTarget& lock : target->members) {
        const CountedHold* const counted = find(*lock);
        if (counted == nullptr) return nullptr;
        members.push_back(counted->hold.get());
    }
    if (!first->group || first->group->members != members)
        first->group = std::make_shared<Hold>(target, std::move(members));
    return first->group;
}

std::size_t holdCountOfThisThread(const SharedTarget& target) noexcept {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const SharedTarget& lock : locksOf(target)) {
        const CountedHold* const counted = find(*lock);
        least = std::min(least, counted != nullptr && counted->hold.get()->isValid() ? counted->count : 0);
    }
    return static_cast<std::size_t>(least);
}

}  // namespace kvlease::detail
