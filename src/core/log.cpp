#include "core/log.hpp"

#include "core/worker_pool.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <atomic>
#include <mutex>
#include <set>

namespace kvlease::detail {

namespace {

constexpr std::size_t maxBacklog = 1024;

std::shared_ptr<spdlog::logger> makeDefaultLogger() {
    auto logger = std::make_shared<spdlog::logger>("kvlease", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger->set_level(spdlog::level::warn);
    return logger;
}

}  // namespace

struct Log::State {
    std::shared_ptr<spdlog::logger> logger;
    WorkerPool writer{1};
    std::atomic<std::size_t> dropped = 0;
    std::mutex patternsMutex;
    std::set<std::string_view> usedPatterns;
};

Log::Log(std::shared_ptr<spdlog::logger> logger) : state_{std::make_shared<State>()} {
    state_->logger = logger ? std::move(logger) : makeDefaultLogger();
}

void Log::drain(TimePoint deadline) const { state_->writer.drain(deadline); }

void Log::write(Level level, std::string message) const {
    const auto severity = level == Level::warning ? spdlog::level::warn : spdlog::level::info;
    if (!state_->logger->should_log(severity)) return;
    if (state_->writer.backlog() >= maxBacklog) {
        ++state_->dropped;
        return;
    }
    state_->writer.post([state = state_, severity, message = std::move(message), time = spdlog::log_clock::now()] {
        state->logger->log(time, {}, severity, message);
        if (state->writer.backlog() > 0) return;
        if (const std::size_t dropped = state->dropped.exchange(0); dropped > 0) {
            state->logger->warn("{} messages were dropped because the logger could not keep up", dropped);
        }
    });
}

bool Log::isFirstUse(std::string_view pattern) const {
    const std::scoped_lock guard{state_->patternsMutex};
    return state_->usedPatterns.insert(pattern).second;
}

}  // namespace kvlease::detail
