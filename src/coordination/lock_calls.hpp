#pragma once

// The two requests that change who holds a lock. Each reads its script's reply and reports to the lock's queue.

#include "coordination/hold.hpp"
#include "protocol/call.hpp"
#include "runtime/operation.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace kvlease::detail {

class WaitQueue;

class AcquireCall final : public Call {
public:
    AcquireCall(WaitQueue& queue, const LockTarget& target, Claim asked);

    Claim claim;

private:
    void onReply(Reply reply) override;
    void onFailure(const Failure& failure) override;
    bool keepTrying(const Failure& failure) override;

    WaitQueue& queue_;
    bool unconfirmed_ = false;
};

/// An owner id to take off the server.
struct Departure {
    std::string owner;
    /// When the key expires by itself, and trying is of no more use.
    TimePoint expiresAt;
    /// `longAgo` if nobody relied on the hold any more, so that finding it gone is no news.
    TimePoint validUntil = longAgo;
    TimePoint localRunSince = longAgo;
    Span leaseLength{};
    /// An earlier request, sent while the hold was valid, may have released it.
    bool mayBeReleased = false;
    /// Who waits for the confirmation, if anyone.
    std::shared_ptr<Operation> caller;
};

/// Frees the lock, or, given a successor, hands it over. It goes on trying after its caller has been told of a failure.
class ReleaseCall final : public Call {
public:
    ReleaseCall(WaitQueue& queue, const LockTarget& target, Departure leaving, std::optional<Claim> next);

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

    WaitQueue& queue_;
    const LockTarget& target_;
    Runtime& runtime_;
    bool gaveUp_ = false;
};

}  // namespace kvlease::detail
