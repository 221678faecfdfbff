#pragma once

#include "core/clock.hpp"
#include "core/pinned.hpp"
#include "core/timer_wheel.hpp"

#include <kvlease/detail/lock_target.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace kvlease::detail {

class Call;

/// What a caller asks the server for.
struct LeaseTerms {
    std::chrono::milliseconds length{};
    bool renewed = false;

    bool operator==(const LeaseTerms&) const = default;
};

/// A lock as one owner id asks for it. Every claim has a fresh id, so a late command cannot touch a newer hold.
struct Claim {
    std::string owner;
    LeaseTerms terms;
    /// Set with the grant, by the kinds of lock that issue one.
    std::optional<std::int64_t> fencingToken;
};

/// How long a lease that was requested at `sentAt` can be trusted. The margin covers clock drift.
[[nodiscard]] constexpr TimePoint validityEnd(TimePoint sentAt, Span lease) noexcept {
    return sentAt + lease - lease / 100 - std::chrono::milliseconds{2};
}

/// One grant. `isValid` is thread-safe and the constants never change; the rest belongs to the watchdog.
class Hold : public std::enable_shared_from_this<Hold>, Pinned {
public:
    Hold(SharedTarget lock, Claim granted, TimePoint sentAt, TimePoint now, TimePoint localRunBegan);

    /// Once this has answered false, no renewal can revive the hold.
    [[nodiscard]] bool isValid() noexcept;
    [[nodiscard]] bool isValidAt(TimePoint now) noexcept;
    [[nodiscard]] TimePoint validUntil() const noexcept { return validUntil_; }

    const SharedTarget target;
    const Claim claim;
    const TimePoint grantedAt;
    /// Since when the lock has gone from one local holder to the next without being free.
    const TimePoint localRunSince;

private:
    friend class Watchdog;

    enum class State : std::uint8_t { held, lost, released };

    [[nodiscard]] bool extendTo(TimePoint end, TimePoint now) noexcept;

    std::atomic<TimePoint> validUntil_;
    State state_ = State::held;
    std::string_view lossCause_;
    /// Created when someone first asks for the token.
    std::stop_source lost_{std::nostopstate};
    Timer timer_;
    TimePoint renewAt_ = never;
    std::shared_ptr<Call> renewal_;
};

}  // namespace kvlease::detail
