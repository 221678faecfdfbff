// Where keys live, and what cluster nodes and sentinels say about it.

#include "protocol/hash_slot.hpp"
#include "topology/cluster_replies.hpp"
#include "topology/sentinel_replies.hpp"
#include "unit/resp.hpp"

#include <gtest/gtest.h>

namespace kvlease::detail::test {
namespace {

using Addresses = std::vector<Address>;

TEST(HashSlot, MatchesTheServers) {
    EXPECT_EQ(hashSlot("123456789"), 12739);
    EXPECT_EQ(hashSlot("foo"), 12182);
    EXPECT_EQ(hashSlot(""), 0);
}

TEST(HashSlot, OnlyTheFirstTagCounts) {
    EXPECT_EQ(hashSlot("x{foo}y{bar}"), hashSlot("foo"));
    EXPECT_EQ(hashSlot("}{foo}"), hashSlot("foo"));
    EXPECT_EQ(hashSlot("{{foo}}"), hashSlot("{foo"));
}

TEST(HashSlot, EmptyOrUnclosedBracesFormNoTag) {
    EXPECT_NE(hashSlot("{}{foo}"), hashSlot("foo"));
    EXPECT_NE(hashSlot("{}foo"), hashSlot(""));
    EXPECT_NE(hashSlot("{foo"), hashSlot("foo"));
}

class ClusterReplies : public testing::Test {
protected:
    static Reply node(const std::string& host, std::int64_t port) {
        return array({text(host), integer(port), text("id-" + host)});
    }
    static Reply range(std::int64_t first, std::int64_t last, std::vector<Reply> nodes) {
        nodes.insert(nodes.begin(), {integer(first), integer(last)});
        return array(std::move(nodes));
    }

    Failure readSlots(const Reply& reply) { return readClusterSlots(reply, asked, nat, shards); }
    [[nodiscard]] Redirect redirect(std::string_view words) const { return readRedirect(words, asked, nat).value(); }

    const Address asked{"seed", 7000, true};
    NatMapper nat;
    std::vector<Shard> shards;
};

TEST_F(ClusterReplies, RangesAreGatheredByMasterInAFixedOrder) {
    const std::vector<Reply> nodesOfB{node("b", 2), node("d", 4), node("c", 3)};
    ASSERT_FALSE(
        readSlots(array({range(200, 16383, nodesOfB), range(100, 199, {node("a", 1)}), range(0, 99, nodesOfB)})));
    const std::vector<Shard> expected{
        {{"a", 1, true}, "id-a", {}, {{100, 199}}},
        {{"b", 2, true}, "id-b", {{"c", 3, true}, {"d", 4, true}}, {{0, 99}, {200, 16383}}}};
    EXPECT_EQ(shards, expected);
}

TEST_F(ClusterReplies, EmptyOrNullHostMeansTheOneAsked) {
    ASSERT_FALSE(readSlots(array({range(0, 1, {array({{}, integer(1)})})})));
    EXPECT_EQ(shards.at(0).master, (Address{"seed", 1, true}));
    EXPECT_EQ(redirect("MOVED 1 :2").target, (Address{"seed", 2, true}));
}

TEST_F(ClusterReplies, UnknownHostIsNeverDialled) {
    EXPECT_EQ(readSlots(array({range(0, 1, {node("?", 1)})})).code, errc::invalidConfig);
    EXPECT_EQ(redirect("MOVED 1 ?:2").failure.code, errc::invalidConfig);
    ASSERT_FALSE(readSlots(array({range(0, 1, {node("a", 1), node("?", 2)})})));
    EXPECT_EQ(shards.at(0).replicas, Addresses{});
}

TEST_F(ClusterReplies, MalformedSlotMapIsAProtocolError) {
    EXPECT_EQ(readSlots(text("OK")).code, errc::protocolError);
    for (const Reply& bad : {integer(1), range(0, 1, {}), range(-1, 1, {node("a", 1)}), range(2, 1, {node("a", 1)}),
                             range(0, slotCount, {node("a", 1)}), range(0, 1, {node("a", 0)}),
                             range(0, 1, {node("a", 65536)}), range(0, 1, {text("a")})}) {
        EXPECT_EQ(readSlots(array({bad})).code, errc::protocolError);
    }
}

TEST_F(ClusterReplies, SlotWithTwoOwnersOrWithoutANumberIsAProtocolError) {
    EXPECT_EQ(readSlots(array({range(0, 5, {node("a", 1)}), range(5, 9, {node("b", 2)})})).code, errc::protocolError);
    EXPECT_EQ(readSlots(array({array({text("5"), integer(9), node("a", 1)})})).code, errc::protocolError);
}

TEST_F(ClusterReplies, HostThatIsNoNameOrAddressIsNeverDialled) {
    for (const std::string& host : Strings{"a\nb", "a b", "a:b", {'a', '\0', 'b'}, std::string(256, 'a')}) {
        EXPECT_EQ(readSlots(array({range(0, 1, {node(host, 1)})})).code, errc::protocolError) << host;
        EXPECT_EQ(redirect("MOVED 1 " + host + ":1").failure.code, errc::protocolError) << host;
    }
}

TEST_F(ClusterReplies, OnlyAskIsATemporaryRedirect) {
    const Redirect ask = redirect("ASK 16383 ::1:7001");
    EXPECT_TRUE(ask.isTemporary);
    EXPECT_EQ(ask.slot, 16383);
    EXPECT_EQ(ask.target, (Address{"::1", 7001, true}));
    EXPECT_FALSE(redirect("MOVED 1 a:1").isTemporary);
    EXPECT_FALSE(readRedirect("ASKING is not allowed", asked, nat));
}

TEST_F(ClusterReplies, MalformedRedirectIsAProtocolError) {
    for (const char* words : {"MOVED", "MOVED x a:1", "MOVED 16384 a:1", "MOVED 1 a", "ASK 1 a:0", "ASK 1 a:x"}) {
        EXPECT_EQ(redirect(words).failure.code, errc::protocolError) << words;
    }
}

TEST_F(ClusterReplies, NatMapsHostAndPortFirstAndKeepsTls) {
    nat = {.hostsPortMap = {{"a:1", "exact:9"}}, .hostsMap = {{"a", "any"}}};
    EXPECT_EQ(redirect("MOVED 1 a:1").target, (Address{"exact", 9, true}));
    EXPECT_EQ(redirect("MOVED 1 a:2").target, (Address{"any", 2, true}));
    EXPECT_EQ(redirect("MOVED 1 b:1").target, (Address{"b", 1, true}));
}

Reply texts(const Strings& words) {
    Reply reply = array({});
    for (const std::string& word : words) reply.elements.push_back(text(word));
    return reply;
}

TEST(SentinelReplies, MasterAddressNeedsAHostAndAValidPort) {
    EXPECT_EQ(readMasterAddress(texts({"a", "6380"})), (Address{"a", 6380}));
    for (const Reply& bad :
         {Reply{}, texts({"a"}), texts({"", "1"}), texts({"a\tb", "1"}), texts({"a", "0"}), texts({"a", "65536"})}) {
        EXPECT_FALSE(readMasterAddress(bad));
    }
}

TEST(SentinelReplies, EpochIsFoundAmongTheNamesOnly) {
    EXPECT_EQ(readConfigEpoch(texts({"name", "config-epoch", "config-epoch", "12"})), 12);
    EXPECT_EQ(readConfigEpoch(texts({"config-epoch"})), 0);
}

TEST(SentinelReplies, InstancesThatAreDownUnlinkedOrMalformedAreLeftOut) {
    const Reply instances = array(
        {texts({"ip", "b", "port", "2", "flags", "slave", "master-link-status", "ok"}),
         texts({"ip", "a", "port", "1", "flags", "sentinel"}), texts({"ip", "c", "port", "3", "flags", "s_down,slave"}),
         texts({"ip", "d", "port", "4", "flags", "slave", "master-link-status", "err"}), texts({"ip", "e"})});
    EXPECT_EQ(readHealthyInstances(instances), (Addresses{{"a", 1}, {"b", 2}}));
}

}  // namespace
}  // namespace kvlease::detail::test
