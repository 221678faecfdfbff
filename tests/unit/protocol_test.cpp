// Bytes in and out: reading replies, matching them to requests, replica checks and the handshake.

#include "protocol/handshake.hpp"
#include "protocol/pipeline.hpp"
#include "protocol/server_error.hpp"
#include "support/log_capture.hpp"
#include "unit/deadline.hpp"
#include "unit/resp.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace kvlease::detail::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;
using Commands = std::vector<Strings>;

TEST(ReplyReader, ReadsTheSameRepliesHoweverTheBytesAreSplit) {
    constexpr auto bytes = "+OK\r\n*4\r\n:-9223372036854775807\r\n$-1\r\n*1\r\n-ERR no\r\n$4\r\na\0\r\n\r\n*0\r\n"sv;
    for (std::size_t piece = 1; piece <= bytes.size(); ++piece) {
        ReplyReader reader;
        std::vector<Reply> replies;
        for (std::size_t at = 0; at < bytes.size(); at += piece) {
            ASSERT_FALSE(reader.feed(bytes.substr(at, piece), replies));
        }
        ASSERT_EQ(replies.size(), 3U);
        EXPECT_EQ(replies[0].text, "OK");
        const std::vector<Reply>& parts = replies[1].elements;
        ASSERT_EQ(parts.size(), 4U);
        EXPECT_EQ(parts[0].integer, -9223372036854775807);
        EXPECT_EQ(parts[1].type, Reply::Type::nil);
        EXPECT_EQ(parts[2].elements.at(0).type, Reply::Type::error);
        EXPECT_EQ(parts[3].text, "a\0\r\n"sv);
        EXPECT_EQ(replies[2].type, Reply::Type::array);
    }
}

TEST(ReplyReader, MalformedBytesFailForGoodButSpareEarlierReplies) {
    for (const std::string bytes : {"HTTP/1.1 400\r\n", ":x\r\n", "$-2\r\n", "*x\r\n", ":99999999999999999999\r\n"}) {
        ReplyReader reader;
        std::vector<Reply> replies;
        EXPECT_EQ(reader.feed(":1\r\n" + bytes, replies).code, errc::protocolError) << bytes;
        EXPECT_TRUE(reader.feed(":2\r\n", replies));
        EXPECT_EQ(replies.size(), 1U);
    }
}

TEST(ReplyReader, BoundsTheDepthOfNesting) {
    const auto readNested = [](int depth) {
        std::string bytes;
        for (int level = 0; level < depth; ++level) bytes += "*1\r\n";
        std::vector<Reply> replies;
        return ReplyReader{}.feed(bytes + ":1\r\n", replies);
    };
    EXPECT_FALSE(readNested(ReplyReader::maxDepth));
    EXPECT_EQ(readNested(ReplyReader::maxDepth + 1).code, errc::protocolError);
    EXPECT_EQ(readNested(100'000).code, errc::protocolError);
}

TEST(ServerError, IsSortedByItsCauseAndKeepsTheServersWords) {
    const std::vector<std::pair<std::string, errc>> cases{
        {"WRONGTYPE Operation against a key", errc::wrongType},
        {"OOM command not allowed", errc::outOfMemory},
        {"NOPERM no permissions", errc::permissionDenied},
        {"ERR The user executing the script can't run this command", errc::permissionDenied},
        {"NOAUTH Authentication required.", errc::authenticationFailed},
        {"BUSY Redis is busy running a script", errc::unavailable},
        {"LOADING Redis is loading", errc::unavailable},
        {"READONLY You can't write script: abc, on @user_script:9.", errc::unavailable},
        {"ERR Error running script (call to f_1): @user_script:9: @user_script: 9: -OOM command", errc::outOfMemory},
        {"ERR Error running script (call to f_1): @user_script:16: WRONGTYPE Operation", errc::wrongType},
        {"ERR WAIT cannot be used with replica instances", errc::unavailable},
        {"@user_script: 9: -READONLY You can't write", errc::unavailable},
        {"WRONGTYPE of the key @user_script: -OOM", errc::wrongType},
        {"BUSYKEY Target key name already exists.", errc::serverError},
        {"ERR unknown command 'OOM'", errc::serverError},
        {"", errc::serverError}};
    for (const auto& [words, code] : cases) {
        EXPECT_EQ(classifyServerError(words).code, code) << words;
        EXPECT_EQ(classifyServerError(words).cause, words);
    }
}

class Logging : public testing::Test {
protected:
    [[nodiscard]] bool warnedOf(std::string_view words) const {
        log.drain(generousDeadline());
        return capture.warnedOf(words);
    }

    kvlease::test::LogCapture capture;
    const Log log{capture.logger()};
};

class Handshaking : public Logging {
protected:
    Commands write(const Login& login) {
        std::string output;
        handshake = {};
        handshake.write(login, output);
        return commandsIn(output);
    }

    Failure firstAnswer(const Login& login, const std::string& refusal) {
        write(login);
        return handshake.read(error(refusal), log);
    }

    Handshake handshake;
};

TEST_F(Handshaking, SendsOnlyWhatTheLoginNeeds) {
    EXPECT_EQ(write({}), Commands{{"PING"}});
    EXPECT_EQ(write({.password = "secret"}).front(), (Strings{"AUTH", "secret"}));
}

TEST_F(Handshaking, LogsInFirstAndIsDoneOnlyAfterTheLastAnswer) {
    const Commands expected{
        {"AUTH", "user", "secret"}, {"SELECT", "2"}, {"CLIENT", "SETNAME", "shop"}, {"READONLY"}, {"PING"}};
    EXPECT_EQ(write({"user", "secret", 2, "shop", true}), expected);
    for (std::size_t step = 0; step < expected.size(); ++step) {
        EXPECT_FALSE(handshake.isDone());
        EXPECT_FALSE(handshake.read(text("OK"), log));
    }
    EXPECT_TRUE(handshake.isDone());
}

TEST_F(Handshaking, PasswordThatTheServerQuotesBackIsLeftOutOfTheFailure) {
    const Failure failure =
        firstAnswer({.password = "secret"}, "ERR unknown command 'AUTH', with args beginning with: 'secret'");
    EXPECT_EQ(failure.code, errc::authenticationFailed);
    EXPECT_EQ(failure.cause, "ERR unknown command 'AUTH'");
}

TEST_F(Handshaking, RefusalsNameTheirCause) {
    EXPECT_EQ(firstAnswer({}, "NOAUTH Authentication required.").code, errc::authenticationFailed);
    EXPECT_EQ(firstAnswer({.password = "secret"}, "ERR max number of clients reached").code, errc::notSent);
    EXPECT_EQ(firstAnswer({.database = 99}, "ERR DB index is out of range").code, errc::invalidConfig);
    EXPECT_EQ(firstAnswer({.database = 1}, "BUSY running a script").code, errc::unavailable);
    EXPECT_EQ(firstAnswer({.readsFromClusterReplica = true}, "NOPERM no").code, errc::permissionDenied);
}

TEST_F(Handshaking, RefusedPingOrNameLeavesTheConnectionUsable) {
    EXPECT_FALSE(firstAnswer({}, "LOADING the dataset"));
    EXPECT_FALSE(firstAnswer({.clientName = "shop"}, "NOPERM no"));
    EXPECT_TRUE(warnedOf("clientName"));
}

constexpr Script firstScript{"first source", "first", true};
constexpr Script secondScript{"second source", "second"};
constexpr std::int64_t grant = 1;

/// The pipeline reports to its sink, and never calls these.
class InertCall final : public Call {
public:
    using Call::Call;

private:
    void onReply(Reply /*reply*/) override {}
    void onFailure(const Failure& /*failure*/) override {}
    bool keepTrying(const Failure& /*failure*/) override { return false; }
};

class Pipelining : public Logging, public CallSink {
protected:
    void TearDown() override {
        for (const auto& call : calls_) call->progress.keepAlive = nullptr;
    }

    Call& enqueue(Request request) {
        const auto& call = calls_.emplace_back(std::make_shared<InertCall>(std::move(request)));
        call->progress.keepAlive = call;
        queue.push_back(*call);
        return *call;
    }
    Call& enqueue(const std::string& key, const Script& script = firstScript) {
        return enqueue(Request::run(script, Resend::harmless, key, key + "'"));
    }

    /// Writes what is queued, and returns the commands that have gone out since the last flush.
    Commands flush() {
        pipeline->write(queue, output_, now);
        return commandsIn(std::exchange(output_, {}));
    }
    Failure tryRead(Reply reply) { return pipeline->read(std::move(reply), output_, now); }
    void read(Reply reply) { tryRead(std::move(reply)).throwIfSet(); }

    std::optional<Pipeline> pipeline{std::in_place, *this};
    CallQueue queue;
    TimePoint now{1000s};
    /// What the sink has heard: each entry is a call's key and its result.
    Strings reports;

private:
    void report(const Call& call, const std::string& result) {
        reports.push_back(std::string{call.request.keys.front()} + " " + result);
    }
    void onAttemptAnswered(Call& call, Reply reply, bool shared) override {
        const bool isInteger = reply.type == Reply::Type::integer;
        report(call, (shared ? "shared " : "") + (isInteger ? std::to_string(reply.integer) : reply.text));
    }
    void onAttemptFailed(Call& call, Failure /*failure*/) override { report(call, "failed"); }
    void onAttemptUnconfirmed(Call& call, Failure /*failure*/, bool mayPass) override {
        report(call, mayPass ? "unconfirmed" : "unconfirmable");
    }

    std::vector<std::shared_ptr<Call>> calls_;
    std::string output_;
};

TEST_F(Pipelining, MergesRequestsForOneScriptAndGivesEachItsOwnResult) {
    const Call& first = enqueue("a");
    enqueue("b");
    EXPECT_EQ(flush(), (Commands{{"EVALSHA", "first", "2", "a", "b", "a'", "b'"}}));
    EXPECT_EQ(first.progress.sentAt, now);
    read(array({error("WRONGTYPE"), integer(7)}));
    EXPECT_EQ(reports, (Strings{"a WRONGTYPE", "b 7"}));
    EXPECT_EQ(pipeline->callsInFlight(), 0U);
}

TEST_F(Pipelining, KeepsScriptsSlotsAndLoneRequestsApart) {
    enqueue("a");
    enqueue("b", secondScript);
    enqueue("c").progress.slot = 1;
    enqueue("d");
    enqueue("e").progress.sendAlone = true;
    const Commands commands = flush();
    EXPECT_EQ(commands.size(), 4U);
    EXPECT_EQ(std::ranges::count(commands, Strings{"EVALSHA", "first", "2", "a", "d", "a'", "d'"}), 1);
}

TEST_F(Pipelining, BoundsOneScriptCallAndOneWrite) {
    for (std::size_t count = 0; count <= Pipeline::maxRequestsPerScript; ++count) enqueue("a");
    EXPECT_EQ(flush().size(), 2U);
    enqueue(std::string(100'000, 'a'));
    enqueue("b");
    EXPECT_EQ(flush().at(0).at(2), "1");
    EXPECT_FALSE(queue.empty());
}

TEST_F(Pipelining, AskingComesDirectlyBeforeTheScriptsSource) {
    Call::Progress& progress = enqueue("a").progress;
    progress.asking = progress.sendScriptSource = progress.usesShardedChannels = true;
    EXPECT_EQ(flush(), (Commands{{"ASKING"}, {"EVAL", "first source", "1", "a", "a'", "SPUBLISH"}}));
    read(text("OK"));
    read(array({integer(7)}));
    EXPECT_EQ(reports, Strings{"a 7"});
}

TEST_F(Pipelining, ErrorForAWholeScriptCallReachesAllItsRequests) {
    enqueue("a");
    enqueue("b");
    flush();
    read(error("NOSCRIPT"));
    EXPECT_EQ(reports, (Strings{"a shared NOSCRIPT", "b shared NOSCRIPT"}));
}

TEST_F(Pipelining, LateReplyToAnAttemptThatWasGivenUpReachesNobody) {
    Call& call = enqueue("a");
    flush();
    ++call.progress.attempt;
    queue.push_back(call);
    flush();
    read(array({integer(1)}));
    read(array({integer(2)}));
    EXPECT_EQ(reports, Strings{"a 2"});
}

TEST_F(Pipelining, ReplyThatFitsNoRequestIsAProtocolErrorAndAnswersNobody) {
    EXPECT_EQ(tryRead(integer(1)).code, errc::protocolError);
    enqueue("a");
    enqueue("b");
    flush();
    for (const Reply& reply : {integer(1), Reply{}, array({integer(1)}), array({{}, {}, {}})}) {
        EXPECT_EQ(tryRead(reply).code, errc::protocolError);
    }
    pipeline->fail({errc::protocolError, "closed"});
    EXPECT_EQ(reports, (Strings{"a failed", "b failed"}));
}

TEST_F(Pipelining, RedirectBeforeAStandInPingIsNotGivenToTheNextRequest) {
    Call& call = enqueue(Request::command(Resend::harmless, "SUNSUBSCRIBE", "a"));
    call.request.keys.add("a");
    call.answeredByPush = true;
    EXPECT_EQ(flush(), (Commands{{"SUNSUBSCRIBE", "a"}, {"PING"}}));
    read(error("MOVED 1 host:1"));
    read(text("PONG"));
    EXPECT_EQ(reports, Strings{"a PONG"});
}

class ReplicaChecks : public Pipelining {
protected:
    ReplicaChecks() { configure({}); }

    void configure(const Config& config) {
        pipeline.emplace(*this, std::make_shared<ReplicaCheck>(config, log), 250ms);
    }

    /// Sends a request and has the master grant it. Returns the command that followed it, if any.
    Strings grantOnMaster(const std::string& key) {
        enqueue(key).request.grantingReply = grant;
        const Commands commands = flush();
        read(array({integer(grant)}));
        return commands.size() > 1 ? commands.back() : Strings{};
    }

    void learnOfAReplica() {
        grantOnMaster("first");
        read(replicaOnline);
        flush();
        read(integer(1));
        reports.clear();
    }

    const Strings info{"INFO", "replication"};
    const Strings waitForOne{"WAIT", "1", "250"};
    const Reply replicaOnline = text("role:master\r\nslave0:ip=::1,port=1,state=online,offset=0\r\n");
    const Reply noReplicaOnline = text("role:master\r\nslave0:ip=::1,port=1,state=wait_bgsave,offset=0\r\n");
};

TEST_F(ReplicaChecks, WithNoReplicaOnlineGrantsCountAtOnceAndTheCountIsRepeatedLater) {
    EXPECT_EQ(grantOnMaster("a"), info);
    read(noReplicaOnline);
    EXPECT_EQ(grantOnMaster("b"), Strings{});
    EXPECT_EQ(reports, (Strings{"a 1", "b 1"}));
    now += ReplicaCheck::countLifetime;
    EXPECT_EQ(grantOnMaster("c"), info);
}

TEST_F(ReplicaChecks, GrantThatRevealsAReplicaWaitsForIt) {
    grantOnMaster("a");
    read(replicaOnline);
    EXPECT_EQ(flush(), Commands{waitForOne});
    EXPECT_TRUE(pipeline->isStalled());
    EXPECT_EQ(reports, Strings{});
    read(integer(1));
    EXPECT_EQ(reports, Strings{"a 1"});
    EXPECT_FALSE(pipeline->isStalled());
}

TEST_F(ReplicaChecks, OneWaitCoversABatchAndHoldsBackOnlyItsGrants) {
    learnOfAReplica();
    enqueue("a").request.grantingReply = grant;
    enqueue("b").request.grantingReply = grant;
    EXPECT_EQ(flush().size(), 2U);
    read(array({integer(grant), integer(500)}));
    EXPECT_EQ(reports, Strings{"b 500"});
    read(integer(1));
    EXPECT_EQ(reports, (Strings{"b 500", "a 1"}));
}

TEST_F(ReplicaChecks, RequestThatGrantsNothingDoesNotWait) {
    learnOfAReplica();
    enqueue("a");
    EXPECT_EQ(flush().size(), 1U);
}

TEST_F(ReplicaChecks, ShortfallIsRecountedAndForgivenOnlyIfTheReplicaIsGone) {
    learnOfAReplica();
    for (const Reply& recount : {replicaOnline, text("role:slave\r\n"), noReplicaOnline}) {
        EXPECT_EQ(grantOnMaster("a"), waitForOne);
        read(integer(0));
        EXPECT_EQ(flush(), Commands{info});
        read(recount);
    }
    EXPECT_EQ(reports, (Strings{"a unconfirmed", "a unconfirmed", "a 1"}));
}

TEST_F(ReplicaChecks, MinimumIsDemandedHoweverManyAreOnlineAndIsNeverWaived) {
    configure({.minSyncedSlaves = 2});
    for (const Reply& answer : {integer(2), integer(1), error("ERR unknown command")}) {
        EXPECT_EQ(grantOnMaster("a"), (Strings{"WAIT", "2", "250"}));
        read(answer);
    }
    EXPECT_EQ(reports, (Strings{"a 1", "a unconfirmed", "a unconfirmable"}));
}

TEST_F(ReplicaChecks, ForbiddenCheckIsGivenUpWithAWarningButABusyServerIsAskedAgain) {
    for (const char* refusal : {"BUSY running a script", "NOPERM no"}) {
        EXPECT_EQ(grantOnMaster("a"), info);
        read(error(refusal));
    }
    EXPECT_EQ(grantOnMaster("b"), Strings{});
    EXPECT_EQ(reports, (Strings{"a unconfirmed", "a 1", "b 1"}));
    EXPECT_TRUE(warnedOf("refuses INFO"));
}

TEST_F(ReplicaChecks, CanBeTurnedOff) {
    configure({.checkLockSyncedSlaves = false});
    EXPECT_EQ(grantOnMaster("a"), Strings{});
    EXPECT_EQ(reports, Strings{"a 1"});
}

TEST_F(ReplicaChecks, LostConnectionFailsTheGrantsThatWereHeldBack) {
    grantOnMaster("a");
    read(replicaOnline);
    pipeline->fail({errc::notSent, "reset"});
    EXPECT_EQ(reports, Strings{"a failed"});
    EXPECT_EQ(pipeline->callsInFlight(), 0U);
    EXPECT_FALSE(pipeline->isStalled());
}

}  // namespace
}  // namespace kvlease::detail::test
