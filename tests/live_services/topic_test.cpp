#include "live_services/fixture.hpp"

#include <atomic>
#include <latch>
#include <numeric>

namespace kvlease::test {
namespace {

class Topics : public DataContract {
protected:
    [[nodiscard]] RTopic<std::string> news() { return client().getTopic<std::string>("news"); }
};

TEST_P(Topics, EachListenerGetsEveryMessageInOrderUntilItIsRemoved) {
    const auto numbers = client().getTopic<std::int64_t>("numbers");
    Inbox<std::int64_t> first;
    Inbox<std::int64_t> second;
    Listener early = numbers.addListener(first.sink());
    const Listener late = connect(defaults()).getTopic<std::int64_t>("numbers").addListener(second.sink());
    EXPECT_EQ(numbers.countSubscribers(), 2);

    Numbers sent(200);
    std::iota(sent.begin(), sent.end(), 0);
    for (const std::int64_t number : sent) EXPECT_EQ(numbers.publish(number), 2);
    EXPECT_EQ(first.await(sent.size()), sent);
    EXPECT_EQ(second.await(sent.size()), sent);

    early.remove();
    EXPECT_FALSE(early);
    numbers.publish(-1);
    EXPECT_EQ(second.await(sent.size() + 1).back(), -1);
    EXPECT_EQ(first.items(), sent);
    EXPECT_EQ(late.gaps(), 0U);
}

TEST_P(Topics, BadMessageOrThrowingCallbackIsLoggedAndSkipped) {
    Inbox<std::string> heard;
    const Listener listener = news().addListener([&](std::string message) {
        if (message == "throw") throw std::runtime_error{"on purpose"};
        heard.sink()(std::move(message));
    });
    raw({"PUBLISH", "news", kryoHello});
    news().publish("throw");
    news().publish("");
    EXPECT_EQ(heard.await(1), Texts{""});
    EXPECT_TRUE(eventually([&] { return log().warnedOf("Kryo5") && log().warnedOf("on purpose"); }));
    EXPECT_FAILS(invalidArgument, news().publish("\xff"), "");
}

TEST_P(Topics, ListenerMayBlockOnTheClientAndRemoveItself) {
    Inbox<std::int64_t> sums;
    Listener listener;
    std::latch assigned{1};
    listener = news().addListener([&](const std::string& /*message*/) {
        assigned.wait();
        listener.remove();
        sums.sink()(client().getAtomicLong("seen").incrementAndGet());
    });
    news().publish("a");
    news().publish("b");
    assigned.count_down();
    EXPECT_EQ(sums.await(1), Numbers{1});
    EXPECT_TRUE(throughout(aWhile, [&] { return sums.items().size() == 1; }));
}

TEST_P(Topics, SubscriptionIsRestoredAndTheGapCounted) {
    Inbox<std::string> heard;
    const Listener listener = news().addListener(heard.sink());
    redis("news").run({"CLIENT", "KILL", "TYPE", "pubsub"});
    await("the subscription", [&] { return news().countSubscribers() == 1; });
    news().publish("a");
    EXPECT_EQ(heard.await(1), Texts{"a"});
    EXPECT_EQ(listener.gaps(), 1U);
}

KVLEASE_ON_EVERY_TOPOLOGY(Topics);

using TopicFaults = DataOnOneServer;

TEST_F(TopicFaults, RemoveWaitsForARunningCallback) {
    const auto news = client().getTopic<std::string>("news");
    std::latch entered{1};
    std::atomic<bool> returned = false;
    Listener listener = news.addListener([&](const std::string& /*message*/) {
        entered.count_down();
        std::this_thread::sleep_for(aWhile);
        returned = true;
    });
    news.publish("a");
    entered.wait();
    listener.remove();
    EXPECT_TRUE(returned);
}

TEST_F(TopicFaults, SlowListenerDropsMessagesInsteadOfGrowing) {
    redis().run({"CONFIG", "SET", "client-output-buffer-limit", "pubsub 0 0 0"});
    const auto news = client().getTopic<std::string, ByteArrayCodec>("news");
    std::latch proceed{1};
    std::atomic<std::uint64_t> heard = 0;
    const Listener listener = news.addListener([&](const std::string& /*message*/) {
        proceed.wait();
        ++heard;
    });
    constexpr std::uint64_t sent = 12;
    for (std::uint64_t count = 0; count < sent; ++count) news.publish(std::string(Listener::maxBacklogBytes / 8, 'x'));
    EXPECT_TRUE(eventually([&] { return listener.gaps() >= 3; }));
    proceed.count_down();
    EXPECT_TRUE(eventually([&] { return heard + listener.gaps() == sent; }));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("too slow"); }));
}

TEST_F(TopicFaults, ListenerThatTheServerCutsOffForOverflowComesBack) {
    redis().run({"CONFIG", "SET", "client-output-buffer-limit", "pubsub 65536 0 0"});
    Inbox<std::string> heard;
    const auto news = client().getTopic<std::string>("news");
    const Listener listener = news.addListener(heard.sink());
    // In one script, so that the server can send none of it in between.
    raw({"EVAL", "for _ = 1, 1000 do redis.call('PUBLISH', 'news', ARGV[1]) end", "0", std::string(1000, 'x')});
    await("a new subscription", [&] { return listener.gaps() == 1 && news.countSubscribers() == 1; });
    news.publish("a");
    EXPECT_EQ(heard.await(1), Texts{"a"});
}

TEST_F(TopicFaults, ForbiddenChannelFailsTheCallUntilItIsAllowed) {
    const auto news = client().getTopic<std::string>("news");
    redis().run({"ACL", "SETUSER", "default", "resetchannels"});
    EXPECT_FAILS(permissionDenied, news.addListener([](const std::string& /*message*/) {}), "topic \"news\"");
    redis().run({"ACL", "SETUSER", "default", "allchannels"});
    EXPECT_TRUE(news.addListener([](const std::string& /*message*/) {}));
}

TEST_F(TopicFaults, ListenerMayOutliveItsClient) {
    const auto news = client().getTopic<std::string>("news");
    const Listener listener = news.addListener([](const std::string& /*message*/) {});
    client().shutdown();
    EXPECT_FAILS(closed, news.addListener([](const std::string& /*message*/) {}), "");
    EXPECT_EQ(listener.gaps(), 1U);
}

}  // namespace
}  // namespace kvlease::test
