#pragma once

#include "core/clock.hpp"
#include "core/intrusive_list.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <utility>

namespace kvlease::detail {

/// Its action may reschedule, cancel or destroy any timer, itself included.
class Timer : public ListHook<Timer> {
public:
    Timer() = default;
    explicit Timer(std::function<void()> action) : action_{std::move(action)} {}

    void setAction(std::function<void()> action) { action_ = std::move(action); }
    void cancel() noexcept { unlink(); }
    /// `never` if it is not scheduled.
    [[nodiscard]] TimePoint due() const noexcept { return is_linked() ? due_ : never; }

private:
    friend class TimerWheel;

    std::function<void()> action_;
    TimePoint due_;
};

/// A hashed wheel: scheduling and cancelling take constant time and allocate nothing.
/// A timer fires at the first tick that is not before its time. Not thread-safe.
class TimerWheel {
public:
    static constexpr Span tick = std::chrono::milliseconds{1};

    /// Moves `timer` if it is scheduled already. Returns the time of the tick at which it will fire.
    TimePoint schedule(Timer& timer, TimePoint due);

    /// Fires what is due. A timer that an action schedules waits for the next call.
    void advance(TimePoint now);

    /// No timer fires before this, so the wheel need not tick while idle. It is early after a cancellation.
    [[nodiscard]] TimePoint nextDue() const noexcept;

private:
    static constexpr std::int64_t bucketCount = 1024;

    struct Bucket {
        IntrusiveList<Timer> timers;
        TimePoint earliest = never;
    };

    Bucket& bucketAt(std::int64_t tickNumber) { return buckets_[static_cast<std::size_t>(tickNumber % bucketCount)]; }

    std::array<Bucket, bucketCount> buckets_;
    std::int64_t currentTick_ = 0;
};

}  // namespace kvlease::detail
