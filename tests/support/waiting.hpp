#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>

namespace kvlease::test {

using namespace std::chrono_literals;

/// How long something that must happen may take. Only a failing test waits this long.
inline constexpr std::chrono::milliseconds patience = 15s;

/// The limit for "at once": generous on a loaded machine, yet below a waiter's 5 s fallback poll.
inline constexpr std::chrono::milliseconds promptly = 2500ms;

class Stopwatch {
public:
    [[nodiscard]] std::chrono::milliseconds elapsed() const {
        return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start_);
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Whether `condition` becomes true within `limit`.
[[nodiscard]] inline bool eventually(const std::function<bool()>& condition,
                                     std::chrono::milliseconds limit = patience) {
    for (const Stopwatch watch; watch.elapsed() < limit; std::this_thread::sleep_for(5ms)) {
        if (condition()) return true;
    }
    return condition();
}

/// For arranging a test: throws if `condition` does not become true.
inline void await(const std::string& what, const std::function<bool()>& condition) {
    if (!eventually(condition)) throw std::runtime_error{"timed out waiting for " + what};
}

/// Whether `condition` stays true for all of `period`.
[[nodiscard]] inline bool throughout(std::chrono::milliseconds period, const std::function<bool()>& condition) {
    return !eventually(std::not_fn(condition), period);
}

}  // namespace kvlease::test
