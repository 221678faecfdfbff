#include "live_data/fixture.hpp"
#include "support/master_slave_deployment.hpp"
#include "support/mock_server.hpp"

namespace kvlease::test {
namespace {

class LostDataReply : public DataOnOneServer {
protected:
    [[nodiscard]] Client& faulty() { return connect(viaProxy(defaults(), patience)); }

    void loseReplyTo(std::string_view word) { proxy().injectAt(word, {Flow::replies, Effect::cut}); }
};

TEST_F(LostDataReply, AnIncrementCountsOnceAndIsReportedUnknown) {
    const RAtomicLong counter = faulty().getAtomicLong("n");
    loseReplyTo("INCRBY");
    EXPECT_FAILS(outcomeUnknown, counter.incrementAndGet(), "atomic long \"n\"");
    EXPECT_EQ(counter.get(), 1);

    const auto map = faulty().getMap<std::string, std::int64_t>("m");
    loseReplyTo("HINCRBY");
    EXPECT_FAILS(outcomeUnknown, map.addAndGet("k", 1), "map \"m\"");
    EXPECT_EQ(map.get("k"), 1);
}

TEST_F(LostDataReply, APushOrAPopHappensOnceAndIsReportedUnknown) {
    const auto queue = faulty().getQueue<std::string>("q");
    queue.addAll({"a", "b"});
    loseReplyTo("RPUSH");
    EXPECT_FAILS(outcomeUnknown, queue.offer("c"), "");
    loseReplyTo("LPOP");
    EXPECT_FAILS(outcomeUnknown, queue.poll(), "");
    EXPECT_EQ(queue.readAll(), (Texts{"b", "c"}));
}

TEST_F(LostDataReply, ACompareAndSetThatWonIsNotReportedAsLost) {
    const RAtomicLong counter = faulty().getAtomicLong("n");
    EXPECT_TRUE(counter.compareAndSet(0, 1));
    loseReplyTo(detail::scripts::valueCompareAndSet.sha1);
    EXPECT_FAILS(outcomeUnknown, counter.compareAndSet(1, 2), "");
    EXPECT_EQ(counter.get(), 2);
}

TEST_F(LostDataReply, AReadOrAPageIsAskedForAgain) {
    const auto list = faulty().getList<std::string>("l");
    list.addAll({"a", "b", "c"});
    loseReplyTo("LINDEX");
    EXPECT_EQ(list.get(0), "a");
    auto item = list.values(1).begin();
    loseReplyTo("LRANGE");
    EXPECT_EQ(*++item, "b");
    EXPECT_TRUE(proxy().hasTriggered());
}

TEST_F(LostDataReply, AnUndecodableItemIsSavedAlthoughTheFirstAttemptIsLost) {
    raw({"RPUSH", "q", kryoHello});
    const auto queue = faulty().getQueue<std::string>("q");
    proxy().injectAt("RPUSH", {Flow::requests, Effect::cut});
    EXPECT_FAILS(undecodable, queue.poll(), "now in the list");
    EXPECT_TRUE(proxy().hasTriggered());
    EXPECT_EQ(setAsideFrom("q"), Texts{kryoHello});
}

TEST(MisshapenDataReply, IsAProtocolError) {
    MockServer server;
    const Client client = Client::create(Config::fromUrl("redis://" + server.endpoint().text()));
    const auto map = client.getMap<std::string, std::string>("m");
    server.replyOnce("HGETALL", "*1\r\n$1\r\nk\r\n");
    EXPECT_FAILS(protocolError, map.readAllMap(), "map \"m\"");
    server.replyOnce("HGET", ":1\r\n");
    EXPECT_FAILS(protocolError, map.get("k"), "");
    server.replyOnce("HMGET", "*0\r\n");
    EXPECT_FAILS(protocolError, map.getAll({"k"}), "");
    for (const char* page : {"*0\r\n", "*2\r\n:0\r\n*0\r\n", "*2\r\n$1\r\n0\r\n*1\r\n$1\r\nk\r\n"}) {
        server.replyOnce("HSCAN", page);
        EXPECT_FAILS(protocolError, map.begin(), "");
    }
}

class DataReadMode : public WithData<LiveTest> {
protected:
    void SetUp() override { start(deploy("masterSlave")); }

    [[nodiscard]] std::int64_t onReplicas(std::string_view command) {
        const auto& servers = dynamic_cast<MasterSlaveDeployment&>(deployment());
        return servers.replica(0).admin().callsOf(command) + servers.replica(1).admin().callsOf(command);
    }
};

TEST_F(DataReadMode, ReadsGoToReplicasOnlyIfAskedAndPagesNever) {
    const auto fromMaster = client().getMap<std::string, std::string>("m");
    fromMaster.fastPut("k", "v");
    deployment().masterOf("m").awaitReplicas(2);
    EXPECT_EQ(fromMaster.get("k"), "v");
    EXPECT_EQ(onReplicas("hget"), 0);

    Config config = defaults();
    config.useMasterSlaveServers().readMode = ReadMode::slave;
    const auto map = connect(config).getMap<std::string, std::string>("m");
    EXPECT_TRUE(eventually([&] { return map.get("k") == "v" && onReplicas("hget") > 0; }));
    EXPECT_TRUE(eventually([&] { return map.containsValue("v") && onReplicas("hvals") > 0; }));
    EXPECT_EQ(collect(map.keySet()), Texts{"k"});
    EXPECT_EQ(onReplicas("hscan"), 0);
    EXPECT_EQ(map.put("k", "w"), "v");
}

}  // namespace
}  // namespace kvlease::test
