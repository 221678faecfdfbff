#pragma once

#include "live/fixture.hpp"
#include "live_locks/kinds.hpp"

#include <algorithm>
#include <mutex>

namespace kvlease::test {

inline constexpr Fault cutReply{Flow::replies, Effect::cut};

/// Runs `check` for one kind after another.
inline void forEachKind(const std::function<void(const LockKind&)>& check) {
    for (const LockKind& kind : exclusiveKinds) {
        SCOPED_TRACE(kind.name);
        check(kind);
    }
}

/// The limit for a wake-up after `awaitSleeper`. Fair waiters and writers would poll soon after it.
inline constexpr std::chrono::milliseconds beforeAnyPoll = 1200ms;

/// Redisson's names for what belongs to lock `name`.
[[nodiscard]] inline std::string queueKey(const std::string& name = lockName) {
    return "redisson_lock_queue:{" + name + "}";
}
[[nodiscard]] inline std::string deadlinesKey(const std::string& name = lockName) {
    return "redisson_lock_timeout:{" + name + "}";
}
[[nodiscard]] inline std::string tokenKey(const std::string& name = lockName) {
    return "redisson_lock_token:{" + name + "}";
}
/// Our own.
inline const std::string livingClientsKey = "{" + lockName + "}:kvlease_waiters";
inline const std::string writerMarkKey = "{" + lockName + "}:kvlease_writer";

/// What the tests of the kinds of lock add to a `LiveTest`.
template <class Base>
class WithLockKinds : public Base {
protected:
    /// Fencing counters are the only keys that are meant to stay.
    void TearDown() override {
        for (const std::string& key : this->storedKeys()) {
            if (key.starts_with("redisson_lock_token:")) this->deleteKey(key);
        }
        Base::TearDown();
    }

    [[nodiscard]] Client& newClient() { return this->connect(this->defaults()); }

    void awaitSleeper(const std::string& name = lockName) {
        this->awaitSleep([&] { return isAwaited(name); });
    }

    [[nodiscard]] bool isAwaited(const std::string& name = lockName) {
        return std::ranges::any_of(this->subscribedChannels(), [&](const std::string& channel) {
            return channel.find("{" + name + "}") != std::string::npos;
        });
    }

    /// The owner ids in the queue of the fair lock `lockName`.
    [[nodiscard]] std::vector<std::string> queued() { return this->redis().run({"LRANGE", queueKey(), "0", "-1"}); }
    void awaitQueued(std::size_t count) {
        await(std::to_string(count) + " in the queue", [&] { return queued().size() == count; });
    }
    void awaitWriterMark() {
        await("a waiting writer", [&] { return this->isStored(writerMarkKey); });
    }

    /// Joins the queue of the fair lock `lockName`; when granted, adds `label` to `takeTurns()` and releases.
    void queueUp(const RLock& lock, const std::string& label) {
        const std::vector<std::string> before = queued();
        turnTakers_.push_back(
            std::async(std::launch::async, [lock, label, master = this->deployment().masterOf(turnsKey).endpoint()] {
                const Lease lease = lock.tryAcquire(patience);
                if (lease) RedisConnection{master}.run({"RPUSH", turnsKey, label});
            }));
        await(label + " in the queue", [&] {
            const std::vector<std::string> now = queued();
            return now.size() > before.size();
        });
    }

    /// Waits for `count` turns, and returns their labels in order.
    [[nodiscard]] std::vector<std::string> takeTurns(std::int64_t count) {
        RedisConnection& server = this->redis(turnsKey);
        EXPECT_TRUE(eventually([&] { return server.number({"LLEN", turnsKey}) == count; }));
        for (std::future<void>& taker : std::exchange(turnTakers_, {})) taker.get();
        std::vector<std::string> turns = server.run({"LRANGE", turnsKey, "0", "-1"});
        this->deleteKey(turnsKey);
        return turns;
    }

    static constexpr const char* turnsKey = "turns";

private:
    std::vector<std::future<void>> turnTakers_;
};

using KindContractTest = WithLockKinds<ContractTest>;
using KindServerTest = WithLockKinds<SingleServerTest>;

}  // namespace kvlease::test
