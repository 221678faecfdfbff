#pragma once

#include "coordination/claim_calls.hpp"
#include "coordination/wait_queues.hpp"
#include "coordination/waiter.hpp"
#include "runtime/subscriptions.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace kvlease::detail {

/// The acquire engine for one object in one client. The waiters stand in line here, and whatever an attempt wins goes
/// to the first, so attempts grow with clients and grants, not with waiters. It keeps deadlines, the subscription and
/// the releases; a subclass for each `Admission` decides when to make an attempt.
///
/// Called during a turn. Most members end by destroying the queue if it has no work left.
class WaitQueue : protected ChannelListener, Follower, Pinned {
public:
    static constexpr Span pollWithoutSubscription = std::chrono::milliseconds{100};
    static constexpr Span longestPoll = std::chrono::seconds{5};
    /// How long a retry that is in flight at a waiter's deadline may take before it counts as an outage.
    static constexpr Span retryGrace = std::chrono::seconds{1};
    /// For this long a lock or a permit may pass between local waiters. Then it is freed, so that other clients get a
    /// turn.
    static constexpr Span longestLocalRun = std::chrono::milliseconds{5};
    /// The head start, beyond two round trips, that they then get.
    static constexpr Span headStart = std::chrono::milliseconds{2};
    /// A release that took longer says nothing about the round trip.
    static constexpr Span longestRoundTrip = std::chrono::milliseconds{20};

    /// The outcome of a grant that is no hold.
    [[nodiscard]] static Outcome admitted() { return {.reply = {.type = Reply::Type::integer, .integer = 1}}; }

    WaitQueue(Demand demand, KeyQueues& ofKey);
    virtual ~WaitQueue() = default;

    [[nodiscard]] const Demand& demand() const noexcept { return demand_; }
    [[nodiscard]] const Target& target() const noexcept { return *demand_.target; }
    [[nodiscard]] const Kind& kind() const noexcept { return *demand_.target->kind; }
    [[nodiscard]] bool hasWaiters() const noexcept { return !waiters.empty(); }

    void join(Waiter& waiter);
    void leave(Waiter& waiter);
    /// Whether the waiter stays for the reply to a request in flight, and ends with `failure` only if that is empty.
    [[nodiscard]] virtual bool defersInterruption(Waiter& /*waiter*/, const Failure& /*failure*/) { return false; }

    /// Ends `hold` and takes it off the server. `caller`, if any, is finished with the result.
    void release(Hold& hold, std::shared_ptr<Operation> caller);

    /// Sends whatever is due.
    void advance();
    /// The object may have become available.
    void wake();
    void wakeSoon();

    // From the calls.
    void onAttemptAnswered(AcquireCall& call, Reply reply);
    /// With no `failure`, it was only given up.
    void onAttemptFailed(AcquireCall& call, const Failure& failure);
    void onHandedOver(ReleaseCall& call, std::int64_t fencingToken);
    void onHandOverRefused(ReleaseCall& call);
    virtual void onReleased(ReleaseCall& call, std::int64_t clientsWoken);
    void onReleaseFailed(ReleaseCall& call);
    void onReleaseDelayed(ReleaseCall& call, const Failure& failure);
    /// `call` failed for a reason that may pass. Fails the waiters that have had enough, and nothing else.
    void onOutage(QueueCall& call, const Failure& failure);
    [[nodiscard]] std::uint64_t outages() const noexcept { return outages_; }
    [[nodiscard]] bool hasSpareAttempt() const noexcept { return attemptCount > waiterCount; }
    [[nodiscard]] bool offerToFirstWaiter(const Caller::Errand& errand) {
        return hasWaiters() && waiters.front().takeErrand(errand);
    }

protected:
    /// Asked while there are waiters, and again after each attempt that is sent.
    [[nodiscard]] virtual TimePoint nextAttemptDue() const = 0;
    /// Reads an acquire script's answer.
    virtual void readAnswer(AcquireCall& call, Reply reply) = 0;

    /// A fresh claim for the first waiter.
    [[nodiscard]] virtual Claim makeClaim();
    [[nodiscard]] virtual bool suits(const Claim& claim, const Waiter& waiter) const {
        return claim.terms == waiter.terms;
    }
    /// How long the next attempt may leave a trace in Redis if it is refused, in ms.
    [[nodiscard]] virtual std::int64_t leaveMark() { return 0; }
    /// Where the first waiter hears that it should try again. Empty if that is not known yet.
    [[nodiscard]] virtual std::string channel() const { return target().channel; }
    [[nodiscard]] virtual Span pollInterval() const;
    virtual void depart(Departure departure) { sendRelease(std::move(departure), std::nullopt); }
    virtual void onJoined(Waiter& /*waiter*/) {}
    /// It is still in line.
    virtual void onLeaving(Waiter& /*waiter*/) {}
    /// The first waiter gets `claim`, or, if not `delivered`, it is being taken back.
    virtual void onClaimSpent(const Claim& /*claim*/, bool /*delivered*/) {}
    /// Sends the requests that are neither attempts nor releases, and returns whether any is under way.
    [[nodiscard]] virtual bool tend() { return false; }

    /// Gives the claim to the first waiter, or takes it back. Returns whether it was given.
    bool grant(Claim claim, TimePoint sentAt, TimePoint localRunSince);
    /// The attempt was refused. `retryAfter` is in ms, and negative if only a message or a poll will tell.
    void refuse(const AcquireCall& call, std::int64_t retryAfter);
    /// Ends the waiters whose time is up and who came before `cover`, as far as no attempt in flight needs them.
    void answerBusy(Ticket cover);
    void finish(Waiter& waiter, Outcome outcome);
    void makeOverdue(Waiter& waiter);
    void failAll(const Failure& failure);

    void sendRelease(Departure departure, std::optional<Claim> successor);
    void send(Request request, Departure departure, std::optional<Claim> successor = {},
              NodeId onlyNode = NodeId::none);
    /// Takes a claim off the server that may have been granted, and that nobody relies on.
    void discard(Claim claim, NodeId onlyNode = NodeId::none);
    [[nodiscard]] TimePoint worthTryingUntil(Span lease) const;
    [[nodiscard]] std::int64_t othersAmong(std::int64_t clientsWoken) const {
        return clientsWoken - (isSubscribed() ? 1 : 0);
    }
    /// Until when to leave to others what a release, sent at `sentAt` and just answered, has freed.
    [[nodiscard]] TimePoint headStartEnd(TimePoint sentAt, std::int64_t clientsWoken) const;
    /// Takes a call out of the router's hands, and keeps it alive for the caller.
    [[nodiscard]] std::shared_ptr<Call> abandon(Call& call);

    /// The release holds nothing up any more.
    static void unlist(ReleaseCall& call) noexcept;

    void onMessage(std::string_view payload) override;
    void stopListening();
    [[nodiscard]] bool isSubscribed() const;

    /// Whether a waiter whose time is up needs an attempt that could be made now.
    [[nodiscard]] bool owesAnswer() const;
    /// Whether an attempt that cannot be resent is in flight for every waiter.
    [[nodiscard]] bool allAwaitUnsafeAttempts() const;
    [[nodiscard]] bool mayStayLocal(TimePoint localRunSince) const noexcept {
        return now() - localRunSince < longestLocalRun;
    }
    [[nodiscard]] bool anyoneWaits() const noexcept { return patientCount_ > 0; }
    [[nodiscard]] TimePoint now() const noexcept { return runtime.monitor().now(); }

    KeyQueues& siblings;
    Engine& engine;
    Runtime& runtime;

    IntrusiveList<Waiter, InLine> waiters;
    IntrusiveList<AcquireCall> attempts;
    IntrusiveList<ReleaseCall> releases;
    std::size_t waiterCount = 0;
    std::size_t attemptCount = 0;
    std::size_t handOverCount = 0;
    /// The waiters with a lower ticket have been refused at least once.
    Ticket lastAnswered = 0;
    TimePoint retryAt = longAgo;

private:
    /// The waiter has been finished.
    void dismiss(Waiter& waiter);
    /// Whatever has failed, it does not say that nothing was sent while a request for this waiter may take effect.
    void endByOutage(Waiter& waiter, Failure failure);
    void onWaiterTimer(Waiter& waiter);
    void onDeadline(Waiter& waiter);
    void countOutage(const Failure& failure);
    [[nodiscard]] TimePoint outageLimitFor(const Waiter& waiter) const;

    void sendAcquire();
    void endAttempt(AcquireCall& call) noexcept;
    void withdrawSpareAttempts();
    void forget(ReleaseCall& call, bool triesAgain = true);

    /// Follows the releases that the first overdue waiter must not overtake, if there are any.
    void followReleases();
    void onReleasesDone() override;
    /// One of another queue.
    void onReleaseDelayed(const Failure& failure) override;

    void onSubscriptionChanged() override { wake(); }
    [[nodiscard]] bool isListening() const noexcept { return ChannelListener::is_linked(); }

    const Demand demand_;
    /// The waiters whose time is up, but who are owed the answer of an attempt.
    IntrusiveList<Waiter, Overdue> overdue_;
    /// False if none of them has been refused or interrupted, which spares each grant a walk past them all.
    bool overdueMayEnd_ = false;
    std::size_t patientCount_ = 0;
    TimePoint lastSentAt_;
    Timer timer_{[this] { advance(); }};
    std::string listeningTo_;

    /// The last attempt's failure.
    Failure outage_;
    TimePoint outageSince_;
    std::uint64_t outages_ = 0;
};

}  // namespace kvlease::detail
