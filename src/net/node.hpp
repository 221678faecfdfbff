#pragma once

#include "net/direct_pool.hpp"
#include "net/lane.hpp"

#include <deque>
#include <string_view>

namespace kvlease::detail {

/// All connections to one server, and the choice of which one carries a call.
class Node final : Lane::Observer, Pinned {
public:
    class Observer {
    public:
        virtual void onReconnected() = 0;
        virtual void onSubscriptionsLost() = 0;
        virtual void onMessage(std::string_view channel, std::string_view payload) = 0;

    protected:
        ~Observer() = default;
    };

    Node(const NetContext& context, NodeSpec spec, Observer& observer);

    void open();
    void close(const Failure& failure);

    /// The result goes to the context's sink.
    void submit(Call& call);

    /// The lane that carries `traffic` when there is no shortcut and no backlog.
    [[nodiscard]] Lane& laneFor(Traffic traffic) noexcept;
    [[nodiscard]] const Address& address() const noexcept { return spec_.address; }

private:
    [[nodiscard]] Lane& leastLoadedCommandLane();

    void onLaneReady(Lane& lane) override;
    void onLaneLost(Lane& lane) override;
    void onLaneIdle(Lane& lane) override;
    bool onPush(const Reply& reply) override;

    const NetContext context_;
    const NodeSpec spec_;
    Observer& observer_;
    /// One for each I/O thread, as far as the pool size allows. Only a backlog opens any but the first.
    std::deque<Lane> commands_;
    Lane renewals_;
    Lane subscriptions_;
    DirectPool direct_;
};

}  // namespace kvlease::detail
