#include "live_data/fixture.hpp"

#include <set>

namespace kvlease::test {
namespace {

class LargeData : public DataOnOneServer {
protected:
    [[nodiscard]] Client& patient() {
        Config config = defaults();
        config.timeout = 60s;
        return connect(config);
    }

    [[nodiscard]] static auto upTo(std::int64_t count) { return std::views::iota(std::int64_t{0}, count); }
    [[nodiscard]] static auto pairsUpTo(std::int64_t count) {
        return upTo(count) | std::views::transform([](std::int64_t number) { return std::pair{number, number}; });
    }
};

TEST_F(LargeData, AWritePastRedis6sWordLimitIsSplitAndArrivesWhole) {
    const auto map = patient().getMap<std::int64_t, std::int64_t>("m");
    map.putAll(pairsUpTo(530'000));
    EXPECT_EQ(redis().callsOf("hset"), 2);
    EXPECT_EQ(map.size(), 530'000);
    EXPECT_EQ(map.getAll({499'999, 500'000, 529'999}).size(), 3U);
}

TEST_F(LargeData, ABadLastItemStopsASplitWriteBeforeItStarts) {
    Texts items(1'000'001);
    items.back() = "\xff";
    EXPECT_FAILS(invalidArgument, patient().getList<std::string>("l").addAll(items), "UTF-8");
    EXPECT_FALSE(isStored("l"));
}

TEST_F(LargeData, ScriptsTakeMoreItemsThanLuaCanUnpack) {
    const auto list = patient().getList<std::int64_t>("l");
    const auto set = patient().getSet<std::int64_t>("s");
    const auto scored = patient().getScoredSortedSet<std::int64_t>("z");
    list.addAll(upTo(20'001));
    set.addAll(list);
    scored.addAll(pairsUpTo(20'001));
    EXPECT_TRUE(list.retainAll(upTo(10'000)) && set.retainAll(upTo(10'000)) && scored.retainAll(upTo(10'000)));
    EXPECT_EQ(list.readAll(), collect(upTo(10'000)));
    EXPECT_EQ(sorted(set.readAll()), list.readAll());
    EXPECT_EQ(collect(scored), list.readAll());
}

TEST_F(LargeData, ARangeFetchesOnlyThePagesThatAreRead) {
    const auto list = client().getList<std::int64_t>("l");
    list.addAll(upTo(1000));
    const auto pages = list.values(10);
    EXPECT_EQ(redis().callsOf("lrange"), 0);
    EXPECT_EQ(collect(pages | std::views::take(25)), collect(upTo(25)));
    EXPECT_EQ(redis().callsOf("lrange"), 3);
}

TEST_F(LargeData, APassNeedsNoReplyAsLargeAsTheCollection) {
    client().getMap<std::int64_t, std::int64_t>("m").putAll(pairsUpTo(20'000));
    Config config = defaults();
    config.maxReplyBytes = std::size_t{128} * 1024;
    const auto map = connect(config).getMap<std::int64_t, std::int64_t>("m");
    const std::set<std::int64_t> keys(map.keySet().begin(), map.keySet().end());
    EXPECT_EQ(keys.size(), 20'000U);
    EXPECT_EQ(collect(map.keySet("19999")), Numbers{19'999}) << "most pages are empty";
    EXPECT_FAILS(protocolError, map.readAllKeySet(), "maxReplyBytes");
}

TEST_F(LargeData, AScanSeesEveryLastingMemberWhileOthersComeAndGo) {
    const auto set = client().getSet<std::int64_t>("s");
    set.addAll(upTo(2000));
    std::set<std::int64_t> seen;
    for (const std::int64_t member : set) {
        if (!seen.insert(member).second) continue;
        if (seen.size() == 300) set.addAll(upTo(20'000));
        if (seen.size() == 900) set.retainAll(upTo(2000));
    }
    EXPECT_TRUE(std::ranges::includes(seen, upTo(2000)));
}

}  // namespace
}  // namespace kvlease::test
