#pragma once

#include "net/connection.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace kvlease::detail {

/// Puts questions about the deployment to one server, on a connection of its own. It connects when asked, and neither
/// retries nor reconnects. Used during a turn; it may be destroyed from its answer handler.
class Probe final : Connection::Owner, CallSink, Pinned {
public:
    /// Without a failure there is one reply for each command, error replies included.
    using AnswerHandler = std::function<void(const Failure& failure, const std::vector<Reply>& replies)>;

    /// With `onMessage`, the connection is for subscriptions and stays open while idle.
    Probe(const NetContext& context, NodeSpec server, std::function<void()> onMessage = {});
    ~Probe();

    /// Only while it is not busy.
    void ask(const std::vector<Words>& commands, AnswerHandler handler);

    [[nodiscard]] bool isBusy() const noexcept { return static_cast<bool>(handler_); }
    [[nodiscard]] bool isConnected() const noexcept { return connection_ != nullptr; }

private:
    void disconnect();

    void onReady() override {}
    void onClosed(Connection& connection, const Failure& failure) override;
    void onIdle(Connection& connection) override;
    bool onPush(const Reply& reply) override;

    void onAttemptAnswered(Call& call, Reply reply, bool shared) override;
    void onAttemptFailed(Call& /*call*/, Failure /*failure*/) override {}
    void onAttemptUnconfirmed(Call& /*call*/, Failure /*failure*/, bool /*mayPass*/) override {}

    const NetContext context_;
    NodeSpec server_;
    const std::function<void()> onMessage_;
    std::shared_ptr<Connection> connection_;
    CallQueue queue_;
    std::vector<std::shared_ptr<Call>> questions_;
    std::vector<Reply> replies_;
    AnswerHandler handler_;
};

}  // namespace kvlease::detail
