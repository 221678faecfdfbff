#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

namespace kvlease {

/// Something that happened in a client.
struct Event {
    enum class Type : std::uint8_t {
        acquired,        ///< A hold or permit was granted, a latch opened, or an item came. `duration` is the wait.
        refused,         ///< The wait ran out. `duration` is the wait.
        acquireFailed,   ///< It ended with an error, or was cancelled. `duration` is the wait.
        released,        ///< A holder let go. `duration` is how long it held.
        lost,            ///< A hold ended otherwise. `duration` is how long it was held.
        renewed,         ///< A hold was renewed or checked. `duration` includes any retries.
        renewalFailed,   ///< One attempt at that failed.
        retried,         ///< A request failed, and is tried again.
        connectionLost,  ///< `name` is the server.
        reconnected,     ///< `name` is the server.
    };
    static constexpr std::size_t typeCount = static_cast<std::size_t>(Type::reconnected) + 1;

    Type type{};
    /// Such as `lock` or `rate limiter`; empty if the event concerns no object. It stays valid.
    std::string_view kind;
    /// The object's name.
    std::string name;
    std::chrono::nanoseconds duration{};
    std::error_code error;
};

/// Such as `acquire_failed`.
[[nodiscard]] std::string_view toString(Event::Type type) noexcept;

/// Called for each event in order, on a thread of its own. It may block, but then misses events.
using Observer = std::function<void(const Event&)>;

struct Histogram {
    static constexpr std::size_t boundCount = 27;

    /// 16 µs, doubling up to about 18 minutes.
    [[nodiscard]] static constexpr std::chrono::microseconds upperBound(std::size_t bucket) noexcept {
        return std::chrono::microseconds{std::int64_t{16} << bucket};
    }

    /// The samples above the bound before and up to each bound. The last bucket has no bound.
    std::array<std::uint64_t, boundCount + 1> buckets{};
    std::uint64_t count = 0;
    std::chrono::duration<double> sum{};
};

/// A client's figures at one instant. Counts and histograms run from its creation.
struct Metrics {
    [[nodiscard]] std::uint64_t count(Event::Type type) const { return events.at(static_cast<std::size_t>(type)); }

    std::array<std::uint64_t, Event::typeCount> events{};
    /// Those that the observer was too slow for. They are counted above all the same.
    std::uint64_t eventsNotObserved = 0;

    /// The `duration` of `acquired`, `refused` and `acquireFailed`; of `released` and `lost`; of `renewed`.
    Histogram waitTime;
    Histogram holdTime;
    Histogram renewalTime;

    std::size_t holds = 0;
    /// What `Config::maxPendingCalls` limits, waiters included.
    std::size_t pendingCalls = 0;
    std::size_t openConnections = 0;
    /// Those with a request in flight.
    std::size_t busyConnections = 0;
};

}  // namespace kvlease
