// The effect of each setting, and what a wrong one is answered with. The settings that only asynchronous calls can
// show are in async_test.cpp.

#include "live/fixture.hpp"
#include "support/mock_server.hpp"

#include <algorithm>
#include <atomic>

namespace kvlease::test {
namespace {

const std::string secret = "s3cr@t/word";
const std::string secretInUrl = "s3cr%40t%2Fword";

testing::AssertionResult createFailsCleanly(errc code, const Config& config, std::string_view cause = {}) {
    const Stopwatch watch;
    if (const auto result = createFailsWith(code, config, cause); !result) return result;
    if (watch.elapsed() > promptly) return testing::AssertionFailure() << "failed too slowly";
    if (createFailsWith(code, config, "s3cr")) return testing::AssertionFailure() << "the error shows the password";
    return testing::AssertionSuccess();
}

class Settings : public SingleServerTest {
protected:
    [[nodiscard]] Config withAddress(const std::string& address) const {
        Config config = defaults();
        config.useSingleServer().address = address;
        return config;
    }

    /// The server under a name that only `resolver` knows.
    [[nodiscard]] Config withResolver(Resolver resolver) {
        Config config = withAddress("redis://redis.invalid:" + std::to_string(server().endpoint().port));
        config.resolver = std::move(resolver);
        return config;
    }

    /// Makes a client open connections for blocking callers, until the server sees `count` in all.
    [[nodiscard]] bool growsTo(std::size_t count, const Client& client) {
        return eventually([&] {
            onThreads(2, [&](int thread) {
                for (int call = 0; call < 10; ++call) EXPECT_FALSE(client.getLock(std::to_string(thread)).isLocked());
            });
            return connections() >= count;
        });
    }
};

TEST(DefaultSettings, AreRedissons) {
    Config config;
    EXPECT_TRUE(config.timeout == 3s && config.connectTimeout == 10s && config.idleConnectionTimeout == 10s);
    EXPECT_TRUE(config.retryAttempts == 3 && config.retryInterval == 1500ms);
    EXPECT_TRUE(config.lockWatchdogTimeout == 30s && config.useSingleServer().connectionPoolSize == 64);
}

TEST_F(Settings, MalformedUrlIsRefusedWithoutShowingItsPassword) {
    const std::string host = server().endpoint().text();
    const std::vector<std::string> urls{"",
                                        host,
                                        "http://" + host,
                                        "redis://127.0.0.1:port",
                                        "redis://127.0.0.1:70000",
                                        "redis://" + host + "/first",
                                        "redis://:" + secretInUrl + "@" + host + "/-1"};
    for (const std::string& url : urls) {
        SCOPED_TRACE(url);
        EXPECT_TRUE(failsWith(errc::invalidConfig, [&] { return Config::fromUrl(url); }));
        EXPECT_TRUE(createFailsCleanly(errc::invalidConfig, withAddress(url)));
    }
}

TEST_F(Settings, WrongOneIsNamedBeforeAnythingConnects) {
    const std::vector<std::pair<const char*, void (*)(Config&)>> mistakes{
        {"database", [](Config& config) { config.database = -1; }},
        {"timeout", [](Config& config) { config.timeout = 0ms; }},
        {"connectTimeout", [](Config& config) { config.connectTimeout = -1ms; }},
        {"retryAttempts", [](Config& config) { config.retryAttempts = -1; }},
        {"retryInterval", [](Config& config) { config.retryInterval = -1ms; }},
        {"idleConnectionTimeout", [](Config& config) { config.idleConnectionTimeout = -1ms; }},
        {"pingConnectionInterval", [](Config& config) { config.pingConnectionInterval = -1ms; }},
        {"lockWatchdogTimeout", [](Config& config) { config.lockWatchdogTimeout = 99ms; }},
        {"threads", [](Config& config) { config.threads = 0; }},
        {"ioThreads", [](Config& config) { config.ioThreads = 0; }},
        {"maxPendingCalls", [](Config& config) { config.maxPendingCalls = 0; }},
        {"maxReplyBytes", [](Config& config) { config.maxReplyBytes = 1000; }},
        {"connectionPoolSize", [](Config& config) { config.useSingleServer().connectionPoolSize = 0; }},
        {"connectionMinimumIdleSize", [](Config& config) { config.useSingleServer().connectionMinimumIdleSize = 65; }}};
    for (const auto& [setting, makeMistake] : mistakes) {
        Config config = viaProxy(defaults());
        makeMistake(config);
        EXPECT_TRUE(createFailsCleanly(errc::invalidConfig, config, setting)) << setting;
    }
    EXPECT_EQ(proxy().connectionsAccepted(), 0);
}

TEST_F(Settings, HugeTimesAreRefusedOrSaturateButNeverOverflow) {
    for (const auto setting :
         {&Config::timeout, &Config::connectTimeout, &Config::retryInterval, &Config::idleConnectionTimeout,
          &Config::pingConnectionInterval, &Config::lockWatchdogTimeout}) {
        Config config = defaults();
        config.*setting = std::chrono::milliseconds::max();
        try {
            Lease lease = newLock(config).acquire();
            EXPECT_TRUE(lease && storedTimeToLive() > 20s);
            lease.release();
        } catch (const Error& error) {
            EXPECT_EQ(error.code(), errc::invalidConfig) << error.what();
        }
    }
}

TEST_F(Settings, UnreachableServerFailsCreateAndIsNamed) {
    const Socket closedPort = Socket::reserve();
    const Endpoint nobody = closedPort.endpoint();
    EXPECT_TRUE(
        createFailsCleanly(errc::notSent, withAddress("redis://:" + secretInUrl + "@" + nobody.text()), nobody.text()));
}

TEST_F(Settings, PasswordIsCheckedByCreateAndNeverShown) {
    redis().run({"CONFIG", "SET", "requirepass", secret});
    Config config = defaults();
    EXPECT_TRUE(createFailsCleanly(errc::authenticationFailed, config));
    config.password = secret + "!";
    EXPECT_TRUE(createFailsCleanly(errc::authenticationFailed, config));

    config.password = secret;
    Lease lease = newLock(config).acquire();
    auto waiter = acquireInBackground(newLock(config));
    awaitSleepingWaiter();
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_EQ(log().text().find("s3cr"), std::string::npos);
}

TEST_F(Settings, UserDatabaseAndClientNameApplyToEveryConnection) {
    redis().run({"ACL", "SETUSER", "app", "on", ">" + secret, "~*", "&*", "+@all"});
    Config config = defaults();
    config.username = "app";
    config.password = secret;
    config.database = 3;
    config.clientName = "checkout";
    const Client& client = connect(config);
    EXPECT_TRUE(growsTo(3, client));

    redis().run({"SELECT", "3"});
    storeForeignHold();
    auto waiter = acquireInBackground(client.getLock(lockName));
    awaitSleepingWaiter();
    for (const char* field : {" user=app", " db=3 ", " name=checkout "}) {
        const auto hasField = [&](const std::string& line) { return line.find(field) != std::string::npos; };
        EXPECT_TRUE(eventually([&] { return std::ranges::all_of(redis().otherClients(), hasField); })) << field;
    }
    EXPECT_TRUE(client.getLock(lockName).forceUnlock());
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(Settings, UrlOverridesUserPasswordAndDatabase) {
    redis().run({"ACL", "SETUSER", "app", "on", ">" + secret, "~*", "&*", "+@all"});
    Config config = withAddress("redis://app:" + secretInUrl + "@" + server().endpoint().text() + "/5");
    config.username = "other";
    config.password = "other";
    config.database = 1;
    const Lease lease = newLock(config).acquire();
    redis().run({"SELECT", "5"});
    EXPECT_TRUE(isStored());
}

TEST_F(Settings, DatabaseThatTheServerLacksFailsCreate) {
    Config config = defaults();
    config.database = 99;
    EXPECT_TRUE(createFailsCleanly(errc::invalidConfig, config, "database"));
}

TEST_F(Settings, ConnectTimeoutBoundsASilentHandshake) {
    Config config = viaProxy(defaults(), patience);
    config.connectTimeout = 400ms;
    proxy().injectEverywhere({Flow::both, Effect::drop});
    const Stopwatch watch;
    EXPECT_TRUE(failsWith(errc::notSent, [&] { return Client::create(config); }));
    EXPECT_TRUE(watch.elapsed() >= 400ms && watch.elapsed() < promptly);
}

TEST_F(Settings, TimeoutBoundsOneAttempt) {
    Config config = viaProxy(defaults());
    config.retryAttempts = 0;
    const RLock lock = newLock(config);
    proxy().injectAt(lockName, {Flow::replies, Effect::drop});
    const Stopwatch watch;
    EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { return lock.isLocked(); }));
    EXPECT_TRUE(watch.elapsed() >= config.timeout && watch.elapsed() < promptly);
}

TEST_F(Settings, RetryAttemptsAndIntervalPaceACallThatKeepsBeingRefused) {
    MockServer mock;
    Config config = withAddress(mock.endpoint().url());
    config.retryAttempts = 2;
    config.retryInterval = 300ms;
    config.useSingleServer().connectionPoolSize = 1;  // a new connection would cut the pause short
    const Client client = Client::create(config);
    const RLock lock = client.getLock(lockName);
    for (const std::string attempt : {"1", "2", "3", "4"}) mock.replyOnce("PTTL", "-BUSY attempt " + attempt + "\r\n");
    EXPECT_TRUE(failsWith(errc::unavailable, [&] { return lock.remainTimeToLive(); }, "attempt 3"));

    const Stopwatch watch;
    EXPECT_FALSE(lock.remainTimeToLive());
    EXPECT_TRUE(watch.elapsed() >= config.retryInterval && watch.elapsed() < 1400ms);  // the default is 1500 ms
}

TEST_F(Settings, PingConnectionIntervalPacesTheHeartbeatAndZeroStopsIt) {
    Config config = defaults();
    config.useSingleServer().connectionPoolSize = 1;
    config.pingConnectionInterval = 0ms;
    connect(config);
    ASSERT_TRUE(eventually([&] { return redis().callsOf("ping") == 2; }));  // the two handshakes
    EXPECT_TRUE(throughout(aWhile, [&] { return redis().callsOf("ping") == 2; }));

    config.pingConnectionInterval = 100ms;
    const Stopwatch watch;
    connect(config);
    EXPECT_TRUE(eventually([&] { return redis().callsOf("ping") >= 4 + 2 * 5; }, 4s));
    EXPECT_TRUE(watch.elapsed() >= 400ms);
}

TEST_F(Settings, ConnectionPoolSizeCapsConnectionsBesideTheOneForRenewals) {
    for (const std::size_t size : {1U, 2U}) {
        Config config = defaults();
        config.useSingleServer().connectionPoolSize = size;
        ASSERT_TRUE(eventually([&] { return connections() == 0; }));
        const Client client = Client::create(config);
        EXPECT_TRUE(growsTo(size + 1, client));
        onThreads(8, [&](int thread) {
            for (int call = 0; call < 50; ++call) EXPECT_TRUE(client.getLock(std::to_string(thread)).tryAcquire());
        });
        EXPECT_EQ(connections(), size + 1);
    }
}

TEST_F(Settings, IdleConnectionTimeoutClosesConnectionsAboveTheMinimum) {
    Config config = defaults();
    config.idleConnectionTimeout = 500ms;
    config.pingConnectionInterval = 100ms;  // a heartbeat is not use
    const Client& client = connect(config);
    ASSERT_TRUE(growsTo(3, client));
    EXPECT_TRUE(eventually([&] { return connections() == 2; }, 5s));
    EXPECT_TRUE(growsTo(3, client));
}

TEST_F(Settings, ConnectionMinimumIdleSizeKeepsIdleConnectionsOpen) {
    Config config = defaults();
    config.idleConnectionTimeout = 200ms;
    config.useSingleServer().connectionMinimumIdleSize = 2;
    ASSERT_TRUE(growsTo(3, connect(config)));
    EXPECT_TRUE(throughout(1200ms, [&] { return connections() >= 3; }));
    EXPECT_TRUE(eventually([&] { return connections() == 3; }));
}

TEST_F(Settings, WithoutALoggerWarningsGoToStandardError) {
    Config config = defaults();
    config.logger = nullptr;
    const ProcessResources before;
    testing::internal::CaptureStderr();
    {
        const Client client = Client::create(config);
        EXPECT_EQ(client.getLock(lockName).unlock(), errc::notOwner);
    }
    EXPECT_TRUE(eventually([&] { return before.newThreads() == 0; }));  // the logging thread has had its say
    EXPECT_NE(testing::internal::GetCapturedStderr().find(lockName), std::string::npos);
}

TEST_F(Settings, HostNameGoesToTheSystemsResolver) {
    EXPECT_TRUE(newLock(withAddress("redis://localhost:" + std::to_string(server().endpoint().port))).tryAcquire());
}

TEST_F(Settings, ResolverThatFindsNothingFailsCreate) {
    const auto nothing = [](const std::string&) { return std::vector<std::string>{}; };
    const auto throwing = [](const std::string&) -> std::vector<std::string> { throw std::runtime_error{"SERVFAIL"}; };
    EXPECT_TRUE(createFailsCleanly(errc::notSent, withResolver(nothing), "redis.invalid"));
    EXPECT_TRUE(createFailsCleanly(errc::notSent, withResolver(throwing), "SERVFAIL"));
}

TEST_F(Settings, ResolverIsAskedAtEveryConnectAndEachAddressIsTried) {
    const std::uint16_t port = server().endpoint().port;
    const Socket dead = Socket::reserve({"127.0.0.2", port});
    RedisServer successor{{"127.0.0.3", port}};
    const auto moved = std::make_shared<std::atomic<bool>>(false);
    const Client client = Client::create(withResolver([moved](const std::string& host) {
        EXPECT_EQ(host, "redis.invalid");
        return std::vector<std::string>{"127.0.0.2", *moved ? "127.0.0.3" : "127.0.0.1"};
    }));

    *moved = true;
    server().start();
    const Lease lease = client.getLock(lockName).tryAcquire(patience);
    EXPECT_TRUE(lease);
    EXPECT_EQ(successor.admin().number({"EXISTS", lockName}), 1);
}

TEST_F(Settings, StalledResolverHoldsUpNoRenewalDeadlineOrShutdown) {
    const auto stalled = std::make_shared<std::atomic<bool>>(false);
    const auto stalls = std::make_shared<std::atomic<int>>(0);
    Config config = withResolver([=](const std::string&) {
        if (*stalled) ++*stalls;
        EXPECT_TRUE(eventually([&] { return !*stalled; }, 2 * patience));
        return std::vector<std::string>{"127.0.0.1"};
    });
    config.lockWatchdogTimeout = shortLease;
    config.connectTimeout = 1s;
    Client& client = connect(config);
    const Lease lease = client.getLock("held").acquire();
    ASSERT_TRUE(eventually([&] { return redis().callsOf("hexists") > 0; }));  // renewals have their connection

    *stalled = true;
    storeForeignHold();
    const Stopwatch watch;
    EXPECT_FALSE(client.getLock(lockName).tryLock(shortLease + aWhile));  // needs a subscriber connection
    EXPECT_GT(*stalls, 0);
    EXPECT_TRUE(lease && isStored("held"));
    client.shutdown();
    EXPECT_TRUE(failsWith(errc::notSent, [&] { return Client::create(config); }));
    EXPECT_TRUE(watch.elapsed() < shortLease + aWhile + config.connectTimeout + promptly);
    *stalled = false;
    deleteKey();
}

}  // namespace
}  // namespace kvlease::test
