#pragma once

#include "coordination/lock_calls.hpp"
#include "coordination/waiter.hpp"
#include "runtime/subscriptions.hpp"

#include <boost/container/small_vector.hpp>

#include <cstdint>
#include <memory>

namespace kvlease::detail {

/// A call that must not overtake this client's releases of a lock.
class Follower : public ListHook<Follower> {
public:
    virtual void onReleasesDone() = 0;
    /// It may leave the list.
    virtual void onReleaseDelayed(const Failure& failure) = 0;

protected:
    ~Follower() = default;
};

/// The acquire engine for one lock in one client. The waiters stand in line here, and one request at a time
/// contends in Redis for whichever is first, so attempts grow with clients and not with waiters.
///
/// Called during a turn. Most members end by destroying the queue if it has no work left.
class WaitQueue final : ChannelListener, Pinned {
public:
    /// For this long the lock may pass between local waiters. Then it is freed, so that other clients get a turn.
    static constexpr Span longestLocalRun = std::chrono::milliseconds{5};
    /// A local hold younger than this is expected to be handed over, so its waiters do not ask Redis yet.
    static constexpr Span localPatience = std::chrono::milliseconds{20};
    /// The head start, beyond two round trips, that other clients get after a local run.
    static constexpr Span headStart = std::chrono::milliseconds{2};
    static constexpr Span pollWithoutSubscription = std::chrono::milliseconds{100};
    static constexpr Span longestPoll = std::chrono::seconds{5};
    /// How long a retry that is in flight at a waiter's deadline may take before it counts as an outage.
    static constexpr Span retryGrace = std::chrono::seconds{1};

    explicit WaitQueue(SharedTarget target);
    virtual ~WaitQueue() = default;

    void join(Waiter& waiter);
    void leave(Waiter& waiter);
    [[nodiscard]] bool hasWaiters() const noexcept { return !waiters_.empty(); }

    [[nodiscard]] bool offerToFirstWaiter(const Caller::Errand& errand) {
        return hasWaiters() && waiters_.front().takeErrand(errand);
    }

    /// Ends `hold` and takes it off the server. `caller`, if any, is finished with the result.
    void release(Hold& hold, std::shared_ptr<Operation> caller);
    /// Returns false, and does nothing, if no release is under way.
    [[nodiscard]] bool follow(Follower& follower);
    /// Tries again from the timer; safe to call from inside the queue's own work.
    void wakeSoon();

    // From the calls.
    void onGranted(AcquireCall& call);
    void onBusy(Span leaseLeft, bool releaseIsAudible);
    void onAcquireFailed(AcquireCall& call, const Failure& failure);
    /// The grant is undone before the next attempt, which has a fresh claim.
    void onUnconfirmed(AcquireCall& call);
    void onHandedOver(ReleaseCall& call);
    void onHandOverRefused(ReleaseCall& call);
    void onReleased(const ReleaseCall& call, std::int64_t clientsWoken);
    void onReleaseFailed(ReleaseCall& call);
    /// An attempt failed for a reason that may pass. Fails the waiters that have had enough, and nothing else.
    void onOutage(const Failure& failure);

private:
    void advance();
    [[nodiscard]] TimePoint nextAttemptDue() const;
    void sendAcquire();
    void grant(Claim claim, TimePoint sentAt, TimePoint localRunSince);
    void answerBusy(std::uint64_t attempt);
    void finish(Waiter& waiter, Outcome outcome);
    void dismiss(Waiter& waiter);
    void onWaiterTimer(Waiter& waiter);
    void onDeadline(Waiter& waiter);
    [[nodiscard]] TimePoint outageLimitFor(const Waiter& waiter) const;

    void depart(Departure departure);
    [[nodiscard]] bool canHandOver(const Departure& departure) const;
    void turnUnsentReleaseIntoHandOver();
    void sendRelease(Departure departure, std::optional<Claim> successor);
    void discard(Claim claim);
    void forget(const ReleaseCall& call);

    void onMessage(std::string_view payload) override;
    void onSubscriptionChanged() override;
    [[nodiscard]] bool isListening() const noexcept { return ChannelListener::is_linked(); }
    [[nodiscard]] bool isSubscribed() const;
    [[nodiscard]] TimePoint now() const noexcept { return runtime_.monitor().now(); }

    const SharedTarget target_;
    Engine& engine_;
    Runtime& runtime_;

    IntrusiveList<Waiter, InLine> waiters_;
    /// The waiters whose time is up, but who are owed the answer of an attempt.
    IntrusiveList<Waiter, Overdue> overdue_;
    IntrusiveList<Follower> followers_;

    std::shared_ptr<AcquireCall> acquire_;
    boost::container::small_vector<std::shared_ptr<ReleaseCall>, 1> releases_;
    std::uint64_t lastAttempt_ = 0;
    std::uint64_t lastAnswered_ = 0;
    TimePoint lastSentAt_;

    Timer timer_{[this] { advance(); }};
    TimePoint retryAt_ = longAgo;
    TimePoint holdBackUntil_ = longAgo;
    /// Counts down to the first message after the echo of our own release: another client has had its turn.
    int messagesUntilOurTurn_ = 0;

    /// The last attempt's failure.
    Failure outage_;
    TimePoint outageSince_;
};

}  // namespace kvlease::detail
