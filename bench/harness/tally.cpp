#include "harness/tally.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace kvlease::bench {

using Nanoseconds = std::chrono::duration<double, std::nano>;

void Histogram::record(Clock::duration latency) noexcept {
    const long bucket = std::lround(std::log1p(Nanoseconds{latency}.count()) * bucketsPerE);
    ++buckets_[std::min(static_cast<std::size_t>(bucket), bucketCount - 1)];
}

Histogram& Histogram::operator+=(const Histogram& other) noexcept {
    std::ranges::transform(buckets_, other.buckets_, buckets_.begin(), std::plus{});
    return *this;
}

std::uint64_t Histogram::count() const noexcept { return std::reduce(buckets_.begin(), buckets_.end()); }

Seconds Histogram::quantile(double fraction) const noexcept {
    auto atOrBelow = buckets_;
    std::partial_sum(buckets_.begin(), buckets_.end(), atOrBelow.begin());
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(atOrBelow.back())));
    const auto bucket = std::ranges::lower_bound(atOrBelow, rank) - atOrBelow.begin();
    return Nanoseconds{std::exp(static_cast<double>(bucket) / bucketsPerE)};
}

}  // namespace kvlease::bench
