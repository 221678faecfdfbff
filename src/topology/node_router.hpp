#pragma once

#include "net/tls_context.hpp"
#include "topology/cluster_replies.hpp"
#include "topology/discovery.hpp"
#include "topology/node_map.hpp"
#include "topology/router.hpp"

#include <memory>
#include <optional>

namespace kvlease::detail {

/// Sends calls to their server, and decides timeouts, redirects, retries and script loading for all of them.
class NodeRouter final : public Router, CallSink, Node::Observer, Discovery::Listener {
public:
    /// Throws `errc::invalidConfig` if the TLS settings cannot be loaded.
    NodeRouter(const Config& config, Monitor& monitor, const Log& log, Meter& meter, EventLoops& loops);

    void open(Subscriber& subscriber, std::function<void()> onFailover) override;
    void close() override;
    [[nodiscard]] bool usesShardedChannels() const noexcept override { return layout_ && layout_->usesShardedChannels; }
    void send(std::shared_ptr<Call> call) override;
    void hurry(Call& call) override;
    void abandon(Call& call) override;

private:
    void attempt(Call& call);
    void dispatch(Call& call);
    /// `node` is null if there is no server for the call.
    void dispatchTo(Call& call, Node* node);
    [[nodiscard]] Node* route(const Call& call);
    [[nodiscard]] Node* masterFor(const Call& call) const;
    void onTimer(Call& call);
    [[nodiscard]] Failure whyUnanswered(const Call& call) const;

    void onErrorReply(Call& call, const std::string& error, bool shared);
    void follow(Call& call, const Redirect& redirect, const std::string& error);
    void deflect(Call& call, const std::string& cause, bool atOnce);
    void retryOrFail(Call& call, Failure failure, bool atOnce);
    [[nodiscard]] Span nextPause(Call& call) const;
    void noteTrouble();

    void onAttemptAnswered(Call& call, Reply reply, bool shared) override;
    void onAttemptFailed(Call& call, Failure failure) override;
    void onAttemptUnconfirmed(Call& call, Failure failure, bool mayPass) override;

    void onReconnected() override;
    void onConnectionLost() override { noteTrouble(); }
    void onSubscriptionsLost(NodeId node, std::optional<std::string_view> channel) override {
        subscriber_->onSubscriptionsLost(node, channel);
    }
    void onMessage(std::string_view channel, std::string_view payload) override {
        subscriber_->onMessage(channel, payload);
    }

    void onLayout(const Layout& layout) override;
    void onDiscoveryFailed(const Failure& failure) override;
    [[nodiscard]] bool isInTrouble() const override;

    const std::unique_ptr<const TlsContext> tls_;
    const NetContext context_;
    /// Null for the other kinds of deployment.
    const ClusterServersConfig* const cluster_;
    NodeMap nodes_;
    std::unique_ptr<Discovery> discovery_;
    std::optional<Layout> layout_;
    /// A MOVED has changed the map since that layout.
    bool slotsMoved_ = false;
    Failure discoveryFailure_;
    TimePoint troubleUntil_ = longAgo;

    Subscriber* subscriber_ = nullptr;
    std::function<void()> onFailover_;
    /// Calls that are in no connection's hands: between attempts, without a server yet, or about to fail for lack of
    /// one.
    CallQueue waiting_;
    bool closed_ = false;
};

}  // namespace kvlease::detail
