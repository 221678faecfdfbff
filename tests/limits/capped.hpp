#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <string>
#include <string_view>

namespace kvlease::test {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Sanitizers map terabytes of their own, so no cap can apply.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool capsApply = false;
#else
inline constexpr bool capsApply = true;
#endif

[[noreturn]] inline void runCappedAndExit(std::size_t memory, const std::function<void()>& body) {
    // Far above what linear work needs, and far below what quadratic work does.
    constexpr rlimit cpuSeconds{10, 10};
    const rlimit bytes{memory, memory};
    if (capsApply && (::setrlimit(RLIMIT_DATA, &bytes) != 0 || ::setrlimit(RLIMIT_CPU, &cpuSeconds) != 0)) std::abort();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    const int before = result.total_part_count();
    body();
    for (int part = before; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
    std::_Exit(result.total_part_count() - before);
}

/// Expects `body` to pass in a child process that can allocate no more than `memory` bytes, threads' stacks included.
inline void underCap(std::size_t memory, const std::function<void()>& body) {
    EXPECT_EXIT(runCappedAndExit(memory, body), testing::ExitedWithCode(0), "");
}

[[nodiscard]] inline std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    all.reserve(text.size() * times);
    for (std::size_t count = 0; count < times; ++count) all += text;
    return all;
}

}  // namespace kvlease::test
