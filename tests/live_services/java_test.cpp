// Messaging with a real Java Redisson client. `MessageCommands.java` describes the commands.

#include "live/java_peer.hpp"
#include "live_services/fixture.hpp"

namespace kvlease::test {
namespace {

using JavaMessages = DataContract;

TEST_P(JavaMessages, QueuesAndTopicsWorkInBothDirections) {
    const auto java = startJava(deployment().redissonYaml());
    const std::string text = "Zoë世界";
    const std::string hex = "5a6fc3abe4b896e7958c";

    const Jobs jobs = client().getBlockingQueue<std::string>("jobs");
    java->send("take jobs");
    awaitBlockedClients(redis("jobs"), 1);
    jobs.put(text);
    EXPECT_EQ(java->readLine(), hex);
    auto consumer = pollInBackground(jobs);
    awaitBlockedClients(redis("jobs"), 1);
    EXPECT_EQ(java->ask("put jobs " + hex), "ok");
    EXPECT_EQ(consumer.get(), text);

    Inbox<std::string> heard;
    const auto news = client().getTopic<std::string>("news");
    const Listener listener = news.addListener(heard.sink());
    EXPECT_EQ(java->ask("listen news"), "ok");
    news.publish(text);
    EXPECT_EQ(java->ask("nextMessage"), hex);
    EXPECT_EQ(java->ask("publish news " + hex + "21"), "ok");
    EXPECT_EQ(heard.await(2), (Texts{text, text + '!'}));
}

KVLEASE_ON_EVERY_TOPOLOGY(JavaMessages);

}  // namespace
}  // namespace kvlease::test
