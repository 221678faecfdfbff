#pragma once

#include "coordination/hold.hpp"
#include "core/worker_pool.hpp"
#include "runtime/runtime.hpp"

#include <functional>
#include <stop_token>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kvlease::detail {

/// Renews a client's live holds, and tells their holders when they end. Called during a turn.
class Watchdog : Pinned {
public:
    /// The timer that reports a loss is set this far ahead of the end of validity, since it may fire a tick late.
    static constexpr Span warningTime = 2 * TimerWheel::tick;

    /// `onLost` hears of every loss, and must not call back.
    Watchdog(Runtime& runtime, std::function<void(const Target&)> onLost);

    /// The hold must stay alive until it is lost or `stopWatching` is called.
    /// If it is exclusive, an earlier such hold on its key must have been lost.
    void watch(Hold& hold, TimePoint sentAt);
    /// Ends the hold for its release. Returns why it is too late for that, if it is.
    [[nodiscard]] Failure stopWatching(Hold& hold);

    /// The server has confirmed a lease of `length` that was requested at `sentAt`.
    void extend(Hold& hold, TimePoint sentAt, Span length);
    /// The lease may have been replaced by one of `length` at any time since `sentAt`.
    void shorten(Hold& hold, TimePoint sentAt, Span length);
    /// Final, and ignored if the hold has ended. `cause` must be a literal.
    void lose(Hold& hold, std::string_view cause);
    /// The server says that the hold is gone.
    void reportMissing(Hold& hold);
    /// Renews it now, because it may be gone.
    void verify(Hold& hold);
    /// Renews every hold now, because a new master may not have them all.
    void verifyAll();
    void loseAll(std::string_view cause);

    /// `errc::lost` with its cause, if the hold has been lost by now.
    [[nodiscard]] Failure checkLoss(Hold& hold);
    [[nodiscard]] std::stop_token lostToken(const std::shared_ptr<Hold>& hold);

    [[nodiscard]] std::size_t holdCount() const noexcept { return holdCount_; }
    // This client's live holds on that key.
    [[nodiscard]] Hold* exclusiveHolderOf(const Target& target);
    [[nodiscard]] std::vector<Hold*> holdsOf(const Target& target);

    /// Outside any turn: waits for the `lost()` callbacks.
    void drain(TimePoint deadline) { notifier_.drain(deadline); }

private:
    class Renewal;

    void record(Event::Type type, const Hold& hold, TimePoint since, errc error = {});
    static void watchMembers(const Hold& group);
    void onTimer(Hold& hold);
    void planRenewal(Hold& hold, TimePoint due);
    void end(Hold& hold, Hold::State state);
    void reportRenewalFailure(const Hold& hold, const Failure& failure);
    [[nodiscard]] Span renewalPeriod() const noexcept { return Span{runtime_.config().lockWatchdogTimeout} / 3; }
    [[nodiscard]] TimePoint nextRenewalAfter(TimePoint sentAt) const noexcept;

    Runtime& runtime_;
    const std::function<void(const Target&)> onLost_;
    /// An exclusive hold comes first in its list.
    std::unordered_map<SharedTarget, IntrusiveList<Hold>, SameKey, SameKey> holds_;
    std::size_t holdCount_ = 0;
    /// Unlimited, so that a callback that blocks delays no other.
    WorkerPool notifier_{WorkerPool::unlimited};
    TimePoint nextFailureReportAt_ = longAgo;
    TimePoint nextEvictionCheckAt_ = longAgo;
};

}  // namespace kvlease::detail
