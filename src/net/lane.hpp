#pragma once

#include "net/connection.hpp"

#include <cstddef>
#include <memory>

namespace kvlease::detail {

/// A queue of calls, and the pipelined connection that carries them. Once opened, it reconnects without end.
class Lane final : Connection::Owner, Pinned {
public:
    class Observer {
    public:
        virtual void onLaneReady(Lane& lane) = 0;
        /// A connection that was ready is gone.
        virtual void onLaneLost(Lane& lane) = 0;
        virtual void onLaneIdle(Lane& lane) = 0;
        virtual bool onPush(const Reply& reply) = 0;

    protected:
        ~Observer() = default;
    };

    Lane(const NetContext& context, const NodeSpec& node, Observer& observer, Traffic traffic, std::size_t loopIndex);

    void open();
    /// Fails every call on it. A later `open` or `flush` starts afresh.
    void close(const Failure& failure);

    /// Returns the queue. What is still in it must be sent by `flush`, now or when some reply arrives.
    CallQueue& enqueue(Call& call);
    /// Sends the queue, unless it does better to gather. If nobody awaits it, the I/O thread does the writing.
    void flush(bool isAwaited = true);

    [[nodiscard]] bool isOpen() const noexcept { return connection_ || reconnectTimer_.due() != never; }
    [[nodiscard]] bool isReady() const noexcept { return connection_ && connection_->isReady(); }
    /// The last attempt to connect failed, and the next has not begun.
    [[nodiscard]] bool isDown() const noexcept { return connectFailure_ && !connection_; }
    [[nodiscard]] const Failure& connectFailure() const noexcept { return connectFailure_; }
    [[nodiscard]] bool isNearby() const noexcept { return isReady() && connection_->isNearby(); }
    /// Roughly; exact when it is 0.
    [[nodiscard]] std::size_t callsQueued() const noexcept { return queue_.empty() ? 0 : queuedSinceEmpty_; }
    [[nodiscard]] std::size_t callsInFlight() const noexcept { return connection_ ? connection_->callsInFlight() : 0; }
    [[nodiscard]] std::size_t backlog() const noexcept { return callsQueued() + callsInFlight(); }

private:
    void connect();
    void failQueued(const Failure& failure);

    void onReady() override;
    void onClosed(Connection& connection, const Failure& failure) override;
    void onIdle(Connection& connection) override;
    bool onPush(const Reply& reply) override;

    const NetContext context_;
    const NodeSpec& node_;
    Observer& observer_;
    const Traffic traffic_;
    const std::size_t loopIndex_;

    CallQueue queue_;
    std::size_t queuedSinceEmpty_ = 0;
    std::shared_ptr<Connection> connection_;
    Timer reconnectTimer_{[this] { connect(); }};
    int failedConnects_ = 0;
    Backoff backoff_;
    Failure connectFailure_;
    bool reportedTrouble_ = false;
};

}  // namespace kvlease::detail
