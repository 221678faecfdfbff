#pragma once

// The two requests that put a claim on the server and take it off. Each reports to its queue.

#include "coordination/waiter.hpp"
#include "protocol/call.hpp"
#include "runtime/operation.hpp"

#include <cstdint>
#include <memory>
#include <optional>

namespace kvlease::detail {

class KeyQueues;
class WaitQueue;

/// A request of a `WaitQueue`.
class QueueCall : public Call {
public:
    QueueCall(WaitQueue& queue, Request initial);

    /// Lets failures of concurrent requests count as one.
    std::uint64_t outagesSeen;

protected:
    [[nodiscard]] WaitQueue& queue() const noexcept { return queue_; }

private:
    WaitQueue& queue_;
};

class AcquireCall final : public QueueCall, public ListHook<AcquireCall> {
public:
    AcquireCall(WaitQueue& owner, Claim asked, std::int64_t markLease, Ticket covered);

    /// Whether the server may have granted it, in a way that can be taken back without harm.
    [[nodiscard]] bool needsUndoing() const noexcept;

    Claim claim;
    /// Its answer holds for the waiters with a lower ticket: it was sent after they came, and after their releases.
    const Ticket cover;
    /// The waiter that it was made for may have left, so it may win something for one that came much later.
    bool mayBeOrphaned = false;

private:
    void onReply(Reply reply) override;
    void onFailure(const Failure& failure) override;
    bool keepTrying(const Failure& failure) override;

    bool dropped_ = false;
};

/// A claim to take off the server.
struct Departure {
    Claim claim;
    /// When it expires by itself, and trying is of no more use.
    TimePoint expiresAt;
    /// `longAgo` if nobody relied on the hold any more, so that finding it gone is no news.
    TimePoint validUntil = longAgo;
    TimePoint localRunSince = longAgo;
    Ticket ticket = 0;
    /// An earlier request, sent while the hold was valid, may have released it.
    bool mayBeReleased = false;
    /// Who waits for the confirmation, if anyone.
    std::shared_ptr<Operation> caller;
};

/// Releases, or, given a successor, hands over. It goes on trying after its caller has been told of a failure.
class ReleaseCall final : public QueueCall, public ListHook<ReleaseCall>, public ListHook<KeyQueues> {
public:
    ReleaseCall(WaitQueue& owner, Request initial, Departure leaving, std::optional<Claim> next);

    Departure departure;
    std::optional<Claim> successor;

private:
    void onReply(Reply reply) override;
    void onFailure(const Failure& failure) override;
    bool keepTrying(const Failure& failure) override;

    [[nodiscard]] bool delegatesReading() const noexcept override { return successor && departure.caller; }
    bool delegateReading(const Caller::Errand& errand) override;

    void onNotHeld();
    [[nodiscard]] bool mayHaveReleased() const noexcept;
    void tellCaller(const Failure& failure);

    const Target& target_;
    Runtime& runtime_;
    bool gaveUp_ = false;
};

}  // namespace kvlease::detail
