#pragma once

#include "core/clock.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace spdlog {
class logger;
}

namespace kvlease::detail {

/// Passes messages to the user's logger on a thread of its own, so that a slow sink delays no renewal and a turn
/// may log. When the backlog is full, messages are dropped and counted. Copies share one queue. Thread-safe.
class Log {
public:
    /// How long a slow logger may hold up its caller where nothing else sets a limit.
    static constexpr Span briefDrain = std::chrono::milliseconds{100};

    /// Without a logger, warnings go to standard error.
    explicit Log(std::shared_ptr<spdlog::logger> logger);

    template <class... Arguments>
    void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        write(Level::info, fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    template <class... Arguments>
    void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        write(Level::warning, fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    /// As `warn`, but only for the first message of each `format`.
    template <class... Arguments>
    void warnOnce(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
        const fmt::string_view pattern = format;
        if (isFirstUse({pattern.data(), pattern.size()})) warn(format, std::forward<Arguments>(arguments)...);
    }

    /// Waits until the messages so far are written, or `deadline`.
    void drain(TimePoint deadline) const;

private:
    enum class Level : std::uint8_t { info, warning };
    struct State;

    void write(Level level, std::string message) const;
    [[nodiscard]] bool isFirstUse(std::string_view pattern) const;

    std::shared_ptr<State> state_;
};

}  // namespace kvlease::detail
