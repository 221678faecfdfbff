#pragma once

#include "core/pinned.hpp"
#include "protocol/call.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

namespace kvlease::detail {

[[nodiscard]] inline Failure closedFailure() { return {errc::closed, "the client was shut down"}; }

/// How the layers above reach Redis, whatever the deployment. Called during a turn.
class Router : Pinned {
public:
    class Subscriber {
    public:
        virtual void onMessage(std::string_view channel, std::string_view payload) = 0;
        /// With no `channel`, all of the node's.
        virtual void onSubscriptionsLost(NodeId node, std::optional<std::string_view> channel) = 0;

    protected:
        ~Subscriber() = default;
    };

    virtual ~Router() = default;

    /// `onFailover` is called whenever a master has been replaced.
    virtual void open(Subscriber& subscriber, std::function<void()> onFailover) = 0;
    /// Fails every call, now and from now on, with `errc::closed`.
    virtual void close() = 0;

    /// Known once any request has been answered.
    [[nodiscard]] virtual bool usesShardedChannels() const noexcept = 0;

    virtual void send(std::shared_ptr<Call> call) = 0;
    /// Ends the pause between two attempts, if the call is in one.
    virtual void hurry(Call& call) = 0;
    /// Nothing more is sent for the call or reported to it. Its `mayHaveRun` is final afterwards.
    virtual void abandon(Call& call) = 0;
};

}  // namespace kvlease::detail
