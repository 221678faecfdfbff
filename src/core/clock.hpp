#pragma once

#include <kvlease/duration.hpp>

#include <chrono>
#include <ctime>

namespace kvlease::detail {

using Span = std::chrono::nanoseconds;

/// Monotonic, and unlike `steady_clock` it counts the time that the machine was suspended, as a lease does.
struct BootClock {
    using duration = Span;  // NOLINT(readability-identifier-naming): the standard's spelling

    static std::chrono::time_point<BootClock> now() noexcept {
        timespec time{};
        ::clock_gettime(CLOCK_BOOTTIME, &time);
        return std::chrono::time_point<BootClock>{std::chrono::seconds{time.tv_sec} + Span{time.tv_nsec}};
    }
};

using TimePoint = std::chrono::time_point<BootClock>;

inline constexpr TimePoint never = TimePoint::max();
inline constexpr TimePoint longAgo = TimePoint{};

}  // namespace kvlease::detail
