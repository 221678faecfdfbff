#include "live_services/fixture.hpp"

namespace kvlease::test {
namespace {

using RawCalls = DataContract;

TEST_P(RawCalls, CommandsReachTheirKeyWhereverItStands) {
    EXPECT_EQ(client().execute({"PING"}).text, "PONG");
    const std::string bytes{"\0\r\n\xff", 4};
    for (const std::string key : {"a", "b", "c", "d"}) {
        EXPECT_EQ(client().execute({"RPUSH", key, bytes, ""}).integer, 2);
        EXPECT_EQ(client().execute({"OBJECT", "REFCOUNT", key}).integer, 1);
        const Reply items = client().execute({"LRANGE", key, "0", "-1"}, CallEffect::readsOnly);
        ASSERT_EQ(items.elements.size(), 2U);
        EXPECT_EQ(items.elements[0].text, bytes);
    }
    EXPECT_EQ(client().execute({"GET", "missing"}).type, Reply::Type::nil);
    EXPECT_FAILS(wrongType, client().execute({"GET", "a"}), "command \"GET\"");
}

TEST_P(RawCalls, CommandsThatWouldSpoilASharedConnectionAreRefused) {
    for (const Texts& words :
         {Texts{}, Texts{"multi"}, Texts{"SELECT", "1"}, Texts{"Subscribe", "a"}, Texts{"BLPOP", "a", "0"},
          Texts{"client", "reply", "off"}, Texts{"XREAD", "BLOCK", "0", "STREAMS", "a", "$"}}) {
        EXPECT_FAILS(invalidArgument, client().execute(words), "");
    }
    EXPECT_EQ(client().execute({"XREAD", "STREAMS", "block", "0"}).type, Reply::Type::nil);
}

TEST_P(RawCalls, ScriptIsLoadedWhereItIsMissingAndItsKeysAreMapped) {
    Config config = defaults();
    config.nameMapper = PrefixNameMapper{"app:"};
    const RScript add = connect(config).getScript("return {KEYS[1], redis.call('INCRBY', KEYS[1], ARGV[1]), #ARGV}");
    EXPECT_EQ(add.eval({"sum"}, {"2"}).elements.at(0).text, "app:sum");
    redis("app:sum").run({"SCRIPT", "FLUSH"});
    const Reply reply = add.eval({"sum"}, {"3"});
    EXPECT_EQ(reply.elements.at(1).integer, 5);
    EXPECT_EQ(reply.elements.at(2).integer, 1);
    EXPECT_FAILS(serverError, client().getScript("retur 1").eval({}, {}), "compiling");
    if (GetParam() == "cluster") {
        EXPECT_FAILS(invalidArgument, add.eval({"a", "b"}, {"1"}), "hash tag");
    }
}

TEST_P(RawCalls, ScriptsOwnErrorIsNotTakenForARefusalAndResent) {
    const RScript script = client().getScript("redis.call('INCR', KEYS[1]) return redis.error_reply(ARGV[1])");
    for (const std::string error : {"BUSY with an order", "TRYAGAIN later", "NOSCRIPT here", "LOADING stock"})
        EXPECT_FAILS(serverError, script.eval({"runs"}, {error}), error);
    EXPECT_EQ(raw({"GET", "runs"}), Texts{"4"});
}

KVLEASE_ON_EVERY_TOPOLOGY(RawCalls);

using RawCallFaults = DataOnOneServer;

TEST_F(RawCallFaults, OnlyACallThatIsDeclaredHarmlessIsResent) {
    const Client& viaRelay = connect(viaProxy(defaults()));
    proxy().injectAt("INCR", {Flow::replies, Effect::cut});
    EXPECT_FAILS(outcomeUnknown, viaRelay.execute({"INCR", "runs"}), "");
    EXPECT_EQ(raw({"GET", "runs"}), Texts{"1"});
    proxy().injectAt("SADD", {Flow::replies, Effect::cut});
    EXPECT_EQ(viaRelay.execute({"SADD", "seen", "a"}, CallEffect::idempotent).integer, 0);
}

TEST_F(RawCallFaults, ServersOwnRefusalIsWaitedOut) {
    if (isRedis6()) {
        GTEST_SKIP() << "before Redis 7, min-replicas-to-write does not apply to scripts";
    }
    Config config = defaults();
    config.retryInterval = 50ms;
    config.retryAttempts = 200;
    const RScript add = connect(config).getScript("return redis.call('INCR', KEYS[1])");
    redis().run({"CONFIG", "SET", "min-replicas-to-write", "1"});
    auto call = std::async(std::launch::async, [&] { return add.eval({"runs"}, {}).integer; });
    await("a second attempt", [&] { return scriptCalls() >= 3; });
    redis().run({"CONFIG", "SET", "min-replicas-to-write", "0"});
    EXPECT_EQ(call.get(), 1);
}

}  // namespace
}  // namespace kvlease::test
