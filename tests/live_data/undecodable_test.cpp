#include "live_data/fixture.hpp"

namespace kvlease::test {
namespace {

class Undecodable : public DataContract {};
KVLEASE_ON_EVERY_TOPOLOGY(Undecodable);

TEST_P(Undecodable, AReadNamesTheKeyAndKryoAndLeavesTheValue) {
    raw({"HSET", "m", "k", kryoHello});
    const auto map = client().getMap<std::string, std::string>("m");
    EXPECT_FAILS(undecodable, map.get("k"), "map \"m\"");
    EXPECT_FAILS(undecodable, map.readAllMap(), "They look like the output of Kryo5");
    EXPECT_FAILS(undecodable, map.putIfAbsent("k", "v"), "Kryo5");
    EXPECT_EQ(collect(map.keySet()), Texts{"k"});
    EXPECT_EQ((client().getMap<std::string, std::string, ByteArrayCodec>("m").get("k")), kryoHello);
    EXPECT_EQ(storedKeys(), Texts{"m"});
}

TEST_P(Undecodable, APoppedItemGoesToTheSideListThatTheErrorNames) {
    raw({"RPUSH", "q", kryoHello, "good", "\xff"});
    const auto deque = client().getDeque<std::string>("q");
    EXPECT_FAILS(undecodable, deque.poll(), "now in the list \"{q}:undecodable\"");
    EXPECT_FAILS(undecodable, deque.pollLast(), "{q}:undecodable");
    EXPECT_EQ(setAsideFrom("q"), (Texts{kryoHello, "\xff"}));
    EXPECT_EQ(deque.poll(), "good");
    EXPECT_TRUE(eventually([&] { return log().warnedOf("{q}:undecodable"); }));
}

TEST_P(Undecodable, EveryCallThatRemovesAValueSavesIt) {
    const auto expectSaved = [&](const Command& arrange, const std::function<void()>& call, const Texts& saved) {
        raw(arrange);
        EXPECT_TRUE(failsWith(errc::undecodable, call, "{k}:undecodable"));
        EXPECT_EQ(setAsideFrom("k"), saved);
        raw({"DEL", "k", "{k}:undecodable"});
    };
    const std::string bad = "\xff";
    const auto bucket = client().getBucket<std::string>("k");
    expectSaved({"SET", "k", bad}, [&] { bucket.getAndDelete(); }, {bad});
    expectSaved({"SET", "k", bad}, [&] { bucket.getAndSet("v"); }, {bad});
    expectSaved({"SET", "k", bad}, [&] { client().getAtomicLong("k").getAndSet(1); }, {bad});
    expectSaved({"SET", "k", bad}, [&] { client().getAtomicLong("k").getAndDelete(); }, {bad});
    const auto map = client().getMap<std::string, std::string>("k");
    expectSaved({"HSET", "k", "f", bad}, [&] { map.put("f", "v"); }, {bad});
    expectSaved({"HSET", "k", "f", bad}, [&] { map.replace("f", "v"); }, {bad});
    expectSaved({"HSET", "k", "f", bad}, [&] { map.remove("f"); }, {bad});
    const auto list = client().getList<std::string>("k");
    expectSaved({"RPUSH", "k", bad}, [&] { list.set(0, "v"); }, {bad});
    expectSaved({"RPUSH", "k", bad}, [&] { list.removeAt(0); }, {bad});
    expectSaved({"SADD", "k", bad}, [&] { client().getSet<std::string>("k").removeRandom(); }, {bad});
    expectSaved({"SADD", "k", bad}, [&] { client().getSet<std::string>("k").removeRandom(2); }, {bad});
    const auto scored = client().getScoredSortedSet<std::string>("k");
    expectSaved({"ZADD", "k", "7", bad}, [&] { scored.pollFirst(); }, {bad, "7"});
    expectSaved({"ZADD", "k", "7", bad}, [&] { scored.pollLastEntries(2); }, {bad, "7"});
}

TEST_P(Undecodable, ABulkPopDeliversTheGoodItemsAndSavesTheRest) {
    raw({"RPUSH", "q", "1", "x", "2", ""});
    EXPECT_EQ(client().getQueue<std::int64_t>("q").poll(9), (Numbers{1, 2}));
    EXPECT_TRUE(eventually([&] { return setAsideFrom("q") == Texts{"x", ""}; }));
    EXPECT_TRUE(eventually([&] { return log().warnedOf("{q}:undecodable"); }));
}

TEST_P(Undecodable, AnItemThatCannotBeSavedIsLogged) {
    raw({"SET", "{q}:undecodable", "not a list"});
    raw({"RPUSH", "q", kryoHello, "\xfe", "good"});
    const auto queue = client().getQueue<std::string>("q");
    EXPECT_FAILS(undecodable, queue.poll(), "they are in the log");
    EXPECT_EQ(queue.poll(2), Texts{"good"});
    EXPECT_TRUE(eventually([&] { return log().warnedOf("in hex: 0368656c6cef") && log().warnedOf("in hex: fe"); }));
}

TEST_P(Undecodable, APassCanGoOnPastABadItem) {
    raw({"RPUSH", "l", "x", "2"});
    auto item = client().getList<std::int64_t>("l").begin();
    EXPECT_FAILS(undecodable, *item, "list \"l\"");
    EXPECT_EQ(*++item, 2);
}

}  // namespace
}  // namespace kvlease::test
