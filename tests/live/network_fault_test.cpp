// Replies that are lost or late, connections that die or go silent, and servers that cannot be reached.

#include "live/fixture.hpp"

#include <algorithm>
#include <csignal>
#include <set>

namespace kvlease::test {
namespace {

const std::string_view atAcquire = detail::scripts::lockAcquire.sha1;
const std::string_view atForceUnlock = detail::scripts::lockForceUnlock.sha1;
const std::string_view atHandOver = detail::scripts::lockHandOver.sha1;
const std::string_view atRecount = detail::scripts::lockRenew.sha1;
const std::string_view atRelease = detail::scripts::lockRelease.sha1;
const std::string_view atRenew = detail::scripts::lockRenew.sha1;
constexpr std::string_view atSubscribe = "\r\nSUBSCRIBE";

constexpr Fault loseRequest{Flow::requests, Effect::cut};
constexpr Fault loseReply{Flow::replies, Effect::cut};
constexpr Fault holdRequest{Flow::requests, Effect::hold};
constexpr Fault holdReply{Flow::replies, Effect::hold};
constexpr Fault silence{Flow::both, Effect::drop};

class NetworkFault : public SingleServerTest {
protected:
    void TearDown() override {
        EXPECT_TRUE(proxy().hasTriggered()) << "a fault was armed but never met";
        SingleServerTest::TearDown();
    }

    [[nodiscard]] bool faultStrikes() {
        return eventually([&] { return proxy().hasTriggered(); });
    }

    /// Cuts every connection, and every new one, until the proxy is healed.
    void startOutage() {
        proxy().injectEverywhere(loseRequest);
        proxy().cutOpenConnections();
    }

    /// Heals the proxy, and waits for the server to have run the script that was held.
    void deliverHeldScript(std::string_view firstCommand) {
        const std::int64_t before = redis().callsOf(firstCommand);
        proxy().heal();
        EXPECT_TRUE(eventually([&] { return redis().callsOf(firstCommand) > before; }));
    }
};

/// A lone blocking caller does its own I/O if the pool has room, so these tests run both with room and without.
class LostReply : public NetworkFault, public testing::WithParamInterface<bool> {
protected:
    [[nodiscard]] RLock warmLock(Config config) {
        if (!GetParam()) config.useSingleServer().connectionPoolSize = 1;
        warmClient = &connect(config);
        const std::size_t wanted = GetParam() ? 3 : 2;
        EXPECT_TRUE(eventually([&] { return !warmClient->getLock("warm-up").isLocked() && connections() >= wanted; }));
        std::this_thread::sleep_for(50ms);  // for the last handshake
        return warmClient->getLock(lockName);
    }
    [[nodiscard]] RLock warmLock() { return warmLock(viaProxy(defaults())); }

    [[nodiscard]] std::set<std::string> connectionIds() {
        std::set<std::string> ids;
        for (const std::string& line : redis().otherClients()) ids.insert(line.substr(0, line.find(' ')));
        return ids;
    }

    const Client* warmClient = nullptr;
};
INSTANTIATE_TEST_SUITE_P(, LostReply, testing::Bool(),
                         [](const auto& hasRoom) { return hasRoom.param ? "ownSocket" : "pipelined"; });

TEST_P(LostReply, ToAnAcquireOrAReentryAddsOneHold) {
    const RLock lock = warmLock();
    proxy().injectAt(atAcquire, loseReply);
    ASSERT_TRUE(lock.tryLock());
    EXPECT_EQ(storedHoldCount(), 1);
    EXPECT_EQ(proxy().timesSent(atAcquire), 2);

    proxy().injectAt(atRecount, loseReply);
    lock.lock();
    EXPECT_EQ(storedHoldCount(), 2);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
}

TEST_P(LostReply, ToAnUnlockReleasesOneLevelAndSucceeds) {
    const RLock lock = warmLock();
    lock.lock();
    lock.lock();
    proxy().injectAt(atRecount, loseReply);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_EQ(storedHoldCount(), 1);

    proxy().injectAt(atRelease, loseReply);
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
}

TEST_P(LostReply, ToAHandOverReleasesOnceAndGrantsOnce) {
    const RLock lock = warmLock();
    proxy().injectAt(atHandOver, loseReply);
    onThreads(3, [&](int) {
        for (const Stopwatch watch; !proxy().hasTriggered() && watch.elapsed() < patience;) {
            lock.lock();
            EXPECT_TRUE(succeeded(lock.unlock()));
        }
    });
    EXPECT_FALSE(isStored());
}

TEST_P(LostReply, ToForceUnlockIsUnknownAndNeverResent) {
    const RLock lock = warmLock();
    storeForeignHold();
    proxy().injectAt(atForceUnlock, loseReply);
    EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { return lock.forceUnlock(); }));
    EXPECT_FALSE(lock.isLocked());
    EXPECT_EQ(proxy().timesSent(atForceUnlock), 1);
}

TEST_P(LostReply, ToTheLastAttemptIsUnknownAndItsGrantIsReleased) {
    Config config = viaProxy(defaults());
    config.retryAttempts = 0;
    const RLock lock = warmLock(config);
    proxy().injectAt(atAcquire, loseReply);
    EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { return lock.tryLock(); }));
    EXPECT_FALSE(lock.isHeldByCurrentThread());
    EXPECT_EQ(redis().callsOf("hset"), 1);
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
}

TEST_P(LostReply, OnAConnectionThatWentSilentIsMadeUpForOnANewOne) {
    const RLock lock = warmLock();
    proxy().injectIntoOpenConnections(silence);
    EXPECT_TRUE(lock.tryAcquire());
}

TEST_P(LostReply, ThatArrivesAfterACancellationReachesNoOtherCallAndItsGrantIsReleased) {
    const RLock lock = warmLock(viaProxy(defaults(), patience));
    proxy().injectAt(atAcquire, holdReply);
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto cancelled = acquireInBackground(lock, patience, source.get_token());
    ASSERT_TRUE(eventually([&] { return isStored(); }));
    source.request_stop();
    EXPECT_EQ(cancelled.wait_for(promptly), std::future_status::ready);

    // Mistaken for this call's reply, the grant would read as "free".
    storeForeignHold(60s, "other");
    auto next = std::async(std::launch::async, [&] { return warmClient->getLock("other").remainTimeToLive(); });
    std::this_thread::sleep_for(100ms);
    proxy().heal();
    EXPECT_FALSE(cancelled.get());
    EXPECT_TRUE(next.get().has_value());
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
    deleteKey("other");
}

TEST_P(LostReply, ThatArrivesAfterTheLeaseRanOutIsNotASuccess) {
    const RLock lock = warmLock(viaProxy(defaults(), patience));
    proxy().injectAt(atAcquire, holdReply);
    auto late = std::async(std::launch::async, [&] { return lock.tryLock(1500ms, 200ms); });
    ASSERT_TRUE(eventually([&] { return redis().callsOf("hset") == 1 && !isStored(); }));
    storeForeignHold();
    proxy().heal();
    EXPECT_FALSE(late.get());
    deleteKey();
}

TEST_P(LostReply, ThatTricklesInKeepsItsConnection) {
    Config config = viaProxy(defaults(), 800ms);
    config.pingConnectionInterval = 200ms;
    const RLock lock = warmLock(config);
    storeForeignHold(std::chrono::years{100});
    proxy().injectAt(lockName, {Flow::replies, Effect::trickle, 60ms});
    const std::set<std::string> before = connectionIds();
    auto slow = std::async(std::launch::async, [&] { return lock.remainTimeToLive(); });
    ASSERT_TRUE(faultStrikes());
    std::this_thread::sleep_for(1300ms);
    proxy().heal();
    EXPECT_TRUE(slow.get() > std::chrono::years{99});
    EXPECT_TRUE(std::ranges::includes(connectionIds(), before));
    deleteKey();
}

TEST_P(LostReply, ByAResetDuringALargeWriteIsAnErrorAndNotASignal) {
    const auto previous = std::signal(SIGPIPE, SIG_DFL);
    Config config = viaProxy(defaults(), patience);
    config.retryAttempts = 0;
    const RLock lock = warmLock(config);
    const RLock huge = warmClient->getLock(std::string(std::size_t{16} << 20U, 'x'));
    proxy().injectAt("xxxx", loseRequest);
    EXPECT_THROW(std::ignore = huge.isLocked(), Error);
    EXPECT_TRUE(lock.tryAcquire(patience));
    EXPECT_EQ(std::signal(SIGPIPE, previous), SIG_DFL);
}

TEST_F(NetworkFault, LateUnlockCannotTouchTheSameThreadsNextHold) {
    const RLock lock = newLock(viaProxy(defaults()));
    lock.lock();
    proxy().injectAt(atRelease, holdRequest);
    EXPECT_TRUE(succeeded(lock.unlock()));
    const std::scoped_lock guard{lock};
    deliverHeldScript("hdel");
    EXPECT_EQ(storedHoldCount(), 1);
}

TEST_F(NetworkFault, LateRenewalCannotTouchTheSameThreadsNextHold) {
    const RLock lock = newLock(viaProxy(withShortLease()));
    proxy().injectAt(atRenew, holdRequest);
    lock.lock();
    ASSERT_TRUE(faultStrikes());
    std::ignore = lock.unlock();  // lost, if the stalled renewal took too long
    lock.lock(FixedLease{10min});
    deliverHeldScript("hexists");
    EXPECT_TRUE(throughout(aWhile, [&] { return storedTimeToLive() > 9min; }));
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_F(NetworkFault, GrantByAFrozenServerAfterItsCallerGaveUpIsNeverRenewed) {
    Config config = viaProxy(withShortLease());
    config.retryAttempts = 0;
    const RLock lock = newLock(config);
    server().pause();
    EXPECT_TRUE(failsWith(errc::outcomeUnknown, [&] { return lock.tryLock(); }));
    server().resume();
    EXPECT_TRUE(eventually([&] { return redis().callsOf("hset") == 1 && !isStored(); }));
    EXPECT_EQ(proxy().timesSent(atRenew), 0);
}

TEST_F(NetworkFault, GrantByAFrozenServerAfterItsCallerCancelledIsReleased) {
    const RLock lock = newLock(viaProxy(defaults(), patience));
    server().pause();
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto waiter = acquireInBackground(lock, patience, source.get_token());
    EXPECT_TRUE(eventually([&] { return proxy().timesSent(atAcquire) > 0; }));
    source.request_stop();
    EXPECT_FALSE(waiter.get());
    server().resume();
    EXPECT_TRUE(eventually([&] { return redis().callsOf("hset") == 1 && !isStored(); }));
}

TEST_F(NetworkFault, FirstAttemptGetsTheWholeTimeoutHoweverShortTheWait) {
    const RLock lock = newLock(viaProxy(defaults(), patience));
    proxy().injectAt(atAcquire, {Flow::replies, Effect::delay, aWhile});
    EXPECT_TRUE(lock.tryAcquire(1ms));
}

TEST_F(NetworkFault, HoldSurvivesARenewalThatIsResetAndOneThatTimesOut) {
    Config config = viaProxy(defaults());
    config.lockWatchdogTimeout = 2400ms;
    config.retryInterval = patience;  // renewals must not wait for it
    const RLock lock = newLock(config);
    proxy().injectAt(atRenew, loseRequest);
    proxy().injectAt(atRenew, silence);
    const Lease lease = lock.acquire();
    EXPECT_TRUE(throughout(config.lockWatchdogTimeout + aWhile, [&] { return lease && isStored(); }));
}

TEST_F(NetworkFault, HoldSurvivesASilentConnectionEvenIfTimeoutExceedsTheLease) {
    Config config = viaProxy(defaults(), patience);
    config.lockWatchdogTimeout = 3s;
    const RLock lock = newLock(config);
    proxy().injectAt(atRenew, silence);
    const Lease lease = lock.acquire();
    EXPECT_TRUE(throughout(config.lockWatchdogTimeout + aWhile, [&] { return lease && isStored(); }));
}

TEST_F(NetworkFault, HolderThatIsCutOffIsToldBeforeAnyoneElseIsGranted) {
    const Config config = viaProxy(withShortLease(), 1s);
    const RLock rival = newLock();
    const RLock lock = newLock(config);
    // Validity runs from the send, so the latency gives the notification a head start that a busy machine cannot eat.
    proxy().injectEverywhere({Flow::requests, Effect::delay, 400ms});
    Lease lease = lock.acquire();
    const std::stop_token lost = lease.lost();
    proxy().injectEverywhere({Flow::both, Effect::hold});

    const Lease next = rival.tryAcquire(patience);
    EXPECT_TRUE(next);
    EXPECT_TRUE(lost.stop_requested());
    EXPECT_FALSE(lease);
    EXPECT_TRUE(eventually([&] { return log().warnedOf("renew"); }));

    proxy().heal();
    EXPECT_TRUE(throughout(aWhile, [&] { return !lease && storedTimeToLive() > 10s; }));
    EXPECT_TRUE(failsWith(errc::lost, [&] { lease.release(); }));
}

TEST_F(NetworkFault, LossIsFinalEvenIfTheKeySurvivedTheOutage) {
    const Lease lease = newLock(viaProxy(withShortLease())).acquire();
    startOutage();
    redis().run({"PEXPIRE", lockName, std::to_string((2 * shortLease).count())});
    EXPECT_TRUE(becomesLost(lease.view()));
    proxy().heal();
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
    EXPECT_FALSE(lease);
}

TEST_F(NetworkFault, UnlockThatFailsStillEndsTheHoldAndItsRenewal) {
    const RLock lock = newLock(viaProxy(withShortLease()));
    lock.lock();
    lock.lock();
    const std::string firstOwner = storedOwner();
    startOutage();
    EXPECT_FALSE(succeeded(lock.unlock()));
    EXPECT_FALSE(succeeded(lock.unlock()));
    EXPECT_FALSE(lock.isHeldByCurrentThread());
    EXPECT_TRUE(eventually([&] { return log().warnedOf(lockName); }));

    proxy().heal();
    ASSERT_TRUE(lock.tryLock(shortLease + promptly));
    EXPECT_NE(storedOwner(), firstOwner);
    EXPECT_EQ(storedHoldCount(), 1);
    EXPECT_TRUE(succeeded(lock.unlock()));
}

TEST_F(NetworkFault, ReentryThatFailsAddsNoHold) {
    const RLock lock = newLock(viaProxy(defaults()));
    lock.lock();
    startOutage();
    EXPECT_THROW(std::ignore = lock.tryLock(), Error);
    EXPECT_EQ(lock.getHoldCount(), 1);
    proxy().heal();
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
}

TEST_F(NetworkFault, ReleaseThatFailsGoesOnInTheBackground) {
    Lease lease = newLock(viaProxy(defaults())).acquire();
    startOutage();
    EXPECT_THROW(lease.release(), Error);
    EXPECT_FALSE(lease);
    proxy().heal();
    EXPECT_TRUE(eventually([&] { return !isStored(); }));
}

TEST_F(NetworkFault, LaterCallsComeAfterADestructorsReleaseThatIsSlow) {
    const RLock lock = newLock(viaProxy(defaults(), patience));
    for (int call = 0; call < 20; ++call) EXPECT_FALSE(lock.isLocked());  // opens a connection that could overtake
    proxy().injectAt(atRelease, {Flow::requests, Effect::delay, aWhile});
    EXPECT_TRUE(lock.tryAcquire());
    EXPECT_FALSE(lock.isLocked());
    EXPECT_TRUE(lock.tryAcquire());
    EXPECT_TRUE(lock.tryAcquire());
}

TEST_F(NetworkFault, ReleaseBeforeTheSubscriptionIsConfirmedIsNotMissed) {
    const Config config = viaProxy(defaults(), patience);
    Lease lease = newLock().acquire();
    proxy().injectAt(atSubscribe, holdRequest);
    auto waiter = acquireInBackground(newLock(config));
    ASSERT_TRUE(faultStrikes());
    lease.release();
    proxy().heal();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(NetworkFault, SubscribeThatTimesOutDoesNotPoisonTheName) {
    Lease lease = newLock().acquire();
    proxy().injectAt(atSubscribe, silence);
    auto waiter = acquireInBackground(newLock(viaProxy(defaults())));
    awaitSleepingWaiter();
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_F(NetworkFault, KilledSubscriberResubscribesOncePerChannelAndMissesNoRelease) {
    const Client& client = connect(viaProxy(defaults()));
    storeForeignHold();
    storeForeignHold(60s, "other");
    auto first = acquireInBackground(client.getLock(lockName));
    auto second = acquireInBackground(client.getLock(lockName));
    auto other = acquireInBackground(client.getLock("other"));
    awaitSleepingWaiter();
    awaitSleepingWaiter("other");

    deleteKey("other");  // as if the message had gone down with the connection
    const std::size_t before = proxy().timesSent(channelOf(lockName));
    EXPECT_EQ(redis().number({"CLIENT", "KILL", "TYPE", "pubsub"}), 1);
    EXPECT_TRUE(isGranted(other));
    awaitSleepingWaiter();
    EXPECT_EQ(proxy().timesSent(channelOf(lockName)), before + 1);

    EXPECT_TRUE(newLock().forceUnlock());
    auto released = std::async(std::launch::async, [&] { return static_cast<bool>(second.get()); });
    EXPECT_TRUE(isGranted(first));
    EXPECT_TRUE(released.get());
}

TEST_F(NetworkFault, HeartbeatReplacesSilentIdleAndSubscriberConnections) {
    Config config = viaProxy(defaults());
    config.pingConnectionInterval = 200ms;
    Lease lease = newLock().acquire();
    auto waiter = acquireInBackground(newLock(config));
    awaitSleepingWaiter();
    const std::size_t before = proxy().connectionsAccepted();

    proxy().injectIntoOpenConnections(silence);
    lease.release();
    EXPECT_TRUE(isGranted(waiter, 4s));
    EXPECT_TRUE(eventually([&] { return proxy().connectionsAccepted() >= before + 3; }));
}

TEST_F(NetworkFault, ReconnectWhoseHandshakeIsSilentIsTriedAgain) {
    Config config = viaProxy(defaults());
    config.connectTimeout = 500ms;
    config.useSingleServer().connectionPoolSize = 1;
    const RLock lock = newLock(config);
    ASSERT_TRUE(eventually([&] { return redis().callsOf("ping") == 2; }));
    proxy().injectAt("PING", silence);
    proxy().injectAt("PING", silence);
    proxy().cutOpenConnections();
    EXPECT_TRUE(lock.tryAcquire(patience));
    EXPECT_TRUE(faultStrikes());
}

TEST_F(NetworkFault, OutageIsAnErrorForEveryCallAndWhatExpiredIsNeverSent) {
    Config config = viaProxy(withShortLease());
    config.useSingleServer().connectionPoolSize = 1;
    config.retryAttempts = 1;
    const Client& client = connect(config);
    const RLock lock = client.getLock(lockName);
    ASSERT_TRUE(eventually([&] { return connections() == 2; }));
    startOutage();
    ASSERT_TRUE(eventually([&] { return proxy().connectionsAccepted() >= 6; }));  // the client has noticed

    const std::vector<std::pair<std::chrono::milliseconds, std::function<void()>>> calls{
        {0ms, [&] { return lock.tryLock(); }},
        {0ms, [&] { return lock.isLocked(); }},
        {0ms, [&] { lock.forceUnlock(); }},
        {1000ms, [&] { return lock.tryAcquire(1s); }},
        {shortLease, [&] { client.getLock(lockName + ":untimed").lock(); }}};
    onThreads(static_cast<int>(calls.size()), [&](int index) {
        const auto& [keepsTrying, call] = calls.at(static_cast<std::size_t>(index));
        const Stopwatch watch;
        EXPECT_TRUE(failsWith(errc::notSent, call)) << index;
        EXPECT_TRUE(watch.elapsed() >= keepsTrying && watch.elapsed() < keepsTrying + 2 * promptly) << index;
    });

    proxy().heal();
    EXPECT_TRUE(client.getLock("other").tryAcquire(patience));
    EXPECT_EQ(proxy().timesSent(lockName), 0);
}

TEST_F(NetworkFault, ReconnectsBackOffAndWakeRetriesAtOnce) {
    Config config = viaProxy(defaults());
    config.retryInterval = 2 * patience;
    config.reconnectionDelay = Config{}.reconnectionDelay;
    const RLock lock = newLock(config);
    startOutage();
    auto waiter = acquireInBackground(lock, 2 * patience);
    EXPECT_EQ(waiter.wait_for(2s), std::future_status::timeout);
    EXPECT_LT(proxy().connectionsAccepted(), 60);
    proxy().heal();
    EXPECT_TRUE(isGranted(waiter, 1s + promptly));
}

}  // namespace
}  // namespace kvlease::test
