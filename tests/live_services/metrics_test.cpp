#include "live_services/fixture.hpp"

#include <latch>
#include <numeric>

namespace kvlease::test {
namespace {

using EventType = Event::Type;
using Observing = DataOnOneServer;

std::uint64_t samplesUpTo(const Histogram& histogram, std::chrono::microseconds bound) {
    std::uint64_t samples = 0;
    for (std::size_t bucket = 0; Histogram::upperBound(bucket) <= bound; ++bucket)
        samples += histogram.buckets.at(bucket);
    return samples;
}

TEST_F(Observing, ObserverAndSnapshotTellTheSameStory) {
    Inbox<Event> events;
    Config config = withShortLease();
    config.observer = events.sink();
    Client& observed = connect(config);
    const RLock lock = observed.getLock(lockName);

    Lease lease = lock.acquire();
    EXPECT_FALSE(lock.tryAcquire(100ms));
    EXPECT_EQ(observed.getMetrics().holds, 1U);
    await("a renewal", [&] { return observed.getMetrics().count(EventType::renewed) > 0; });
    lease.release();
    lease = lock.acquire();
    deleteKey();
    ASSERT_TRUE(becomesLost(lease));
    raw({"SET", "text", "a"});
    EXPECT_FAILS(wrongType, observed.getLock("text").acquire(), "");
    observed.shutdown();

    Texts story;
    for (const Event& event : events.items()) {
        if (event.type != EventType::renewed) story.push_back(std::string{toString(event.type)} + ' ' + event.name);
        EXPECT_EQ(event.kind, "lock");
    }
    EXPECT_EQ(story, (Texts{"acquired order:42", "refused order:42", "released order:42", "acquired order:42",
                            "lost order:42", "acquire_failed text"}));
    EXPECT_EQ(events.items().back().error, errc::wrongType);

    const Metrics metrics = observed.getMetrics();
    EXPECT_EQ(std::reduce(metrics.events.begin(), metrics.events.end()), events.items().size());
    EXPECT_EQ(metrics.waitTime.count, 4U);
    EXPECT_TRUE(metrics.waitTime.sum >= 100ms);
    EXPECT_EQ(metrics.holdTime.count, 2U);
    EXPECT_EQ(samplesUpTo(metrics.holdTime, 100ms), 0U);
    EXPECT_EQ(samplesUpTo(metrics.holdTime, 1min), 2U);
    EXPECT_EQ(metrics.renewalTime.count, metrics.count(EventType::renewed));
    EXPECT_EQ(metrics.holds + metrics.pendingCalls + metrics.openConnections, 0U);
}

TEST_F(Observing, RetriesReconnectionsAndBusyConnectionsAreCounted) {
    const Client& observed = connect(viaProxy(defaults(), patience));
    const RLock lock = observed.getLock(lockName);
    proxy().injectEverywhere({Flow::replies, Effect::hold});
    auto query = std::async(std::launch::async, [&] { return lock.isLocked(); });
    await("the request", [&] { return observed.getMetrics().busyConnections == 1; });
    EXPECT_EQ(observed.getMetrics().pendingCalls, 1U);
    proxy().cutOpenConnections();
    proxy().heal();
    EXPECT_FALSE(query.get());

    const Metrics metrics = observed.getMetrics();
    EXPECT_GE(metrics.count(EventType::retried), 1U);
    EXPECT_GE(metrics.count(EventType::connectionLost), 1U);
    EXPECT_TRUE(eventually([&] { return observed.getMetrics().count(EventType::reconnected) >= 1; }));
    EXPECT_TRUE(eventually([&] { return observed.getMetrics().openConnections == connections(); }));
    EXPECT_EQ(metrics.busyConnections, 0U);
}

TEST_F(Observing, ObserverThatBlocksDelaysNoRenewal) {
    std::latch proceed{1};
    Config config = withShortLease();
    config.observer = [&](const Event& /*event*/) { proceed.wait(); };
    Client& observed = connect(config);
    Lease lease = observed.getLock(lockName).acquire();
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return static_cast<bool>(lease); }));
    proceed.count_down();
    lease.release();
    observed.shutdown();
}

#ifdef KVLEASE_PROMETHEUS_EXAMPLE
TEST_F(Observing, PrometheusExampleServesTheMetrics) {
    ChildProcess example{{KVLEASE_PROMETHEUS_EXAMPLE, server().endpoint().url(), "0", "1"}};
    const std::string url = example.readLine();
    await("some holds", [&] { return scriptCalls() >= 10; });
    const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
    const Socket scraper = Socket::connect({.port = port});
    scraper.send("GET /metrics HTTP/1.0\r\n\r\n");
    std::string page;
    for (std::string part = scraper.receive(); !part.empty(); part = scraper.receive()) page += part;
    const auto valueOf = [&](const std::string& series) {
        return std::stod(page.substr(page.find('\n' + series + ' ') + series.size() + 2));
    };
    EXPECT_TRUE(page.starts_with("HTTP/1.0 200 OK"));
    EXPECT_GE(valueOf("kvlease_events_total{type=\"acquired\"}"), 2);
    EXPECT_EQ(valueOf("kvlease_hold_seconds_bucket{le=\"0.004096\"}"), 0);
    EXPECT_EQ(valueOf("kvlease_hold_seconds_bucket{le=\"+Inf\"}"), valueOf("kvlease_events_total{type=\"released\"}"));
}
#endif

using LockStates = DataContract;

TEST_P(LockStates, TellWhoHoldsAndHowManyClientsWait) {
    const RLock lock = client().getLock(lockName);
    const LockState free = lock.getState();
    EXPECT_TRUE(free.owners.empty() && !free.remainTimeToLive && free.waitingClients == 0);

    Lease lease = lock.acquire();
    auto waiter = acquireInBackground(newLock());
    awaitSleepingWaiter();
    const LockState held = lock.getState();
    EXPECT_EQ(held.owners, Texts{storedOwner()});
    EXPECT_TRUE(held.owners.at(0).starts_with(client().getId()));
    EXPECT_TRUE(held.remainTimeToLive > 10s && held.remainTimeToLive <= 30s);
    EXPECT_EQ(held.waitingClients, 1);
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
}

TEST_P(LockStates, ListAllReadersAndAFairLocksQueue) {
    const RLock read = client().getReadWriteLock("document").readLock();
    const std::array readers{read.acquire(), read.acquire()};
    EXPECT_EQ(read.getState().owners.size(), readers.size());

    const RFairLock fair = client().getFairLock(lockName);
    const Client& other = connect(defaults());
    Lease lease = fair.acquire();
    std::vector<std::future<Lease>> waiters;
    for (const RLock& lock : {other.getFairLock(lockName), fair, fair}) {
        waiters.push_back(acquireInBackground(lock));
        await("a place", [&] { return fair.getState().queue.size() == waiters.size(); });
    }
    const LockState state = fair.getState();
    EXPECT_TRUE(state.queue.at(0).starts_with(other.getId()) && state.queue.at(2).starts_with(client().getId()));
    EXPECT_EQ(state.waitingClients, 2);
    lease.release();
    for (auto& waiter : waiters) EXPECT_TRUE(isGranted(waiter));
}

KVLEASE_ON_EVERY_TOPOLOGY(LockStates);

}  // namespace
}  // namespace kvlease::test
