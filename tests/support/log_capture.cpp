#include "support/log_capture.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <mutex>
#include <sstream>

namespace kvlease::test {

class LogCapture::Sink final : public spdlog::sinks::base_sink<std::mutex> {
public:
    [[nodiscard]] std::string text() {
        const std::scoped_lock guard{mutex_};
        return text_;
    }

private:
    void sink_it_(const spdlog::details::log_msg& message) override {
        const auto level = spdlog::level::to_string_view(message.level);
        text_.append("[").append(level.data(), level.size()).append("] ");
        text_.append(message.payload.data(), message.payload.size()).append("\n");
    }
    void flush_() override {}

    std::string text_;
};

LogCapture::LogCapture() : sink_{std::make_shared<Sink>()}, logger_{std::make_shared<spdlog::logger>("test", sink_)} {
    logger_->set_level(spdlog::level::trace);
}

std::string LogCapture::text() const { return sink_->text(); }

bool LogCapture::warnedOf(std::string_view text) const {
    std::istringstream lines{sink_->text()};
    for (std::string line; std::getline(lines, line);) {
        const bool serious = line.starts_with("[warning]") || line.starts_with("[error]");
        if (serious && line.find(text) != std::string::npos) return true;
    }
    return false;
}

}  // namespace kvlease::test
