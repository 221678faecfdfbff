// How a client reaches a server and logs in, and how it paces its further tries.

#include "live_topology/fixture.hpp"
#include "support/temporary_directory.hpp"

#include <atomic>

namespace kvlease::test {
namespace {

using Connecting = SingleServerTest;

TEST_F(Connecting, ThroughAUnixSocketCarriesCallsAndWakeUps) {
    const TemporaryDirectory directory;
    Config config = defaults();
    config.useSingleServer().address = "redis+uds://" + directory.pathOf("redis.sock");
    EXPECT_TRUE(createFailsWith(errc::notSent, config, "redis.sock"));

    RedisServer local{Socket::reserve(), {.settings = "unixsocket " + directory.pathOf("redis.sock")}};
    const Client holder = Client::create(config);
    const Client client = Client::create(config);
    for (int round = 0; round < 20; ++round) EXPECT_TRUE(works(client.getLock(lockName)));
    Lease lease = holder.getLock(lockName).acquire();
    auto waiter = acquireInBackground(client.getLock(lockName));
    EXPECT_TRUE(eventually([&] { return !local.admin().run({"PUBSUB", "CHANNELS"}).empty(); }));
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(Connecting, LazilyLetsCreateSucceedWhileTheServerIsDown) {
    server().kill();
    Config config = defaults();
    config.lazyInitialization = true;
    config.retryAttempts = 0;
    const RLock lock = newLock(config);
    EXPECT_TRUE(failsWith(errc::notSent, [&] { return lock.tryLock(); }));
    server().start();
    EXPECT_TRUE(works(lock, patience));
}

TEST_F(Connecting, LazilyAlsoWaitsForTheFirstSentinelAnswer) {
    MockSentinel sentinel{server().endpoint()};
    sentinel.replyAlways("SENTINEL", "*-1\r\n");
    Config config = withSentinels(defaults(), {sentinel.endpoint()});
    config.lazyInitialization = true;
    config.retryAttempts = 0;
    const RLock lock = newLock(config);
    EXPECT_TRUE(failsWith(errc::invalidConfig, [&] { return lock.tryLock(); }, "unknown master"));
    sentinel.name(server().endpoint());
    EXPECT_TRUE(works(lock, patience));
}

TEST_F(Connecting, ListsTheKeysWithoutEffectInOneLine) {
    Config config = defaults();
    config.keysWithoutEffect = {"codec", "transportMode"};
    connect(config);
    EXPECT_TRUE(eventually([&] { return log().warnedOf("no effect in kvlease: codec, transportMode"); }));
}

TEST_F(Connecting, AsksTheCredentialsResolverEachTimeSoAPasswordCanBeRotated) {
    const auto generation = std::make_shared<std::atomic<int>>(1);
    redis().run({"ACL", "SETUSER", "app", "on", ">secret-1", "~*", "&*", "+@all"});
    Config config = defaults();
    config.password = "overruled";
    config.credentialsResolver = [generation, expected = server().endpoint().text()](const std::string& address) {
        EXPECT_EQ(address, expected);
        return Credentials{"app", "secret-" + std::to_string(*generation)};
    };
    const RLock lock = newLock(config);
    Lease lease = lock.acquire();

    redis().run({"ACL", "SETUSER", "app", "resetpass", ">secret-2"});
    redis().run({"CLIENT", "KILL", "USER", "app"});
    EXPECT_TRUE(eventually([&] { return log().warnedOf("WRONGPASS"); }));
    *generation = 2;
    lease.release();
    EXPECT_EQ(log().text().find("secret-"), std::string::npos);
}

TEST_F(Connecting, FailsIfTheCredentialsResolverThrowsOrStalls) {
    Config config = defaults();
    config.credentialsResolver = [](const std::string&) -> Credentials { throw std::runtime_error{"vault is sealed"}; };
    EXPECT_TRUE(createFailsWith(errc::authenticationFailed, config, "vault is sealed"));

    std::promise<void> answer;
    config.credentialsResolver = [answered = answer.get_future().share()](const std::string&) {
        answered.wait();
        return Credentials{};
    };
    config.connectTimeout = config.timeout = aWhile;
    EXPECT_TRUE(createFailsWith(errc::notSent, config, "timed out"));
    answer.set_value();
}

TEST_F(Connecting, SendsNoCallUntilAuthAndSelectSucceedAndClosesEachFailedSocket) {
    for (const char* verb : {"AUTH", "SELECT"}) {
        MockServer mock;
        mock.replyAlways(verb, "-ERR not now\r\n");
        Config config = withDetour(defaults(), server().endpoint(), mock.endpoint());
        config.password = "secret";
        config.database = 1;
        config.lazyInitialization = true;
        const Client client = Client::create(config);
        auto waiter = acquireInBackground(client.getLock(lockName));
        EXPECT_TRUE(eventually([&] { return mock.connectionsClosed() >= 4; })) << verb;
        EXPECT_EQ(mock.timesAsked("EVALSHA"), 0);
        mock.replyAlways(verb, "+OK\r\n");
        EXPECT_TRUE(isGranted(waiter)) << verb;
    }
}

TEST_F(Connecting, AgainIsPacedByReconnectionDelay) {
    const auto timeForReconnects = [&](const Delay& delay) {
        Config config = viaProxy(defaults());
        config.reconnectionDelay = delay;
        proxy().heal();
        const Client client = Client::create(config);
        const std::size_t before = proxy().connectionsAccepted();
        const Stopwatch watch;
        proxy().injectEverywhere({Flow::requests, Effect::cut});
        proxy().cutOpenConnections();
        // Three each for the connections of calls and of renewals, and one that may have been under way.
        EXPECT_TRUE(eventually([&] { return proxy().connectionsAccepted() >= before + 7; }));
        return watch.elapsed();
    };
    EXPECT_TRUE(timeForReconnects({Delay::Kind::constant, 300ms}) >= 900ms);
    EXPECT_TRUE(timeForReconnects({Delay::Kind::constant, 1ms}) < promptly);
}

TEST_F(Connecting, RetryDelayReplacesRetryIntervalAndGrows) {
    MockServer busy;
    busy.replyAlways("EVALSHA", "-BUSY Redis is busy running a script\r\n");
    const auto timeToGiveUp = [&](const Delay& delay) {
        Config config = withDetour(defaults(), server().endpoint(), busy.endpoint());
        config.retryInterval = patience;
        config.retryAttempts = 4;
        config.retryDelay = delay;
        const std::int64_t handshakes = busy.timesAsked("PING");
        const Client client = Client::create(config);
        await("the connection for renewals", [&] { return busy.timesAsked("PING") >= handshakes + 2; });
        const Stopwatch watch;
        EXPECT_TRUE(failsWith(errc::unavailable, [&] { return client.getLock(lockName).tryLock(); }, "BUSY"));
        EXPECT_TRUE(watch.elapsed() < patience);
        return watch.elapsed();
    };
    // A connection that becomes ready cuts a pause short, so the first of the four does not count.
    EXPECT_TRUE(timeToGiveUp({Delay::Kind::constant, 100ms}) >= 300ms);
    EXPECT_TRUE(timeToGiveUp({Delay::Kind::equalJitter, 60ms, 1s}) >= 60ms + 120ms + 240ms);
    EXPECT_TRUE(timeToGiveUp({Delay::Kind::decorrelatedJitter, 50ms, 100ms}) >= 150ms);
    EXPECT_TRUE(timeToGiveUp({Delay::Kind::fullJitter, 20ms, 40ms}) < promptly);
}

}  // namespace
}  // namespace kvlease::test
