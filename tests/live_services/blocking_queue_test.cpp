#include "live_services/fixture.hpp"
#include "support/sentinel_deployment.hpp"

#include <numeric>

namespace kvlease::test {
namespace {

class BlockingQueues : public DataContract {
protected:
    [[nodiscard]] Jobs jobs() { return client().getBlockingQueue<std::string>("jobs"); }
};

TEST_P(BlockingQueues, GivesWhatIsThereInOrderAndThenNothing) {
    jobs().put("a");
    jobs().offer("");
    EXPECT_EQ(jobs().take(), "a");
    EXPECT_EQ(jobs().poll(1s), "");
    EXPECT_EQ(jobs().poll(0s), std::nullopt);
    const Stopwatch watch;
    EXPECT_EQ(jobs().poll(50ms), std::nullopt);
    EXPECT_TRUE(watch.elapsed() >= 50ms);
}

TEST_P(BlockingQueues, WaitingStallsNoOtherCallAndEndsWhenAnItemComes) {
    const Client& client = connect(withShortLease());
    const Jobs awaited = client.getBlockingQueue<std::string>("jobs");
    const Lease lease = client.getLock(lockName).acquire();
    auto consumer = pollInBackground(awaited);
    awaitBlockedClients(redis("jobs"), 1);
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return static_cast<bool>(lease); }));
    const Stopwatch watch;
    for (int call = 0; call < 20; ++call) EXPECT_EQ(awaited.size(), 0);
    connect(defaults()).getQueue<std::string>("jobs").offer("a");
    EXPECT_EQ(consumer.get(), "a");
    EXPECT_TRUE(watch.elapsed() < promptly);
}

TEST_P(BlockingQueues, WaitingConsumersMoveItemsEachToItsOwnDestination) {
    EXPECT_EQ(jobs().pollLastAndOfferFirstTo("{jobs}:one", 20ms), std::nullopt);
    EXPECT_FAILS(invalidArgument, jobs().takeLastAndOfferFirstTo(""), "name");
    const auto moveTo = [queue = jobs()](const std::string& name) {
        return std::async(std::launch::async, [=] { return queue.takeLastAndOfferFirstTo(name); });
    };
    auto one = moveTo("{jobs}:one");
    auto two = moveTo("{jobs}:two");
    awaitBlockedClients(redis("jobs"), 2);
    jobs().addAll({"a", "b"});
    for (const Texts& moved : {Texts{one.get(), "{jobs}:one"}, Texts{two.get(), "{jobs}:two"}})
        EXPECT_EQ(raw({"LRANGE", moved[1], "0", "-1"}), Texts{moved[0]});
    EXPECT_TRUE(jobs().isEmpty());
}

TEST_P(BlockingQueues, EveryItemGoesToExactlyOneOfManyConsumers) {
    constexpr int consumers = 8;
    constexpr int each = 100;
    const std::array queues{client().getBlockingQueue<std::int64_t>("jobs"),
                            connect(defaults()).getBlockingQueue<std::int64_t>("jobs")};
    Inbox<std::int64_t> taken;
    onThreads(consumers + 1, [&](int thread) {
        if (thread == consumers) {
            for (int item = 0; item < consumers * each; ++item) queues[0].put(item);
            return;
        }
        for (int count = 0; count < each; ++count) taken.sink()(queues.at(thread % 2).take());
    });
    Numbers expected(std::size_t{consumers} * each);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(sorted(taken.items()), expected);
}

TEST_P(BlockingQueues, CancelledConsumerLeavesLaterItemsInTheQueue) {
    const std::stop_source stop;
    auto consumer = pollInBackground(jobs(), stop.get_token());
    awaitBlockedClients(redis("jobs"), 1);
    stop.request_stop();
    EXPECT_EQ(consumer.get(), std::nullopt);
    EXPECT_FAILS(cancelled, jobs().take(stop.get_token()), "");
    jobs().addAll({"a", "b"});
    EXPECT_TRUE(throughout(aWhile, [&] { return raw({"LRANGE", "jobs", "0", "-1"}) == Texts{"a", "b"}; }));
}

TEST_P(BlockingQueues, UndecodableItemIsSetAsideAndAKeyOfAnotherTypeIsAnError) {
    raw({"RPUSH", "jobs", kryoHello});
    EXPECT_FAILS(undecodable, jobs().take(), "{jobs}:undecodable");
    EXPECT_EQ(setAsideFrom("jobs"), Texts{kryoHello});
    raw({"SET", "jobs", "text"});
    EXPECT_FAILS(wrongType, jobs().take(), "blocking queue \"jobs\"");
}

KVLEASE_ON_EVERY_TOPOLOGY(BlockingQueues);

class BlockingQueueFaults : public DataOnOneServer {
protected:
    [[nodiscard]] Jobs jobsViaProxy(std::chrono::milliseconds timeout = 500ms) {
        return connect(viaProxy(defaults(), timeout)).getBlockingQueue<std::string>("jobs");
    }
};

TEST_F(BlockingQueueFaults, CancelThatMeetsAPopInFlightStillDeliversTheItem) {
    const Jobs jobs = jobsViaProxy(patience);
    const std::stop_source stop;
    auto consumer = pollInBackground(jobs, stop.get_token());
    awaitBlockedClients(redis(), 1);
    proxy().injectAt("LPOP", {Flow::replies, Effect::hold});
    raw({"RPUSH", "jobs", "a"});
    await("the pop", [&] { return !isStored("jobs"); });
    stop.request_stop();
    proxy().heal();
    EXPECT_EQ(consumer.get(), "a");
}

TEST_F(BlockingQueueFaults, ItemThatComesWhileTheLinkIsSilentIsNotLost) {
    auto consumer = pollInBackground(jobsViaProxy());
    awaitBlockedClients(redis(), 1);
    proxy().injectEverywhere({Flow::replies, Effect::drop});
    raw({"RPUSH", "jobs", "a"});
    EXPECT_TRUE(throughout(1200ms, [&] { return isStored("jobs"); }));
    proxy().cutOpenConnections();
    proxy().heal();
    EXPECT_EQ(consumer.get(), "a");
}

TEST_F(BlockingQueueFaults, ConsumerNoticesASilentLinkByItself) {
    auto consumer = pollInBackground(jobsViaProxy());
    awaitBlockedClients(redis(), 1);
    proxy().injectAt("BLMOVE", {Flow::both, Effect::drop});
    await("a watch on a dead link", [&] { return proxy().hasTriggered(); });
    raw({"RPUSH", "jobs", "a"});
    EXPECT_EQ(consumer.get(), "a");
}

TEST_F(BlockingQueueFaults, MovedItemOutlastsALostReplyAndGoesBackIfItsConsumerTimedOut) {
    const Jobs jobs = jobsViaProxy(patience);
    jobs.put("a");
    proxy().injectAt("RIGHT", {Flow::replies, Effect::cut});
    EXPECT_FAILS(outcomeUnknown, jobs.takeLastAndOfferFirstTo("busy"), "");
    EXPECT_EQ(raw({"LRANGE", "busy", "0", "-1"}), Texts{"a"});

    auto consumer = std::async(std::launch::async, [&] {
        return failsWith(errc::outcomeUnknown, [&] { std::ignore = jobs.pollLastAndOfferFirstTo("busy", 1500ms); });
    });
    awaitBlockedClients(redis(), 1);
    proxy().injectAt("RIGHT", {Flow::replies, Effect::hold});
    raw({"RPUSH", "jobs", "b", "c"});
    EXPECT_TRUE(consumer.get());
    proxy().heal();
    EXPECT_TRUE(eventually([&] { return raw({"LRANGE", "jobs", "0", "-1"}) == Texts{"b", "c"}; }));
    EXPECT_EQ(raw({"LRANGE", "busy", "0", "-1"}), Texts{"a"});
}

TEST_F(BlockingQueueFaults, LostReplyToAPopIsReportedAndNotResent) {
    const Jobs jobs = jobsViaProxy();
    jobs.addAll({"a", "b"});
    proxy().injectAt("LPOP", {Flow::replies, Effect::cut});
    EXPECT_FAILS(outcomeUnknown, jobs.take(), "");
    EXPECT_EQ(raw({"LRANGE", "jobs", "0", "-1"}), Texts{"b"});
}

TEST_F(BlockingQueueFaults, ItemForAConsumerThatTimedOutGoesBackToTheFront) {
    const Jobs jobs = jobsViaProxy(patience);
    auto consumer = std::async(
        std::launch::async, [&] { return failsWith(errc::outcomeUnknown, [&] { std::ignore = jobs.poll(1500ms); }); });
    awaitBlockedClients(redis(), 1);
    proxy().injectAt("LPOP", {Flow::replies, Effect::hold});
    raw({"RPUSH", "jobs", "a", "b"});
    EXPECT_TRUE(consumer.get());
    proxy().heal();
    EXPECT_TRUE(eventually([&] { return raw({"LRANGE", "jobs", "0", "-1"}) == Texts{"a", "b"}; }));
}

TEST_F(BlockingQueueFaults, ConsumerThatADemotionUnblocksWaitsOn) {
    auto consumer = pollInBackground(jobsViaProxy());
    awaitBlockedClients(redis(), 1);
    const Socket nobody = Socket::reserve();
    redis().run({"REPLICAOF", nobody.endpoint().host, std::to_string(nobody.endpoint().port)});
    await("a refusal", [&] { return redis().errorsOf("READONLY") > 0; });
    redis().run({"REPLICAOF", "NO", "ONE"});
    raw({"RPUSH", "jobs", "a"});
    EXPECT_EQ(consumer.get(), "a");
}

TEST_F(BlockingQueueFaults, ConsumerPollsWhereItMayNotBlock) {
    redis().run({"ACL", "SETUSER", "default", "-blmove"});
    auto consumer = pollInBackground(client().getBlockingQueue<std::string>("jobs"));
    await("polls", [&] { return redis().callsOf("lpop") >= 3; });
    raw({"RPUSH", "jobs", "a"});
    EXPECT_EQ(consumer.get(), "a");
}

TEST_F(BlockingQueueFaults, ManyAwaitedQueuesTakeABoundedNumberOfConnections) {
    constexpr int queues = 100;
    std::vector<std::future<Job>> consumers;
    consumers.reserve(queues);
    for (int index = 0; index < queues; ++index)
        consumers.push_back(pollInBackground(client().getBlockingQueue<std::string>(std::to_string(index))));
    awaitBlockedClients(redis(), 64);
    EXPECT_TRUE(throughout(aWhile, [&] { return connections() < 80; }));
    for (int index = 0; index < queues; ++index) raw({"RPUSH", std::to_string(index), "a"});
    for (auto& consumer : consumers) EXPECT_EQ(consumer.get(), "a");
}

class BlockingQueueFailover : public WithData<LiveTest> {};

TEST_F(BlockingQueueFailover, ConsumerAndListenerGoOnAtTheNewMaster) {
    const auto servers = std::make_shared<SentinelDeployment>();
    start(servers);
    Inbox<std::string> heard;
    const RTopic<std::string> news = client().getTopic<std::string>("news");
    const Listener listener = news.addListener(heard.sink());
    auto consumer =
        std::async(std::launch::async, [&] { return client().getBlockingQueue<std::string>("jobs").take(); });
    awaitBlockedClients(redis("jobs"), 1);

    servers->failOverByCommand();
    raw({"RPUSH", "jobs", "a"});
    EXPECT_EQ(consumer.get(), "a");
    await("the subscription", [&] { return raw({"PUBLISH", "news", "b"}) == Texts{"1"}; });
    EXPECT_EQ(heard.await(1).front(), "b");
}

}  // namespace
}  // namespace kvlease::test
