#pragma once

// The objects that the workers contend for. `TortureWorker.java` has the same names and numbers.

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace kvlease::torture {

/// Milliseconds. As a moment, it is on the monotonic clock that all processes of a machine share.
using Millis = double;

[[nodiscard]] inline Millis now() {
    return std::chrono::duration<Millis, std::milli>{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

inline constexpr int leaseMillis = 2000;
inline constexpr int retryAttempts = 3;
inline constexpr int retryMillis = 200;
inline constexpr int permitCount = 3;
inline constexpr int latchCount = 6;
/// Of the rate limiter and the token bucket.
inline constexpr int ratePerSecond = 5;
inline constexpr int bucketBurst = 3;

inline constexpr std::array lockNames{"lock", "fair", "fenced", "leader", "readWrite"};
inline constexpr std::array otherNames{"permits", "limiter", "bucket"};

/// These get a new name in each epoch, because a crash may spoil them for minutes or for good: it leaks a plain
/// semaphore's permits, and leaves Java's place in a fair queue.
inline constexpr std::array passingKinds{"sharedFair", "sharedPermits", "semaphore", "latch"};
inline constexpr Millis epochMillis = 4000;

[[nodiscard]] inline std::string nameAt(std::string_view kind, Millis time) {
    return std::string{kind} + ':' + std::to_string(static_cast<std::int64_t>(time / epochMillis));
}

[[nodiscard]] inline std::string kindOf(const std::string& object) { return object.substr(0, object.find(':')); }

}  // namespace kvlease::torture
