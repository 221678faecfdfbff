#include "net/probe.hpp"

#include <utility>

namespace kvlease::detail {

namespace {

/// Only carries a command: the probe is its sink, so no router ever calls it back.
class Question final : public Call {
public:
    explicit Question(const Words& command) : Call{Request{}} { request.arguments = command; }

private:
    void onReply(Reply /*reply*/) override {}
    void onFailure(const Failure& /*failure*/) override {}
    bool keepTrying(const Failure& /*failure*/) override { return false; }
};

}  // namespace

Probe::Probe(const NetContext& context, NodeSpec server, std::function<void()> onMessage)
    : context_{context}, server_{std::move(server)}, onMessage_{std::move(onMessage)} {
    server_.sink = this;
}

Probe::~Probe() { disconnect(); }

void Probe::ask(const std::vector<Words>& commands, AnswerHandler handler) {
    handler_ = std::move(handler);
    for (const Words& command : commands) {
        const auto& question = questions_.emplace_back(std::make_shared<Question>(command));
        question->progress.keepAlive = question;
        queue_.push_back(*question);
    }
    if (!connection_) {
        const Connection::Options options{
            .connectTimeout = context_.config.connectTimeout, .patience = context_.config.timeout, .queue = &queue_};
        connection_ = std::make_shared<Connection>(context_, server_, static_cast<Owner&>(*this), options);
        connection_->open();
    }
    connection_->flushSoon();
}

void Probe::disconnect() {
    if (const auto connection = std::exchange(connection_, nullptr)) connection->close({});
    queue_.clear();
    for (const auto& question : std::exchange(questions_, {})) question->progress.keepAlive = nullptr;
    replies_.clear();
}

void Probe::onClosed(Connection& /*connection*/, const Failure& failure) {
    disconnect();
    if (const AnswerHandler handler = std::exchange(handler_, nullptr)) handler(failure, {});
}

void Probe::onIdle(Connection& /*connection*/) {
    if (!onMessage_ && !isBusy()) disconnect();
}

bool Probe::onPush(const Reply& reply) {
    if (!onMessage_ || reply.elements.empty() || reply.elements.front().text != "message") return false;
    onMessage_();
    return true;
}

void Probe::onAttemptAnswered(Call& call, Reply reply, bool /*shared*/) {
    call.progress.keepAlive = nullptr;
    replies_.push_back(std::move(reply));
    if (replies_.size() < questions_.size()) return;
    questions_.clear();
    std::exchange(handler_, nullptr)({}, std::exchange(replies_, {}));
}

}  // namespace kvlease::detail
