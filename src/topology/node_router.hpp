#pragma once

#include "net/node.hpp"
#include "topology/router.hpp"

namespace kvlease::detail {

/// Sends calls to their server, and decides timeouts, retries and script loading for all of them.
class NodeRouter final : public Router, CallSink, Node::Observer {
public:
    NodeRouter(const Config& config, Monitor& monitor, const Log& log, EventLoops& loops);

    void open(Subscriber& subscriber) override;
    void close() override;
    void send(std::shared_ptr<Call> call) override;
    void hurry(Call& call) override;
    void abandon(Call& call) override;

private:
    void attempt(Call& call);
    void onTimer(Call& call);
    void retryOrFail(Call& call, Failure failure, bool atOnce);
    void fail(Call& call, const Failure& failure);
    [[nodiscard]] Span pauseFor(const Call& call) const;

    void onAttemptAnswered(Call& call, Reply reply, bool shared) override;
    void onAttemptFailed(Call& call, Failure failure) override;
    void onReconnected() override;
    void onSubscriptionsLost() override { subscriber_->onSubscriptionsLost(); }
    void onMessage(std::string_view channel, std::string_view payload) override {
        subscriber_->onMessage(channel, payload);
    }

    const NetContext context_;
    Node node_;
    Subscriber* subscriber_ = nullptr;
    /// Calls that are in no connection's hands: between attempts, or about to fail because their lane is down.
    CallQueue waiting_;
    bool closed_ = false;
};

}  // namespace kvlease::detail
