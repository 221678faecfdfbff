#pragma once

#include "live_data/fixture.hpp"

#include <mutex>

namespace kvlease::test {

/// Gathers what other threads report.
template <class T>
class Inbox {
public:
    [[nodiscard]] std::function<void(T)> sink() {
        return [this](T item) {
            const std::scoped_lock guard{mutex_};
            items_.push_back(std::move(item));
        };
    }

    [[nodiscard]] std::vector<T> items() const {
        const std::scoped_lock guard{mutex_};
        return items_;
    }

    /// Whatever has come once there are `count` items, or patience has run out.
    [[nodiscard]] std::vector<T> await(std::size_t count) const {
        std::ignore = eventually([&] { return items().size() >= count; });
        return items();
    }

private:
    mutable std::mutex mutex_;
    std::vector<T> items_;
};

using Jobs = RBlockingQueue<std::string>;
using Job = std::optional<std::string>;

[[nodiscard]] inline std::future<Job> pollInBackground(const Jobs& jobs, const std::stop_token& stop = {}) {
    return std::async(std::launch::async, [=] { return jobs.poll(patience, stop); });
}

inline void awaitBlockedClients(RedisConnection& server, std::int64_t count) {
    await("blocked clients", [&] { return server.statistic({"INFO", "clients"}, "blocked_clients:") >= count; });
}

}  // namespace kvlease::test
