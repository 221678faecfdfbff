#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace kvlease::test {

/// A logger that keeps every line, as `[level] message`. The library logs asynchronously, so poll.
class LogCapture {
public:
    LogCapture();

    [[nodiscard]] const std::shared_ptr<spdlog::logger>& logger() const { return logger_; }
    [[nodiscard]] std::string text() const;
    /// Whether a warning or an error mentions `text`.
    [[nodiscard]] bool warnedOf(std::string_view text) const;

private:
    class Sink;

    std::shared_ptr<Sink> sink_;
    std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace kvlease::test
