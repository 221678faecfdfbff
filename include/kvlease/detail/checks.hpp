#pragma once

// Checks of arguments. Each gives the refusal for a `CommandTask`, which is empty if the argument is fine.

#include <kvlease/detail/failure.hpp>
#include <kvlease/duration.hpp>

#include <chrono>
#include <cstdint>
#include <string_view>
#include <utility>

namespace kvlease::detail {

[[nodiscard]] Failure checkRange(std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most);
[[nodiscard]] Failure checkAtLeast(std::string_view what, Duration value, std::chrono::milliseconds least);

[[nodiscard]] inline Failure checkPositive(std::string_view what, Duration value) {
    return checkAtLeast(what, value, std::chrono::milliseconds{1});
}

template <class... Rest>
[[nodiscard]] Failure firstOf(Failure first, Rest... rest) {
    if constexpr (sizeof...(rest) > 0) {
        if (!first) return firstOf(std::move(rest)...);
    }
    return first;
}

}  // namespace kvlease::detail
