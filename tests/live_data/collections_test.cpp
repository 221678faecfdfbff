#include "live_data/fixture.hpp"

#include <cmath>
#include <map>

namespace kvlease::test {
namespace {

using Stock = std::map<std::string, std::int64_t>;
using Scored = std::vector<ScoredEntry<std::string>>;

static_assert(std::ranges::input_range<RMap<std::string, int>> && !std::ranges::sized_range<RList<int>>);
static_assert(std::ranges::view<decltype(std::declval<RSet<int>>().values())>);

class Collections : public DataContract {};
KVLEASE_ON_EVERY_TOPOLOGY(Collections);

TEST_P(Collections, BucketTellsAnEmptyValueFromNone) {
    const auto bucket = client().getBucket<std::string>("b");
    EXPECT_EQ(bucket.get(), std::nullopt);
    EXPECT_FALSE(bucket.setIfExists("a"));
    EXPECT_FALSE(bucket.compareAndSet("", "a"));
    EXPECT_TRUE(bucket.compareAndSet(std::nullopt, std::nullopt));
    EXPECT_TRUE(bucket.compareAndSet(std::nullopt, ""));
    EXPECT_EQ(bucket.get(), "");
    EXPECT_FALSE(bucket.setIfAbsent("a"));
    EXPECT_FALSE(bucket.compareAndSet(std::nullopt, "a"));
    EXPECT_TRUE(bucket.compareAndSet("", "é"));
    EXPECT_EQ(bucket.size(), 2);
    EXPECT_EQ(bucket.getAndSet("b"), "é");
    EXPECT_TRUE(bucket.compareAndSet("b", std::nullopt));
    EXPECT_FALSE(bucket.isExists());
    EXPECT_TRUE(bucket.setIfAbsent("c"));
    EXPECT_TRUE(bucket.setIfExists("d"));
    EXPECT_EQ(bucket.getAndDelete(), "d");
    EXPECT_EQ(bucket.getAndDelete(), std::nullopt);
}

TEST_P(Collections, BucketWritesSetKeepOrClearTheExpiry) {
    const auto bucket = client().getBucket<std::string>("b");
    const auto livesFor = [&](std::chrono::milliseconds time) {
        return storedTimeToLive("b") <= time && storedTimeToLive("b") > time - 1min;
    };
    EXPECT_TRUE(bucket.setIfAbsent("a", 1h) && livesFor(1h));
    EXPECT_TRUE(bucket.setIfExists("b", 2h) && livesFor(2h));
    EXPECT_TRUE(bucket.getAndSet("c", 3h) == "b" && livesFor(3h));
    EXPECT_TRUE(bucket.getAndExpire(4h) == "c" && livesFor(4h));
    bucket.setAndKeepTTL("d");
    EXPECT_TRUE(livesFor(4h));
    EXPECT_EQ(bucket.getAndClearExpire(), "d");
    EXPECT_EQ(bucket.remainTimeToLive(), std::chrono::milliseconds::max());
    bucket.set("e", 5h);
    EXPECT_TRUE(livesFor(5h));
    bucket.set("f");
    EXPECT_FALSE(bucket.clearExpire());
    EXPECT_TRUE(bucket.expire(6h) && livesFor(6h));
    EXPECT_TRUE(bucket.unlink());
}

TEST_P(Collections, AtomicLongIsExactAtTheExtremesAndZeroWhenAbsent) {
    const RAtomicLong counter = client().getAtomicLong("n");
    EXPECT_EQ(counter.get(), 0);
    EXPECT_FALSE(counter.compareAndSet(1, 2));
    EXPECT_TRUE(counter.compareAndSet(0, mostLong - 1));
    EXPECT_FALSE(counter.compareAndSet(0, 1));
    EXPECT_FALSE(counter.compareAndSet(mostLong, 1));
    EXPECT_EQ(counter.incrementAndGet(), mostLong);
    EXPECT_FAILS(serverError, counter.getAndIncrement(), "overflow");
    EXPECT_EQ(counter.getAndAdd(leastLong), mostLong);
    EXPECT_EQ(counter.getAndIncrement(), -1);
    EXPECT_TRUE(counter.compareAndSet(0, 5));
    EXPECT_EQ(counter.getAndDecrement(), 5);
    EXPECT_EQ(counter.decrementAndGet(), 3);
    EXPECT_EQ(counter.getAndSet(leastLong), 3);
    EXPECT_EQ(counter.getAndDelete(), leastLong);
    EXPECT_EQ(counter.getAndDelete(), 0);
    counter.set(7);
    EXPECT_EQ(raw({"GET", "n"}), Texts{"7"});
}

TEST_P(Collections, ConcurrentCompareAndSetLosesNoUpdate) {
    const RAtomicLong counter = client().getAtomicLong("n");
    onThreads(4, [&](int /*thread*/) {
        for (int done = 0; done < 25;) {
            const std::int64_t seen = counter.get();
            done += counter.compareAndSet(seen, seen + 1) ? 1 : 0;
        }
    });
    EXPECT_EQ(counter.get(), 100);
}

TEST_P(Collections, MapWritesOnlyWhenTheConditionHolds) {
    const auto map = client().getMap<std::string, std::string>("m");
    EXPECT_EQ(map.replace("", "a"), std::nullopt);
    EXPECT_FALSE(map.fastReplace("", "a"));
    EXPECT_FALSE(map.replace("", "", "a"));
    EXPECT_TRUE(map.isEmpty());
    EXPECT_EQ(map.putIfAbsent("", ""), std::nullopt);
    EXPECT_EQ(map.putIfAbsent("", "a"), "");
    EXPECT_FALSE(map.fastPutIfAbsent("", "a"));
    EXPECT_TRUE(map.replace("", "", "b"));
    EXPECT_EQ(map.replace("", "c"), "b");
    EXPECT_TRUE(map.fastReplace("", "d"));
    EXPECT_EQ(map.put("", "e"), "d");
    EXPECT_FALSE(map.remove("", "d"));
    EXPECT_TRUE(map.remove("", "e"));
    EXPECT_TRUE(map.fastPut("k", "é"));
    EXPECT_EQ(map.valueSize("k"), 2);
    EXPECT_EQ(map.remove("k"), "é");
    EXPECT_EQ(map.remove("k"), std::nullopt);
}

TEST_P(Collections, MapReadsAndWritesInBulk) {
    const auto map = client().getMap<std::string, std::int64_t>("m");
    const Stock stock{{"a", 1}, {"b", mostLong}, {"c", 3}};
    map.putAll(stock);
    EXPECT_EQ(map.size(), 3);
    EXPECT_EQ(map.readAllMap(), stock);
    EXPECT_EQ(Stock(map.begin(), map.end()), stock);
    EXPECT_EQ(map.randomEntries(9), stock);
    EXPECT_EQ(map.randomKeys(2).size(), 2U);
    EXPECT_EQ(sorted(map.readAllKeySet()), (Texts{"a", "b", "c"}));
    EXPECT_EQ(sorted(map.readAllValues()), (Numbers{1, 3, mostLong}));
    EXPECT_EQ(sorted(map.keySet("[ab]")), (Texts{"a", "b"}));
    EXPECT_EQ(collect(map.values("c")), Numbers{3});
    EXPECT_EQ(map.getAll({"c", "x", "a", "a"}), (Stock{{"a", 1}, {"c", 3}}));
    EXPECT_TRUE(map.containsKey("a") && !map.containsKey("x"));
    EXPECT_TRUE(map.containsValue(mostLong) && !map.containsValue(mostLong - 1));
    EXPECT_EQ(map.fastRemoveAll({"a", "b", "x"}), 2);
    EXPECT_EQ(map.readAllEntrySet().at(0).first, "c");
    map.clear();
    EXPECT_FALSE(map.isExists());
}

TEST_P(Collections, MapAddsIntegersExactly) {
    const auto map = client().getMap<std::string, std::int64_t>("m");
    EXPECT_EQ(map.addAndGet("k", mostLong - 1), mostLong - 1);
    EXPECT_EQ(map.addAndGet("k", 1), mostLong);
    EXPECT_EQ(map.put("k", leastLong + 1), mostLong);
    const auto prices = client().getMap<std::string, double>("prices");
    prices.fastPut("k", 1e10);
    EXPECT_EQ(prices.addAndGet("k", 0.5), 10'000'000'000.5);
    EXPECT_EQ(prices.get("k"), 10'000'000'000.5);
}

TEST_P(Collections, SetsCombine) {
    const auto set = client().getSet<std::string>("{s}a");
    const auto result = client().getSet<std::string>("{s}c");
    EXPECT_EQ(set.addAllCounted({"1", "2", "3", "3"}), 3);
    EXPECT_TRUE(client().getSet<std::string>("{s}b").addAll({"3", "4"}));
    EXPECT_EQ(sorted(set.readUnion({"{s}b"})), (Texts{"1", "2", "3", "4"}));
    EXPECT_EQ(set.readIntersection({"{s}b"}), Texts{"3"});
    EXPECT_EQ(sorted(set.readDiff({"{s}b"})), (Texts{"1", "2"}));
    EXPECT_EQ(result.unionWith({"{s}a", "{s}b"}), 4);
    EXPECT_EQ(result.diff({"{s}a", "{s}b"}), 2);
    EXPECT_EQ(result.intersection({"{s}a", "{s}b"}), 1);
    EXPECT_TRUE(set.move("{s}c", "1") && !set.move("{s}c", "1"));
    EXPECT_EQ(sorted(result), (Texts{"1", "3"}));
    EXPECT_EQ(collect(result.values("1*")), Texts{"1"});
    EXPECT_EQ(sorted(result.random(5)), (Texts{"1", "3"}));
    EXPECT_EQ(result.removeAllCounted({"1", "2"}), 1);
    EXPECT_EQ(result.random(), "3");
    EXPECT_EQ(result.removeRandom(), "3");
    EXPECT_EQ(sorted(set.removeRandom(5)), (Texts{"2", "3"}));
    EXPECT_TRUE(set.removeRandom(5).empty() && !set.removeRandom() && !set.random());
}

TEST_P(Collections, ListEditsByIndexWhateverItHolds) {
    const auto list = client().getList<std::string>("l");
    list.addAll({"kvlease:marker", "DELETED_BY_REDISSON", "a", "b", "a"});
    EXPECT_EQ(list.removeAt(4), "a");
    list.add(-1, "c");
    list.add(5, "d");
    EXPECT_EQ(list.readAll(), (Texts{"kvlease:marker", "DELETED_BY_REDISSON", "a", "c", "b", "d"}));
    list.trim(2, -2);
    list.fastSet(0, "");
    list.fastRemove(1);
    EXPECT_EQ(list.addBefore("b", "x"), 3);
    EXPECT_EQ(list.addAfter("b", "y"), 4);
    EXPECT_EQ(list.addAfter("z", "y"), -1);
    EXPECT_EQ(list.range(0, 99), (Texts{"", "x", "b", "y"}));
    EXPECT_EQ(list.set(0, "z"), "");
    EXPECT_EQ(list.get(4), std::nullopt);
    EXPECT_FAILS(invalidArgument, list.set(4, "z"), "index 4 is out of range for a size of 4");
    EXPECT_FAILS(invalidArgument, list.add(5, "z"), "index 5");
    EXPECT_FAILS(invalidArgument, list.removeAt(leastLong), "index -9223372036854775808");
    list.expire(1h);
    EXPECT_TRUE(list.retainAll({"y", "x"}));
    EXPECT_EQ(collect(list), (Texts{"x", "y"}));
    EXPECT_TRUE(storedTimeToLive("l") > 0ms);
}

TEST_P(Collections, QueueAndDequeUseRedissonsEnds) {
    const auto deque = client().getDeque<std::string>("{q}a");
    EXPECT_EQ(deque.addFirstIfExists("x") + deque.addLastIfExists("x"), 0);
    EXPECT_TRUE(deque.offer("d") && deque.offerLast("e") && deque.addAllFirst({"c", "b"}) && deque.push("a"));
    EXPECT_EQ(raw({"LRANGE", "{q}a", "0", "-1"}), (Texts{"a", "b", "c", "d", "e"}));
    EXPECT_EQ(deque.pollLastAndOfferFirstTo("{q}b"), "e");
    EXPECT_EQ(client().getQueue<std::string>("{q}b").poll(), "e");
    EXPECT_EQ(deque.pop(), "a");
    EXPECT_TRUE(deque.poll(0).empty());
    EXPECT_EQ(deque.pollLast(2), (Texts{"d", "c"}));
    EXPECT_EQ(deque.pollFirst(2), Texts{"b"});
    EXPECT_TRUE(deque.offerFirst("f") && deque.pollFirst() == "f");
    EXPECT_TRUE(deque.poll(2).empty() && !deque.poll() && !deque.peek());
}

TEST_P(Collections, SortedSetReadsByRankAndByScore) {
    const auto set = client().getScoredSortedSet<std::string>("z");
    const Scored all{{"low", -infinity}, {"a", 0.1}, {"b", 2}, {"c", 1e300}, {"high", infinity}};
    EXPECT_EQ(set.addAll(all), 5);
    EXPECT_EQ(collect(set.entries(2)), all);
    EXPECT_EQ(set.entryRange(0, -1), all);
    EXPECT_EQ(set.valueRangeReversed(0, 1), (Texts{"high", "c"}));
    EXPECT_EQ(set.entryRangeReversed(2, 2), (Scored{{"b", 2}}));
    EXPECT_EQ(set.valueRange(0.1, false, infinity, false), (Texts{"b", "c"}));
    EXPECT_EQ(set.valueRangeReversed(0.1, true, 1e300, false), (Texts{"b", "a"}));
    EXPECT_EQ(set.entryRange(2, true, 2, true), (Scored{{"b", 2}}));
    EXPECT_EQ(set.entryRangeReversed(0, true, 2, true), (Scored{{"b", 2}, {"a", 0.1}}));
    EXPECT_EQ(set.valueRange(-infinity, true, infinity, true, 1, 2), (Texts{"a", "b"}));
    EXPECT_EQ(set.valueRangeReversed(0, true, infinity, true, 2, -1), (Texts{"b", "a"}));
    EXPECT_EQ(set.entryRange(0, true, 9, true, 1, 1), (Scored{{"b", 2}}));
    EXPECT_EQ(set.entryRangeReversed(0, true, 9, true, 1, 1), (Scored{{"a", 0.1}}));
    EXPECT_TRUE(set.first() == "low" && set.last() == "high");
    EXPECT_TRUE(set.firstScore() == -infinity && set.lastScore() == infinity);
    EXPECT_TRUE(set.firstEntry() == all.front() && set.lastEntry() == all.back());
    EXPECT_TRUE(set.containsAll({"a", "b"}) && !set.containsAll({"a", "x"}));
    EXPECT_EQ(set.pollFirstEntry(), all.front());
    EXPECT_EQ(set.pollLastEntries(1), Scored{all.back()});
    EXPECT_EQ(set.removeRangeByScore(0.1, false, 2, true), 1);
    EXPECT_EQ(set.pollLast(9), (Texts{"c", "a"}));
    set.addAll(all);
    EXPECT_EQ(set.pollLastEntry(), all.back());
    EXPECT_EQ(set.pollFirstEntries(9), (Scored{all.begin(), all.end() - 1}));
    EXPECT_TRUE(!set.first() && !set.pollFirst() && !set.lastScore() && set.pollFirst(2).empty());
}

TEST_P(Collections, SortedSetsCombine) {
    const auto set = client().getScoredSortedSet<std::string>("{z}a");
    const auto result = client().getScoredSortedSet<std::string>("{z}c");
    set.addAll(std::map<std::string, double>{{"x", 1}, {"y", 2}});
    client().getScoredSortedSet<std::string>("{z}b").addAll({{"x", 5}, {"z", 3}});
    EXPECT_EQ(set.readUnion({"{z}b"}), (Texts{"y", "z", "x"}));
    EXPECT_EQ(set.readIntersection({"{z}b"}), Texts{"x"});
    EXPECT_EQ(set.readDiff({"{z}b"}), Texts{"y"});
    EXPECT_EQ(result.intersection({"{z}a", "{z}b"}), 1);
    EXPECT_EQ(result.getScore("x"), 6);
    EXPECT_EQ(result.diff({"{z}b", "{z}a"}), 1);
    EXPECT_EQ(result.unionWith({"{z}a", "{z}b"}), 3);
    EXPECT_EQ(result.removeRangeByRank(0, 0), 1);
    EXPECT_TRUE(result.retainAll({"x", "y"}));
    EXPECT_EQ(result.readAll(), Texts{"x"});
}

TEST_P(Collections, OtherObjectsNamesAreMappedAndMustShareASlotOnACluster) {
    Config config = defaults();
    config.nameMapper = [](std::string_view name) { return "app:" + std::string{name}; };
    const Client& mapped = connect(config);
    mapped.getSet<std::string>("{s}b").add("x");
    EXPECT_EQ(mapped.getSet<std::string>("{s}a").readUnion({"{s}b"}), Texts{"x"});

    const auto set = mapped.getSet<std::string>("elsewhere");
    if (GetParam() == "cluster") {
        EXPECT_FAILS(invalidArgument, set.unionWith({"{s}b"}), "\"app:{s}b\", which are in different slots");
        EXPECT_FAILS(invalidArgument, mapped.getQueue<std::string>("a").pollLastAndOfferFirstTo("b"), "hash tag");
        EXPECT_FAILS(invalidArgument, mapped.getScoredSortedSet<std::string>("a").readDiff({"b"}), "hash tag");
    } else {
        EXPECT_EQ(set.unionWith({"{s}b"}), 1);
    }
}

TEST_P(Collections, BulkCallsWithNoItemsChangeNothing) {
    const auto map = client().getMap<std::string, std::int64_t>("m");
    const auto set = client().getSet<std::string>("s");
    set.add("a");
    map.putAll({});
    EXPECT_TRUE(map.getAll({}).empty());
    EXPECT_EQ(map.fastRemoveAll({}), 0);
    EXPECT_TRUE(!set.addAll({}) && !set.removeAll({}) && set.containsAll({}));
    EXPECT_FALSE(client().getList<std::string>("l").addAll({}));
    EXPECT_EQ(storedKeys(), Texts{"s"});
}

TEST_P(Collections, BadArgumentsAreRefusedBeforeAnythingIsWritten) {
    const auto set = client().getScoredSortedSet<std::string>("z");
    EXPECT_FAILS(invalidArgument, set.add(1, "a\xff"), "sorted set \"z\": an argument cannot be encoded: byte 1");
    EXPECT_FAILS(invalidArgument, set.addAll({{"a", 1}, {"\x01", 2}, {"c", 3}}), "U+0001");
    EXPECT_FAILS(invalidArgument, set.containsAll({"\xff"}), "UTF-8");
    EXPECT_FAILS(invalidArgument, set.add(std::nan(""), "a"), "NaN");
    EXPECT_FAILS(invalidArgument, set.pollFirst(-1), "count");
    EXPECT_FAILS(invalidArgument, set.unionWith({}), "at least one");
    EXPECT_FAILS(invalidArgument, set.unionWith({""}), "empty");
    EXPECT_FAILS(invalidArgument, set.values(0).begin(), "page size");
    EXPECT_FAILS(invalidArgument, client().getBucket<std::string>("b").set("a", 0s), "time to live");
    EXPECT_TRUE(storedKeys().empty());
}

TEST_P(Collections, AKeyOfAnotherTypeIsReportedAndKept) {
    raw({"SADD", "k", "a"});
    EXPECT_FAILS(wrongType, (client().getMap<std::string, std::string>("k").put("a", "b")), "map \"k\"");
    EXPECT_FAILS(wrongType, client().getList<std::string>("k").retainAll({}), "list \"k\"");
    EXPECT_FAILS(wrongType, client().getQueue<std::string>("k").begin(), "queue \"k\"");
    EXPECT_FAILS(wrongType, client().getAtomicLong("k").compareAndSet(0, 1), "atomic long \"k\"");
    EXPECT_EQ(raw({"SMEMBERS", "k"}), Texts{"a"});
}

}  // namespace
}  // namespace kvlease::test
