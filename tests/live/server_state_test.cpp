// A server that can be reached but refuses, forgets, or says what no Redis should.

#include "live/fixture.hpp"
#include "support/mock_server.hpp"

namespace kvlease::test {
namespace {

class ServerState : public SingleServerTest {
protected:
    void configure(const std::string& setting, const std::string& value) {
        redis().run({"CONFIG", "SET", setting, value});
    }

    [[nodiscard]] bool hasRefusedWith(const std::string& prefix) {
        return redis().run({"INFO", "errorstats"}).at(0).find("errorstat_" + prefix) != std::string::npos;
    }

    /// `config`, for a user that may do everything with keys under `order:`, as amended by `rules`.
    [[nodiscard]] Config asUser(Config config, const Command& rules) {
        Command command{"ACL", "SETUSER", "app", "on", ">password", "~order:*", "allchannels", "+@all"};
        command.insert(command.end(), rules.begin(), rules.end());
        redis().run(command);
        config.username = "app";
        config.password = "password";
        return config;
    }
};

TEST_F(ServerState, FlushedScriptsAreLoadedAgainEvenMidPipeline) {
    const Client& client = connect(withShortLease());
    const Lease held = client.getLock(lockName).acquire();
    const Stopwatch watch;
    onThreads(9, [&](int thread) {
        const RLock lock = client.getLock(std::to_string(thread));
        for (; watch.elapsed() < shortLease + aWhile; std::this_thread::sleep_for(2ms)) {
            if (thread == 0) {
                redis().run({"SCRIPT", "FLUSH"});
            } else {
                ASSERT_TRUE(lock.tryLock());
                ASSERT_TRUE(succeeded(lock.unlock()));
            }
        }
    });
    EXPECT_TRUE(held && isStored());
}

TEST_F(ServerState, ScriptsAreSentInFullOnlyOnce) {
    const RLock lock = newLock();
    for (int round = 0; round < 20; ++round) lock.acquire().release();
    EXPECT_EQ(redis().callsOf("eval"), 2);
    EXPECT_EQ(redis().callsOf("evalsha"), 40);
}

TEST_F(ServerState, RestartIsReportedAsLossAndTheClientCarriesOn) {
    Config config = defaults();
    config.lockWatchdogTimeout = 4500ms;
    const RLock lock = newLock(config);
    const Lease lease = lock.acquire();
    server().start();
    EXPECT_TRUE(becomesLost(lease.view(), 4s));
    EXPECT_FALSE(isStored());
    EXPECT_TRUE(lock.tryAcquire(patience));
}

TEST_F(ServerState, BusyScriptDelaysCallsAndRenewalsWithoutEndingThem) {
    Config config = defaults();
    config.lockWatchdogTimeout = 3s;
    config.retryInterval = 50ms;
    const Client& client = connect(config);
    const Lease lease = client.getLock(lockName).acquire();
    configure("lua-time-limit", "10");
    const Socket hog = Socket::connect(server().endpoint());
    hog.send("EVAL \"for i = 1, 1e10 do end\" 0\r\n");
    std::this_thread::sleep_for(aWhile);

    auto waiter = acquireInBackground(client.getLock("other"));
    EXPECT_EQ(waiter.wait_for(1s), std::future_status::timeout);  // spans the first renewal
    redis().run({"SCRIPT", "KILL"});
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_TRUE(hasRefusedWith("BUSY"));
    EXPECT_TRUE(throughout(2s, [&] { return lease && isStored(); }));
}

TEST_F(ServerState, RefusedWritesDelayCallsAndRenewalsWithoutEndingThem) {
    if (isRedis6()) {
        GTEST_SKIP() << "before Redis 7, min-replicas-to-write does not apply to scripts";
    }
    Config config = defaults();
    config.lockWatchdogTimeout = 2400ms;
    config.retryInterval = 50ms;
    const Client& client = connect(config);
    const Lease lease = client.getLock(lockName).acquire();
    configure("min-replicas-to-write", "1");
    auto waiter = acquireInBackground(client.getLock("other"));
    EXPECT_TRUE(eventually([&] { return redis().callsOf("hexists") > 0; }));  // a renewal has been refused

    configure("min-replicas-to-write", "0");
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_TRUE(throughout(2s, [&] { return lease && isStored(); }));
}

TEST_F(ServerState, AtMaxClientsCallsFailAndLaterRecoverInFull) {
    Config config = defaults();
    config.timeout = 500ms;
    config.retryAttempts = 0;
    config.maxPendingCalls = 4;
    const Client& client = connect(config);
    configure("maxclients", "1");
    redis().run({"CLIENT", "KILL", "TYPE", "normal"});
    EXPECT_THROW(connect(defaults()), Error);
    onThreads(8, [&](int) { EXPECT_THROW(std::ignore = client.getLock(lockName).tryLock(), Error); });

    configure("maxclients", "100");
    onThreads(4, [&](int thread) { EXPECT_TRUE(client.getLock(std::to_string(thread)).tryAcquire(patience)); });
}

TEST_F(ServerState, UserWithoutChannelRightsStillReleasesAndItsWaitersPoll) {
    const Config config = asUser(defaults(), {"resetchannels"});
    Lease lease = newLock(config).acquire();
    auto waiter = acquireInBackground(newLock(config));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("channel"); }));
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(ServerState, NeedsNoOptionalCommandAndNoKeyBeyondItsPrefix) {
    Config config = asUser(withShortLease(), {"-wait", "-config", "-client", "-hello", "-info", "-script"});
    config.clientName = "checkout";
    const RLock lock = newLock(config);
    lock.lock();
    lock.lock();
    auto waiter = acquireInBackground(newLock(config));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return lock.isHeldByCurrentThread() && lock.isLocked(); }));
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(ServerState, ForbiddenKeyIsAPromptErrorThatSpoilsNoOtherCall) {
    const Client& client = connect(asUser(defaults(), {}));
    onThreads(8, [&](int thread) {
        const bool allowed = thread % 2 == 0;
        const RLock lock = client.getLock((allowed ? "order:" : "invoice:") + std::to_string(thread));
        for (int round = 0; round < 50; ++round) {
            if (allowed) {
                ASSERT_TRUE(lock.tryAcquire());
            } else {
                ASSERT_TRUE(failsWith(errc::permissionDenied, [&] { lock.lock(); }));
            }
        }
    });
}

TEST_F(ServerState, CommandsAndKeysThatTheManualListsAreEnough) {
    Config config = asUser(withShortLease(), {"resetkeys", "~*shop:*", "resetchannels", "-@all", "+eval", "+evalsha",
                                              "+hset", "+hdel", "+hexists", "+hlen", "+del", "+pttl", "+pexpire"});
    config.nameMapper = PrefixNameMapper{"shop:"};
    const Client& client = connect(config);
    const RLock lock = client.getLock(lockName);
    lock.lock();
    lock.lock();
    auto waiter = acquireInBackground(lock);
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return lock.isHeldByCurrentThread() && lock.isLocked(); }));
    EXPECT_TRUE(lock.remainTimeToLive() && lock.forceUnlock() && isGranted(waiter));
    for (int hold = 0; hold < 2; ++hold) EXPECT_EQ(lock.unlock(), errc::lost);

    redis().run({"ACL", "SETUSER", "app", "+time", "+@string", "+@hash", "+@list", "+@sortedset", "+@keyspace"});
    const RReadWriteLock both = client.getReadWriteLock(lockName);
    client.getFairLock(lockName).acquire().release();
    both.writeLock().acquire().downgrade().release();
    const auto permits = client.getPermitExpirableSemaphore("permits");
    permits.trySetPermits(1);
    permits.acquire().release();
    EXPECT_TRUE(permits.unlink());
}

TEST_F(ServerState, ForbiddenExpiryLeavesNoLockWithoutOne) {
    const RLock lock = newLock(asUser(defaults(), {"-pexpire"}));
    EXPECT_TRUE(failsWith(errc::permissionDenied, [&] { lock.lock(); }));
    EXPECT_FALSE(isStored());
}

TEST_F(ServerState, FullServerRefusesAcquiresButRenewsAndReleases) {
    const Client& client = connect(withShortLease());
    const RLock lock = client.getLock(lockName);
    lock.lock();
    lock.lock();
    configure("maxmemory", "1");
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { client.getLock("other").lock(); }, "maxmemory"));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return lock.isHeldByCurrentThread() && isStored(); }));
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
    EXPECT_FALSE(log().warnedOf("evict"));
}

TEST_F(ServerState, FullServerReleasesALockThatHasALocalWaiter) {
    const RLock lock = newLock();
    Lease lease = lock.acquire();
    auto waiter = acquireInBackground(lock);
    EXPECT_EQ(waiter.wait_for(aWhile), std::future_status::timeout);
    configure("maxmemory", "1");
    lease.release();
    EXPECT_TRUE(failsWith(errc::outOfMemory, [&] { return waiter.get(); }));
    EXPECT_FALSE(isStored());
}

TEST_F(ServerState, EvictionIsWarnedOfAndReportedAsLoss) {
    configure("maxmemory-policy", "volatile-lru");
    configure("maxmemory", "1gb");
    const Lease lease = newLock(withShortLease()).acquire();
    EXPECT_TRUE(eventually([&] { return log().warnedOf("volatile-lru"); }));
    configure("maxmemory", "1");
    EXPECT_TRUE(becomesLost(lease.view()));
    EXPECT_FALSE(isStored());
}

class OddReply : public testing::Test {
protected:
    OddReply() {
        config.logger = capture.logger();
        config.useSingleServer().connectionPoolSize = 1;
        config.retryInterval = 20ms;
    }

    MockServer mock;
    LogCapture capture;
    Config config = Config::fromUrl(mock.endpoint().url());
};

TEST_F(OddReply, ThatCannotBeParsedFailsItsCallAndClosesTheConnection) {
    std::string deeplyNested;
    for (int depth = 0; depth < 100'000; ++depth) deeplyNested += "*1\r\n";
    config.retryAttempts = 0;
    const Client client = Client::create(config);
    const RLock lock = client.getLock(lockName);
    for (const std::string& bytes : {std::string{"HTTP/1.1 400 Bad Request\r\n"}, deeplyNested + ":1\r\n"}) {
        SCOPED_TRACE(bytes.substr(0, 8));
        const std::size_t before = mock.connectionsClosed();
        mock.replyOnce("PTTL", bytes);
        EXPECT_THROW(std::ignore = lock.remainTimeToLive(), Error);
        EXPECT_TRUE(eventually([&] { return mock.connectionsClosed() > before; }));
        EXPECT_FALSE(lock.remainTimeToLive());
    }
}

TEST_F(OddReply, OfTheWrongShapeIsAProtocolErrorAndNeverAGrant) {
    const Client client = Client::create(config);
    for (const char* bytes :
         {"+OK\r\n", "$-1\r\n", ":-2\r\n", "*0\r\n", "*2\r\n:-2\r\n:-2\r\n", "*1\r\n$2\r\n-2\r\n"}) {
        mock.replyOnce("EVALSHA", bytes);
        EXPECT_TRUE(failsWith(errc::protocolError, [&] { return client.getLock(bytes).tryLock(); })) << bytes;
        EXPECT_FALSE(client.getLock(bytes).remainTimeToLive());
    }
}

TEST_F(OddReply, ThatNobodyAskedForReachesNoCall) {
    const Client client = Client::create(config);
    const RLock lock = client.getLock(lockName);
    mock.replyOnce("PTTL", ":-2\r\n:5000\r\n");
    EXPECT_FALSE(lock.remainTimeToLive());
    EXPECT_TRUE(eventually([&] { return mock.connectionsClosed() == 1; }));
    EXPECT_FALSE(lock.remainTimeToLive());
}

TEST_F(OddReply, RefusalsThatPassAreRetriedAndOthersAreNot) {
    const Client client = Client::create(config);
    const RLock lock = client.getLock(lockName);
    for (const std::string refusal : {"LOADING", "BUSY", "READONLY", "MASTERDOWN"}) {
        mock.replyOnce("EVALSHA", "-" + refusal + " not now\r\n");
        mock.replyOnce("EVALSHA", "*1\r\n:1\r\n");
        EXPECT_TRUE(lock.forceUnlock()) << refusal;
    }
    mock.replyOnce("HLEN", "-ERR something new\r\n");
    EXPECT_TRUE(failsWith(errc::serverError, [&] { return lock.isLocked(); }, "something new"));
}

TEST_F(OddReply, FromAServerThatIsStillLoadingFailsCallsButNotCreate) {
    const std::string refusal = "-LOADING the dataset\r\n";
    mock.replyAlways("PING", refusal);
    mock.replyOnce("EVALSHA", refusal);
    config.retryAttempts = 0;
    const Client client = Client::create(config);
    const RLock lock = client.getLock(lockName);
    EXPECT_TRUE(failsWith(errc::unavailable, [&] { return lock.tryLock(); }, "LOADING"));
    EXPECT_TRUE(lock.tryAcquire());
}

TEST_F(OddReply, ThatKeepsRefusingToUnsubscribeFailsTheNextListenerInsteadOfHangingIt) {
    mock.replyOnce("SUBSCRIBE", "*3\r\n$9\r\nsubscribe\r\n$4\r\nnews\r\n:1\r\n");
    mock.replyAlways("UNSUBSCRIBE", "-BUSY not now\r\n");
    const Client client = Client::create(config);
    const auto listen = [&] { return client.getTopic<std::string>("news").addListener([](const std::string&) {}); };
    listen().remove();
    EXPECT_TRUE(eventually([&] { return mock.timesAsked("UNSUBSCRIBE") > 0; }));
    EXPECT_TRUE(failsWith(errc::unavailable, listen, "BUSY"));
}

TEST_F(OddReply, ThatEchoesThePasswordDoesNotLeakIt) {
    config.password = "s3cret";
    mock.replyAlways("AUTH", "-ERR unknown command 'AUTH', with args beginning with: 's3cret'\r\n");
    try {
        const Client client = Client::create(config);
        ADD_FAILURE() << "connected";
    } catch (const Error& error) {
        EXPECT_EQ((error.what() + capture.text()).find("s3cret"), std::string::npos) << error.what();
    }
}

}  // namespace
}  // namespace kvlease::test
