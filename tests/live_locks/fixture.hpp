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

/// As `acquireInBackground`, for any kind.
template <class Lock>
[[nodiscard]] std::future<Lease> startWaiting(const Lock& lock, Duration wait = patience,
                                              const std::stop_token& stop = {}) {
    return std::async(std::launch::async, [=] { return lock.tryAcquire(wait, stop); });
}

[[nodiscard]] inline bool keepsWaiting(const std::future<Lease>& waiter, std::chrono::milliseconds period = aWhile) {
    return waiter.wait_for(period) == std::future_status::timeout;
}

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

    /// Returns once a client waits for lock `name` and has stopped sending attempts, so only a wake-up can move it.
    void awaitSleeper(const std::string& name = lockName) {
        await("a sleeping waiter for " + name, [&] {
            if (!isAwaited(name)) return false;
            const std::int64_t before = this->scriptCalls();
            std::this_thread::sleep_for(60ms);
            return this->scriptCalls() == before;
        });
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

class KindServerTest : public WithLockKinds<SingleServerTest> {
protected:
    /// A process that has a client with `shortLease`; this directory's `holder_main.cpp` lists its commands.
    [[nodiscard]] ChildProcess startKindHolder() {
        return ChildProcess{{KVLEASE_KIND_HOLDER, server().endpoint().url(), std::to_string(shortLease.count())}};
    }

    /// Afflicts the next run of `script` through `proxy()`.
    void injectAt(const detail::Script& script, Fault fault) {
        redis().run({"SCRIPT", "LOAD", std::string{script.source}});
        proxy().injectAt(script.sha1, fault);
    }
};

}  // namespace kvlease::test
