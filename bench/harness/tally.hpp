#pragma once

#include "harness/options.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace kvlease::bench {

/// Counts latencies to within 1%: bucket `i` holds those nearest to e^(i / 50) ns. The peers count the same way.
class Histogram {
public:
    void record(Clock::duration latency) noexcept;
    Histogram& operator+=(const Histogram& other) noexcept;

    [[nodiscard]] std::uint64_t count() const noexcept;
    [[nodiscard]] Seconds quantile(double fraction) const noexcept;

private:
    static constexpr double bucketsPerE = 50;
    static constexpr std::size_t bucketCount = 1250;  // up to 70 s

    std::array<std::uint64_t, bucketCount> buckets_{};
};

/// What one process did while it was measured.
struct Tally {
    [[nodiscard]] double rate() const noexcept { return static_cast<double>(latencies.count()) / elapsed.count(); }

    Histogram latencies;
    Seconds elapsed{};
    Seconds cpu{};
};

}  // namespace kvlease::bench
