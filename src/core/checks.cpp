#include <kvlease/detail/checks.hpp>

#include <fmt/core.h>

namespace kvlease::detail {

Failure checkRange(std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return {};
    return {errc::invalidArgument, fmt::format("{} must be between {} and {}, not {}", what, least, most, value)};
}

Failure checkAtLeast(std::string_view what, Duration value, std::chrono::milliseconds least) {
    if (value.value() >= least) return {};
    return {errc::invalidArgument, fmt::format("{} must be at least {} ms, not {:g} ms", what, least.count(),
                                               std::chrono::duration<double, std::milli>{value.value()}.count())};
}

}  // namespace kvlease::detail
