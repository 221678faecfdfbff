// Any replies, in answer to any requests. The input is RESP: a text that starts with `>` spells out what the client
// does, one letter for each step, and every other value is the server's next reply. If the input starts with `+>!`,
// minSyncedSlaves is 1.

#include "protocol/pipeline.hpp"
#include "targets.hpp"

#include <spdlog/logger.h>

#include <algorithm>

namespace kvlease::detail::fuzz {

namespace {

constexpr Script oneScript{"one source", "one"};
constexpr Script otherScript{"other source", "other"};
constexpr std::int64_t granted = 1;

class CountedCall final : public Call {
public:
    using Call::Call;

    /// Sent, and neither reported nor given up.
    [[nodiscard]] bool isOpen() const noexcept { return progress.stage == Stage::sent && progress.attempt == 0; }

private:
    void onReply(Reply /*reply*/) override {}
    void onFailure(const Failure& /*failure*/) override {}
    bool keepTrying(const Failure& /*failure*/) override { return false; }
};

const Log& silentLog() {
    static const Log log = [] {
        const auto logger = std::make_shared<spdlog::logger>("silent");
        logger->set_level(spdlog::level::off);
        return Log{logger};
    }();
    return log;
}

class Conversation final : public CallSink, Pinned {  // NOLINT(cppcoreguidelines-virtual-class-destructor): final
public:
    explicit Conversation(bool needsReplica)
        : needsReplica_{needsReplica},
          pipeline_{*this,
                    std::make_shared<ReplicaCheck>(Config{.minSyncedSlaves = needsReplica ? 1U : 0U}, silentLog())} {}

    ~Conversation() {
        for (const auto& call : calls_) call->progress.keepAlive = nullptr;
    }

    void act(char step) {
        switch (step) {
            case 's': enqueue(Request::run(oneScript, Resend::harmless, "key")); break;
            case 'o': enqueue(Request::run(otherScript, Resend::harmless, "key")); break;
            case 'g': enqueue(Request::run(oneScript, Resend::harmless, "key")).request.grantingReply = granted; break;
            case 'a': enqueue(Request::run(oneScript, Resend::harmless, "key")).progress.asking = true; break;
            case 'c': enqueue(Request::command(Resend::unsafe, "GET", "key")); break;
            case 'k': enqueue(Request::checkedRead(Words{}.add("HLEN").add("key"), "PTTL", "key")); break;
            case 'p': enqueue(Request::command(Resend::harmless, "SUNSUBSCRIBE", "key")).answeredByPush = true; break;
            case 'u': pipeline_.writeUnheeded(Words{}.add("PING"), output_); break;
            case 'w': pipeline_.write(queue_, output_, now_); break;
            case 't': now_ += ReplicaCheck::countLifetime; break;
            case 'x': giveUpOldest(); break;
            default: break;
        }
    }

    /// Returns whether the connection stays open.
    bool read(const Reply& reply) {
        confirms_ = reply.type == Reply::Type::integer && reply.integer >= 1;
        const bool wasOwed = pipeline_.repliesOwed() > 0;
        const Failure failure = pipeline_.read(reply, output_, now_);
        promise(wasOwed || failure, "a reply that nobody asked for is refused");
        promise(pipeline_.callsInFlight() >= openCalls(), "no call is forgotten");
        promise(pipeline_.repliesOwed() > 0 || (pipeline_.callsInFlight() == 0 && !pipeline_.isStalled()),
                "nothing waits once every reply has come");
        return !failure;
    }

    void close() {
        pipeline_.fail({errc::notSent, "closed"});
        promise(openCalls() == 0 && pipeline_.callsInFlight() == 0, "every call that was sent is reported");
    }

private:
    Call& enqueue(Request request) {
        const auto& call = calls_.emplace_back(std::make_shared<CountedCall>(std::move(request)));
        call->progress.keepAlive = call;
        queue_.push_back(*call);
        return *call;
    }

    void giveUpOldest() {
        const auto oldest = std::ranges::find_if(calls_, &CountedCall::isOpen);
        if (oldest != calls_.end()) ++(*oldest)->progress.attempt;
    }

    [[nodiscard]] std::size_t openCalls() const {
        return static_cast<std::size_t>(std::ranges::count_if(calls_, &CountedCall::isOpen));
    }

    static void report(Call& call) {
        promise(static_cast<CountedCall&>(call).isOpen(), "a call is reported once, and not after it was given up");
        call.progress.stage = Call::Stage::idle;
    }

    void onAttemptAnswered(Call& call, Reply reply, bool shared) override {
        promise(!shared || reply.type == Reply::Type::error, "only an error answers several calls");
        const bool isGrant = call.request.isGrantedBy(reply);
        promise(!isGrant || !needsReplica_ || confirms_, "a grant counts only once a replica has it");
        report(call);
    }
    void onAttemptFailed(Call& call, Failure /*failure*/) override { report(call); }
    void onAttemptUnconfirmed(Call& call, Failure /*failure*/, bool /*mayPass*/) override {
        promise(call.request.grantingReply.has_value(), "only grants wait for replicas");
        report(call);
    }

    const bool needsReplica_;
    /// The reply being read could be a WAIT's that counts a replica.
    bool confirms_ = false;
    std::vector<std::shared_ptr<CountedCall>> calls_;
    CallQueue queue_;
    Pipeline pipeline_;
    std::string output_;
    TimePoint now_{std::chrono::hours{1}};
};

}  // namespace

void pipeline(std::string_view input) {
    Conversation conversation{input.starts_with("+>!")};
    for (const Reply& reply : repliesIn(input)) {
        if (reply.type == Reply::Type::text && reply.text.starts_with('>')) {
            for (const char step : reply.text) conversation.act(step);
        } else if (!conversation.read(reply)) {
            break;
        }
    }
    conversation.close();
}

}  // namespace kvlease::detail::fuzz
