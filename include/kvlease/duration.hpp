#pragma once

#include <chrono>
#include <cstdint>

namespace kvlease {

/// Any `std::chrono` duration, limited to 100 years either way so that no deadline overflows.
class Duration {
public:
    static constexpr std::chrono::nanoseconds limit = std::chrono::years{100};

    template <class Rep, class Period>
    constexpr Duration(std::chrono::duration<Rep, Period> value) noexcept : value_{saturate(value)} {}

    [[nodiscard]] constexpr std::chrono::nanoseconds value() const noexcept { return value_; }

private:
    template <class Rep, class Period>
    static constexpr std::chrono::nanoseconds saturate(std::chrono::duration<Rep, Period> value) noexcept {
        const std::chrono::duration<double, std::nano> approximate = value;
        if (approximate > limit) return limit;
        if (approximate > -limit) return std::chrono::ceil<std::chrono::nanoseconds>(value);
        return -limit;  // NaN too
    }

    std::chrono::nanoseconds value_;
};

/// Asks for a hold that ends after `duration` and is never renewed.
struct FixedLease {
    /// Anything shorter would be used up by the clock drift margin, and is refused.
    static constexpr std::chrono::milliseconds shortest{10};

    constexpr explicit FixedLease(Duration length) noexcept : duration{length} {}

    Duration duration;
};

namespace detail {

/// Rounded up.
[[nodiscard]] constexpr std::int64_t inMilliseconds(Duration time) noexcept {
    return std::chrono::ceil<std::chrono::milliseconds>(time.value()).count();
}

}  // namespace detail

}  // namespace kvlease
