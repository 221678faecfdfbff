#pragma once

#include "support/child_process.hpp"
#include "support/deployment.hpp"
#include "support/fault_proxy.hpp"
#include "support/log_capture.hpp"
#include "support/process_resources.hpp"
#include "support/waiting.hpp"

#include <kvlease/kvlease.hpp>

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace kvlease::test {

/// The lock that a test is about, unless it names another.
inline const std::string lockName = "order:42";

/// The watchdog timeout of tests about renewal. All others keep the default, so a key they leave behind is noticed.
inline constexpr std::chrono::milliseconds shortLease = 1500ms;

/// Long enough for something that must not happen to show itself.
inline constexpr std::chrono::milliseconds aWhile = 300ms;

/// Whether `call` throws an `Error` with this code, whose text mentions `cause`.
[[nodiscard]] testing::AssertionResult failsWith(errc code, const std::function<void()>& call,
                                                 std::string_view cause = {});
[[nodiscard]] testing::AssertionResult createFailsWith(errc code, const Config& config, std::string_view cause = {});
[[nodiscard]] testing::AssertionResult succeeded(std::error_code code);
/// Whether `lost()` fires within `limit`, and the view is false by then.
[[nodiscard]] testing::AssertionResult becomesLost(const LeaseView& hold, std::chrono::milliseconds limit = patience);

/// Runs `lock.tryAcquire(wait, stop)` on a thread of its own.
template <class Lock>
[[nodiscard]] std::future<Lease> acquireInBackground(const Lock& lock, Duration wait = patience,
                                                     const std::stop_token& stop = {}) {
    return std::async(std::launch::async, [=] { return lock.tryAcquire(wait, stop); });
}
template <class Result>
[[nodiscard]] bool keepsWaiting(const std::future<Result>& waiter, std::chrono::milliseconds period = aWhile) {
    return waiter.wait_for(period) == std::future_status::timeout;
}
/// Whether the waiter gets a valid lease within `limit`. The lease is then released.
[[nodiscard]] testing::AssertionResult isGranted(std::future<Lease>& waiter,
                                                 std::chrono::milliseconds limit = promptly);
/// Runs `work(0)` to `work(count - 1)`, each on a thread of its own, and waits for them.
void onThreads(int count, const std::function<void(int)>& work);

/// Where Redisson announces the release of lock `name`.
[[nodiscard]] std::string channelOf(const std::string& name);

/// Gives one test its servers. Afterwards it checks that, while the clients still run, no key is left or kept alive
/// and no channel is subscribed; and that once they are gone, no connection, descriptor or thread remains.
class LiveTest : public testing::Test {
protected:
    void start(std::shared_ptr<Deployment> deployment);
    void TearDown() override;

    [[nodiscard]] Deployment& deployment() { return *deployment_; }
    [[nodiscard]] const LogCapture& log() const { return log_; }

    /// Default settings, logging to `log()`.
    [[nodiscard]] Config defaults() const;
    [[nodiscard]] Config withShortLease() const;

    /// A new client, which lives until the test has been checked.
    Client& connect(const Config& config);
    /// `lockName`, through a new client.
    [[nodiscard]] RLock newLock(const Config& config) { return connect(config).getLock(lockName); }
    [[nodiscard]] RLock newLock() { return newLock(defaults()); }

    /// Started at first use, with the scripts loaded so that a fault meets the script's run and not NOSCRIPT.
    [[nodiscard]] FaultProxy& proxyTo(RedisServer& server);

    /// A raw connection to the master of `key`. For one thread at a time.
    [[nodiscard]] RedisConnection& redis(const std::string& key = lockName);
    [[nodiscard]] bool isStored(const std::string& key = lockName);
    /// Zero if the lock is free.
    [[nodiscard]] int storedHoldCount(const std::string& key = lockName);
    [[nodiscard]] std::string storedOwner(const std::string& key = lockName);
    [[nodiscard]] std::chrono::milliseconds storedTimeToLive(const std::string& key = lockName);
    /// Writes what another client's hold looks like. Nothing renews it, and nothing announces its end.
    void storeForeignHold(std::chrono::milliseconds lease = 60s, const std::string& key = lockName);
    void deleteKey(const std::string& key = lockName);

    /// These three count over all masters.
    [[nodiscard]] std::int64_t scriptCalls();
    [[nodiscard]] std::vector<std::string> storedKeys();
    [[nodiscard]] std::vector<std::string> subscribedChannels();

    /// Sends `payload` to the waiters for `lockName`.
    void publish(const std::string& payload);
    [[nodiscard]] std::int64_t subscribers(const std::string& name = lockName);
    /// Returns once a client listens and none sends attempts, so only a wake-up can move a waiter.
    void awaitSleep(const std::function<bool()>& isListening);
    /// The same for the plain lock `name`.
    void awaitSleepingWaiter(const std::string& name = lockName) {
        awaitSleep([&] { return subscribers(name) > 0; });
    }

private:
    [[nodiscard]] std::vector<std::string> askMasters(const Command& command);

    ProcessResources resourcesBefore_;
    LogCapture log_;
    std::shared_ptr<Deployment> deployment_;
    std::map<RedisServer*, FaultProxy> proxies_;
    std::deque<Client> clients_;
};

/// A promise that holds on every topology. Instantiate its suite with `KVLEASE_ON_EVERY_TOPOLOGY`.
class ContractTest : public LiveTest, public testing::WithParamInterface<std::string> {
protected:
    /// Servers are slow to form a deployment, so the tests of one process share it until one of them fails.
    void SetUp() override;
    void TearDown() override;
};

#define KVLEASE_ON_EVERY_TOPOLOGY(Suite)                               \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(topologies()), \
                             [](const auto& topology) { return topology.param; })

class SingleServerTest : public LiveTest {
protected:
    void SetUp() override { start(deploy("single")); }

    [[nodiscard]] RedisServer& server() { return deployment().masterOf(lockName); }
    [[nodiscard]] FaultProxy& proxy() { return proxyTo(server()); }
    /// `config`, but through `proxy()` and quick to try again. A `timeout` of `patience` outlasts any fault.
    [[nodiscard]] Config viaProxy(Config config, std::chrono::milliseconds timeout = 500ms);
    /// The clients' connections, as the server sees them.
    [[nodiscard]] std::size_t connections() { return redis().otherClients().size(); }

    /// Afflicts the next run of `script` through `proxy()`.
    void injectAt(const detail::Script& script, Fault fault);
    [[nodiscard]] bool isRedis6() {
        return redis().run({"INFO", "server"}).at(0).find("redis_version:6.") != std::string::npos;
    }

    /// A process that has a client with `shortLease`; `holder_main.cpp` lists its commands.
    [[nodiscard]] ChildProcess startHolder();
};

}  // namespace kvlease::test
