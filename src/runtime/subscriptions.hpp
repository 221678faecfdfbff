#pragma once

#include "core/intrusive_list.hpp"
#include "core/log.hpp"
#include "topology/router.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace kvlease::detail {

/// Its callbacks must not add or remove listeners.
class ChannelListener : public ListHook<ChannelListener> {
public:
    virtual void onMessage(std::string_view payload) = 0;
    /// The subscription has begun or broken. Messages may have been missed, so read the state again.
    virtual void onSubscriptionChanged() = 0;
    /// Unless `isFinal`, it is tried again.
    virtual void onSubscribeFailed(const Failure& /*failure*/, bool /*isFinal*/) {}

protected:
    ~ChannelListener() = default;
};

/// Keeps the server's subscriptions in step with the listeners, for any number of channels on one connection
/// per server.
/// Each channel has at most one request under way, so its changes cannot overtake each other. Called during a turn.
class Subscriptions final : public Router::Subscriber, Pinned {
public:
    /// Topics use plain pub/sub even on a cluster.
    enum class Form : std::uint8_t { shardedWherePossible, plain };

    Subscriptions(Router& router, const Log& log) noexcept : router_{router}, log_{log} {}

    /// If the channel is active already, `onSubscriptionChanged` is not called.
    void add(const std::string& channel, ChannelListener& listener, Form form = Form::shardedWherePossible);
    void remove(const std::string& channel, ChannelListener& listener);

    /// Whether a message published now would reach the listeners.
    [[nodiscard]] bool isActive(const std::string& channel) const;

private:
    class Change;

    enum class State : std::uint8_t { off, on, refused };

    struct Channel {
        IntrusiveList<ChannelListener> listeners;
        State state = State::off;
        bool changing = false;
        bool isSharded = false;
        /// Where it is subscribed.
        NodeId node = NodeId::none;
    };

    using Channels = std::unordered_map<std::string, Channel>;
    using Entry = Channels::value_type;

    void reconcile(Entry& entry);
    void settle(Entry& entry, State state);

    void onMessage(std::string_view channel, std::string_view payload) override;
    void onSubscriptionsLost(NodeId node, std::optional<std::string_view> channel) override;

    Router& router_;
    const Log& log_;
    Channels channels_;
};

}  // namespace kvlease::detail
