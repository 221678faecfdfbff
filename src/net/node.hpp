#pragma once

#include "net/direct_pool.hpp"
#include "net/lane.hpp"

#include <deque>
#include <optional>
#include <string_view>

namespace kvlease::detail {

/// All connections to one server, and the choice of which one carries a call.
class Node final : Lane::Observer, Pinned {
public:
    class Observer {
    public:
        virtual void onReconnected() = 0;
        virtual void onConnectionLost() = 0;
        /// With no `channel`, all of the node's.
        virtual void onSubscriptionsLost(NodeId node, std::optional<std::string_view> channel) = 0;
        virtual void onMessage(std::string_view channel, std::string_view payload) = 0;

    protected:
        ~Observer() = default;
    };

    Node(const NetContext& context, NodeId id, NodeSpec spec, Observer& observer);

    void open();
    void close(const Failure& failure);
    /// Replaces every connection, in case the host name has moved to a new master. At most once a second.
    void reconnectSoon();

    /// The result goes to the spec's sink.
    void submit(Call& call);

    /// The lane that carries `call` when there is no shortcut and no backlog.
    [[nodiscard]] Lane& laneFor(const Call& call) noexcept;
    /// Whether the answer to `call` is likely to wait for a replica.
    [[nodiscard]] bool waitsForReplicas(const Call& call) const noexcept;
    /// False while it is connecting or cannot connect, but not after it has closed for being idle.
    [[nodiscard]] bool isReachable() const noexcept {
        return commands_.front().isReady() || !commands_.front().isOpen();
    }
    [[nodiscard]] NodeId id() const noexcept { return id_; }
    [[nodiscard]] const Address& address() const noexcept { return spec_.address; }

private:
    [[nodiscard]] Lane& chooseLane(const Call& call);
    [[nodiscard]] Lane& leastLoadedCommandLane();
    [[nodiscard]] Lane& freeBlockingLane();

    void onLaneReady(Lane& lane) override;
    void onLaneLost(Lane& lane) override;
    void onLaneIdle(Lane& lane) override;
    bool onPush(const Reply& reply) override;

    const NetContext context_;
    const NodeId id_;
    const NodeSpec spec_;
    Observer& observer_;
    /// One for each I/O thread, as far as the pool size allows. Only a backlog opens any but the first.
    std::deque<Lane> commands_;
    /// Grants that wait for a replica, which would stall the other commands.
    Lane grants_;
    Lane renewals_;
    Lane subscriptions_;
    /// Each carries one blocking command at a time.
    std::deque<Lane> blocking_;
    DirectPool direct_;
    Timer reconnectTimer_;
    TimePoint reconnectedAt_ = longAgo;
};

}  // namespace kvlease::detail
