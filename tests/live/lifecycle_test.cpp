// Shutting a client down, and what happens to a holder's process.

#include "live/fixture.hpp"

#include <array>
#include <atomic>

namespace kvlease::test {
namespace {

using Shutdown = SingleServerTest;

TEST_F(Shutdown, TellsLiveHoldersAndLetsTheirLocksExpire) {
    Client& client = connect(withShortLease());
    const RLock lock = client.getLock(lockName);
    lock.lock();
    Lease lease = client.getLock("other").acquire(FixedLease{10min});
    EXPECT_FALSE(client.isShutdown());

    client.shutdown();
    EXPECT_TRUE(client.isShutdown());
    EXPECT_FALSE(lease || lock.isHeldByCurrentThread());
    EXPECT_TRUE(becomesLost(lease.view(), promptly));
    EXPECT_TRUE(becomesLost(lock.currentHold(), promptly));
    EXPECT_EQ(lock.unlock(), errc::closed);
    EXPECT_TRUE(failsWith(errc::closed, [&] { lease.release(); }));
    EXPECT_EQ(redis().callsOf("hdel"), 0);
    EXPECT_TRUE(isStored("other"));
    deleteKey("other");
}

TEST_F(Shutdown, EndsEveryWaitWithClosed) {
    storeForeignHold();
    Client& client = connect(defaults());
    const RLock lock = client.getLock(lockName);
    auto timed = acquireInBackground(lock);
    auto untimed = std::async(std::launch::async, [&] { lock.lock(); });
    awaitSleepingWaiter();

    const Stopwatch watch;
    client.shutdown();
    EXPECT_TRUE(failsWith(errc::closed, [&] { return timed.get(); }));
    EXPECT_TRUE(failsWith(errc::closed, [&] { untimed.get(); }));
    EXPECT_TRUE(watch.elapsed() < promptly);
    deleteKey();
}

TEST_F(Shutdown, FinishesReleasesAlreadyStarted) {
    Client& client = connect(viaProxy(defaults(), patience));
    std::vector<Lease> leases;
    while (leases.size() < 20) leases.push_back(client.getLock(std::to_string(leases.size())).acquire());
    proxy().injectEverywhere({Flow::requests, Effect::delay, aWhile});
    leases.clear();
    const Stopwatch watch;
    client.shutdown();
    EXPECT_TRUE(storedKeys().empty());
    EXPECT_TRUE(watch.elapsed() < aWhile + promptly);
}

TEST_F(Shutdown, IsBoundedByTimeoutWhenTheServerIsFrozenOrDead) {
    Config config = defaults();
    config.timeout = 500ms;
    for (const auto breakServer : {&RedisServer::pause, &RedisServer::kill}) {
        Client& client = connect(config);
        Lease lease = client.getLock("releasing").acquire();
        (server().*breakServer)();
        lease = {};
        auto waiter = acquireInBackground(client.getLock(lockName));
        EXPECT_EQ(waiter.wait_for(100ms), std::future_status::timeout);

        const Stopwatch watch;
        client.shutdown();
        EXPECT_TRUE(failsWith(errc::closed, [&] { return waiter.get(); }));
        EXPECT_TRUE(watch.elapsed() < config.timeout + promptly);
        server().start();
    }
}

TEST_F(Shutdown, IsSafeFromSeveralThreadsAmidTraffic) {
    for (int round = 0; round < 10; ++round) {
        Client& client = connect(withShortLease());
        const std::array locks{client.getLock("a" + std::to_string(round)),
                               client.getLock("b" + std::to_string(round))};
        std::atomic<int> turns = 0;
        onThreads(8, [&](int thread) {
            if (thread < 2) {
                EXPECT_TRUE(eventually([&] { return turns > 20; }));
                client.shutdown();
                return;
            }
            const RLock& lock = locks.at(static_cast<std::size_t>(thread % 2));
            EXPECT_TRUE(failsWith(errc::closed, [&] {
                for (const Stopwatch watch; watch.elapsed() < patience; ++turns) const Lease lease = lock.acquire();
            }));
        });
    }
}

TEST_F(Shutdown, IsSafeFromALostCallback) {
    auto client = std::make_unique<Client>(Client::create(withShortLease()));
    const Lease first = client->getLock(lockName).acquire();
    const Lease second = client->getLock("other").acquire();
    std::atomic<bool> destroyed = false;
    const std::stop_callback onLost{first.lost(), [&] {
                                        client.reset();
                                        destroyed = true;
                                    }};
    deleteKey();
    EXPECT_TRUE(eventually([&] { return destroyed.load(); }));
    EXPECT_TRUE(becomesLost(second.view()));
}

TEST_F(Shutdown, HandlesThatOutliveTheClientReportClosedAndKeepNothingRunning) {
    const ProcessResources before;
    const RLock lock = Client::create(defaults()).getLock(lockName);
    EXPECT_TRUE(failsWith(errc::closed, [&] { lock.lock(); }));
    EXPECT_TRUE(failsWith(errc::closed, [&] { return lock.tryAcquire(); }));
    EXPECT_TRUE(failsWith(errc::closed, [&] { return lock.isLocked(); }));
    EXPECT_TRUE(failsWith(errc::closed, [&] { return lock.forceUnlock(); }));
    EXPECT_TRUE(eventually([&] { return before.newThreads() == 0 && connections() == 0; }));
}

TEST_F(Shutdown, MovingAClientKeepsItsHoldsAndClosesTheOneItOverwrites) {
    Client& source = connect(defaults());
    Client& target = connect(defaults());
    const Lease lease = source.getLock(lockName).acquire();
    const RLock overwritten = target.getLock(lockName);
    target = std::move(source);
    EXPECT_TRUE(lease && target.getLock(lockName).isLocked());
    EXPECT_TRUE(failsWith(errc::closed, [&] { return overwritten.isLocked(); }));
    // NOLINTNEXTLINE(bugprone-use-after-move): what that does is promised
    EXPECT_TRUE(failsWith(errc::closed, [&] { return source.getLock(lockName); }));
}

#ifdef __SANITIZE_THREAD__
constexpr bool underThreadSanitizer = true;
#elif defined(__has_feature)
constexpr bool underThreadSanitizer = __has_feature(thread_sanitizer);
#else
constexpr bool underThreadSanitizer = false;
#endif

std::string errorAnswer(errc code) { return "error " + std::to_string(static_cast<int>(code)); }

using HolderProcess = SingleServerTest;

TEST_F(HolderProcess, ThatIsKilledBlocksOthersForOneLeaseAtMost) {
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("lock " + lockName), "ok");
    auto waiter = acquireInBackground(newLock());
    awaitSleepingWaiter();
    holder.kill();
    EXPECT_TRUE(isGranted(waiter, shortLease + promptly));
}

TEST_F(HolderProcess, ThatWasPausedKnowsOfItsLossUnaskedAndSparesTheNextHolder) {
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("lock " + lockName), "ok");
    ASSERT_EQ(holder.ask("acquire other"), "ok");
    holder.pause();
    ASSERT_TRUE(eventually([&] { return storedKeys().empty(); }));
    const Lease next = newLock().acquire();

    server().pause();  // so the answers cannot come from a round trip
    holder.send("isLeaseValid");
    holder.resume();
    EXPECT_EQ(holder.readLine(), "false");
    EXPECT_EQ(holder.ask("isHeld " + lockName), "false");
    server().resume();
    EXPECT_EQ(holder.ask("unlock " + lockName), errorAnswer(errc::lost));
    EXPECT_TRUE(throughout(aWhile, [&] { return storedTimeToLive() > 10s; }));
}

TEST_F(HolderProcess, ThatWasPausedAcrossARestartKnowsOfItsLossAndCarriesOn) {
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("lock " + lockName), "ok");
    holder.pause();
    server().start();
    Lease next = newLock().acquire();
    std::this_thread::sleep_for(shortLease);

    holder.resume();
    EXPECT_EQ(holder.ask("isHeld " + lockName), "false");
    EXPECT_EQ(holder.ask("unlock " + lockName), errorAnswer(errc::lost));
    next.release();
    EXPECT_EQ(holder.ask("tryLock " + lockName + " 10000"), "true");
}

TEST_F(HolderProcess, ForkedChildCannotUseOrReleaseTheParentsHolds) {
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("lock " + lockName), "ok");
    ASSERT_EQ(holder.ask("acquire other"), "ok");
    ASSERT_EQ(holder.ask("fork"), "child");
    EXPECT_EQ(holder.ask("isLeaseValid"), "false");
    EXPECT_EQ(holder.ask("isHeld " + lockName), "false");
    EXPECT_EQ(holder.ask("lock " + lockName), errorAnswer(errc::forked));
    EXPECT_EQ(holder.ask("tryLock free 0"), errorAnswer(errc::forked));
    EXPECT_EQ(holder.ask("unlock " + lockName), errorAnswer(errc::forked));
    EXPECT_EQ(holder.ask("exit"), "status 0");

    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return isStored() && isStored("other"); }));
    EXPECT_EQ(holder.ask("isLeaseValid"), "true");
    EXPECT_EQ(holder.ask("unlock " + lockName), "ok");
}

TEST_F(HolderProcess, ForkedChildsNewClientIsAStrangerToTheParent) {
    if (underThreadSanitizer) GTEST_SKIP() << "ThreadSanitizer cannot start threads after a multi-threaded fork";
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("lock " + lockName), "ok");
    const std::string parentId = holder.ask("id");
    ASSERT_EQ(holder.ask("fork"), "child");
    ASSERT_EQ(holder.ask("newClient"), "ok");
    EXPECT_NE(holder.ask("id"), parentId);
    EXPECT_EQ(holder.ask("tryLock " + lockName + " 0"), "false");
    EXPECT_EQ(holder.ask("lock other"), "ok");
    EXPECT_EQ(holder.ask("unlock other"), "ok");
    EXPECT_EQ(holder.ask("exit"), "status 0");
    EXPECT_EQ(holder.ask("unlock " + lockName), "ok");
}

TEST_F(HolderProcess, ExecClosesEveryConnection) {
    ChildProcess holder = startHolder();
    storeForeignHold();
    // Calls, renewals, subscriptions, and a blocking caller's own.
    EXPECT_TRUE(eventually([&] { return holder.ask("tryLock " + lockName + " 50") == "false" && connections() >= 4; }));
    holder.send("exec");
    EXPECT_TRUE(eventually([&] { return connections() == 0; }));
    EXPECT_EQ(holder.ask("still running"), "still running");
    deleteKey();
}

TEST_F(HolderProcess, IgnoresJumpsOfItsWallClock) {
    ChildProcess holder = startHolder();
    storeForeignHold();
    ASSERT_EQ(holder.ask("acquire other"), "ok");
    for (const std::time_t shift : {3600, -3600}) {
        const std::time_t shifted = std::stol(holder.ask("shiftWallClock " + std::to_string(shift)));
        ASSERT_LT(std::abs(shifted - shift - std::time(nullptr)), 60);
        const Stopwatch watch;
        EXPECT_EQ(holder.ask("tryLock " + lockName + " " + std::to_string(shortLease.count())), "false");
        EXPECT_TRUE(watch.elapsed() >= shortLease && watch.elapsed() < shortLease + promptly);
        EXPECT_EQ(holder.ask("isLeaseValid"), "true");
        EXPECT_TRUE(isStored("other") && storedTimeToLive("other") <= shortLease);
    }
    deleteKey();
}

}  // namespace
}  // namespace kvlease::test
