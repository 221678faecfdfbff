#pragma once

#include "net/connection.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace kvlease::detail {

/// Parked connections on which blocking callers do their own I/O, sparing them two thread switches per request.
/// It is only a shortcut: when it has nothing to lend, the call goes to a lane.
class DirectPool final : Connection::Owner, Pinned {
public:
    /// `onReturned` is called whenever `callsLent` may have fallen.
    DirectPool(const NetContext& context, const NodeSpec& node, std::size_t minimumSize, std::size_t maximumSize,
               std::function<void()> onReturned);

    /// If there is no connection to lend, it may open one for a later call.
    [[nodiscard]] bool tryLend(CallQueue& queue, Caller& caller);
    [[nodiscard]] std::size_t callsLent() const noexcept;

    [[nodiscard]] bool isEmpty() const noexcept { return connections_.empty(); }

    /// Opens connections up to the minimum.
    void fill();
    /// Nobody watches a parked socket, so they are dropped whenever a watched one fails.
    void closeParked();
    void close(const Failure& failure);

private:
    void openOne();
    void remove(const Connection& connection);

    void onReady() override {}
    void onReturned() override { onReturned_(); }
    void onClosed(Connection& connection, const Failure& failure) override;
    void onIdle(Connection& connection) override;
    bool onPush(const Reply& /*reply*/) override { return false; }

    const NetContext context_;
    const NodeSpec& node_;
    const std::size_t minimumSize_;
    const std::size_t maximumSize_;
    const std::function<void()> onReturned_;
    std::vector<std::shared_ptr<Connection>> connections_;
    /// Scheduled after a failure; nothing is opened until it fires.
    Timer refillTimer_{[this] { fill(); }};
};

}  // namespace kvlease::detail
