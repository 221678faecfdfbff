#pragma once

#include "core/backoff.hpp"
#include "core/clock.hpp"
#include "core/intrusive_list.hpp"
#include "core/monitor.hpp"
#include "core/pinned.hpp"
#include "core/timer_wheel.hpp"

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/reply.hpp>
#include <kvlease/detail/request.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace kvlease::detail {

/// Each kind has connections of its own, so that none queues behind another.
enum class Traffic : std::uint8_t { command, renewal, subscription, blocking };

/// Names one server in one role, for as long as the client uses it.
enum class NodeId : std::uint32_t { none };

/// One request on its way, through any number of attempts. It ends with one `onReply` or `onFailure`, unless it is
/// abandoned. Those run during a turn, and never from inside the router's `send`, `hurry` or `abandon`.
class Call : public ListHook<Call>, Pinned {
public:
    /// `paused` is between two attempts, and `deflected` between a redirect and its resend within one.
    enum class Stage : std::uint8_t { idle, queued, sent, deflected, paused };

    /// Kept by the router and the connections.
    struct Progress {
        Stage stage = Stage::idle;
        /// An attempt was sent and its result never seen.
        bool mayHaveRun = false;
        /// The master granted the last attempt, but the replicas did not confirm that.
        bool unconfirmed = false;
        bool sendScriptSource = false;
        /// Must not share a script call with other requests.
        bool sendAlone = false;
        /// Follows an ASK redirect to `node`.
        bool asking = false;
        bool usesShardedChannels = false;
        /// A read that a replica has failed.
        bool avoidsReplicas = false;
        /// Only requests of one slot share a script call.
        std::uint16_t slot = 0;
        /// Where the last attempt went.
        NodeId node = NodeId::none;
        int deflections = 0;
        Backoff backoff;
        TimePoint attemptDeadline;
        /// Changes whenever an attempt is given up, so that its late reply is ignored.
        std::uint32_t attempt = 0;
        int failures = 0;
        TimePoint firstSentAt = never;
        TimePoint sentAt = never;
        Timer timer;
        std::shared_ptr<Call> keepAlive;
    };

    explicit Call(Request initial, Traffic kind = Traffic::command) : request{std::move(initial)}, traffic{kind} {}
    virtual ~Call() = default;

    /// Never an error reply, and of the type that the request expects.
    virtual void onReply(Reply reply) = 0;
    virtual void onFailure(const Failure& failure) = 0;
    /// Asked after each attempt that failed for a reason that may pass.
    [[nodiscard]] virtual bool keepTrying(const Failure& failure) = 0;

    /// Whether some blocked thread needs the reply sooner than the one that sends the request does.
    [[nodiscard]] virtual bool delegatesReading() const noexcept { return false; }
    /// Offers that thread the errand of reading it, so that it wakes up while the server is still working.
    [[nodiscard]] virtual bool delegateReading(const Caller::Errand& /*errand*/) { return false; }

    Request request;
    Traffic traffic;
    /// Replaces the client's `timeout`.
    std::optional<Span> timeout;
    /// Sends it to that server, whichever owns its key.
    NodeId onlyNode = NodeId::none;
    /// The server's own answer is a push, which it may also send unasked. A PING's answer stands in for it.
    bool answeredByPush = false;
    /// If not, its sender is spared the system call, and the I/O thread writes it.
    bool isAwaited = true;
    Progress progress;
};

using CallQueue = IntrusiveList<Call>;

/// Where connections report on attempts.
class CallSink {
public:
    /// `shared`: the reply is an error that answered several merged requests at once.
    virtual void onAttemptAnswered(Call& call, Reply reply, bool shared) = 0;
    virtual void onAttemptFailed(Call& call, Failure failure) = 0;
    /// The master granted it, but the replicas did not confirm that. `mayPass`: another attempt could succeed.
    virtual void onAttemptUnconfirmed(Call& call, Failure failure, bool mayPass) = 0;

protected:
    ~CallSink() = default;
};

}  // namespace kvlease::detail
