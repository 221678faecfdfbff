#pragma once

#include "core/clock.hpp"
#include "core/intrusive_list.hpp"
#include "core/pinned.hpp"
#include "core/timer_wheel.hpp"

#include <kvlease/detail/target.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

namespace kvlease::detail {

class Call;

/// How long a lease that was requested at `sentAt` can be trusted. The margin covers clock drift.
[[nodiscard]] constexpr TimePoint validityEnd(TimePoint sentAt, Span lease) noexcept {
    return sentAt + lease - lease / 100 - std::chrono::milliseconds{2};
}

/// One grant. `isValid` is thread-safe and the constants never change; the rest belongs to the watchdog.
class Hold : public std::enable_shared_from_this<Hold>, public ListHook<Hold>, Pinned {
public:
    Hold(SharedTarget lock, Claim won, TimePoint sentAt, TimePoint now, TimePoint localRunBegan);
    /// A multi-lock's. It only groups `parts`, which are renewed, valid and released each by itself.
    Hold(SharedTarget multiLock, std::vector<std::shared_ptr<Hold>> parts);

    /// Once this has answered false, no renewal can revive the hold.
    [[nodiscard]] bool isValid() noexcept;
    [[nodiscard]] bool isValidAt(TimePoint now) noexcept;
    [[nodiscard]] TimePoint validUntil() const noexcept { return validUntil_; }

    const SharedTarget target;
    const Claim claim;
    const TimePoint grantedAt;
    /// Since when the lock has gone from one local holder to the next without being free.
    const TimePoint localRunSince;
    const std::vector<std::shared_ptr<Hold>> members;

private:
    friend class Watchdog;

    enum class State : std::uint8_t { held, lost, released };

    [[nodiscard]] bool extendTo(TimePoint end, TimePoint now) noexcept;

    std::atomic<TimePoint> validUntil_;
    State state_ = State::held;
    std::string_view lossCause_;
    /// Created when someone first asks for the token.
    std::stop_source lost_{std::nostopstate};
    /// Those of the multi-locks that it is a member of. The release of any member empties one, for all of them.
    std::vector<std::shared_ptr<std::stop_source>> groupsLost_;
    Timer timer_;
    TimePoint renewAt_ = never;
    std::shared_ptr<Call> renewal_;
};

/// A multi-lock's members, or else the hold itself.
[[nodiscard]] inline std::span<const std::shared_ptr<Hold>> partsOf(const std::shared_ptr<Hold>& hold) noexcept {
    return hold->members.empty() ? std::span{&hold, 1} : hold->members;
}

}  // namespace kvlease::detail
