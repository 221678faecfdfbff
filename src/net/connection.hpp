#pragma once

#include "net/net_context.hpp"
#include "net/transport.hpp"
#include "protocol/handshake.hpp"
#include "protocol/pipeline.hpp"
#include "protocol/reply_reader.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace kvlease::detail {

/// One socket's life, from connect through handshake and heartbeat to close. It never reconnects.
/// The public members are called during a turn.
class Connection final : public std::enable_shared_from_this<Connection>, public MeteredConnection, Pinned {
public:
    /// Called during a turn, and never after `onClosed` or `close`.
    class Owner {
    public:
        virtual void onReady() = 0;
        /// A borrower has read its replies, or left them to the loop.
        virtual void onReturned() {}
        /// Comes before the unanswered attempts are failed.
        virtual void onClosed(Connection& connection, const Failure& failure) = 0;
        /// No call has used it for `idleConnectionTimeout`.
        virtual void onIdle(Connection& connection) = 0;
        /// Returns whether the reply was a push, which answers no request.
        virtual bool onPush(const Reply& reply) = 0;

    protected:
        ~Owner() = default;
    };

    struct Options {
        std::size_t loopIndex = 0;
        Span connectTimeout{};
        /// How long the server may owe a reply and send nothing.
        Span patience{};
        /// How long one WAIT may take, on top of that.
        Span replicaWait{};
        /// A replica passes messages on as well as its master does.
        bool onlyListens = false;
        /// The calls to send. Without a queue, the connection parks whenever it is idle, and is used through `lend`.
        CallQueue* queue = nullptr;
    };

    Connection(const NetContext& context, const NodeSpec& server, Owner& owner, Options options);

    void open();
    /// Fails the unanswered attempts with `failure`, and does not tell the owner.
    void close(const Failure& failure);

    /// Has the loop send what is in the queue.
    void flushSoon();
    /// As `flushSoon`, but where it can, this thread does the sending after its turn, which spares a thread switch.
    void flushAfterTurn();
    /// Whether `queued` calls do better to wait for the next reply, and go out together with those that follow.
    [[nodiscard]] bool shouldGather(std::size_t queued) const noexcept;
    /// Lets `caller` send the calls of `queue` and read the replies on its own thread. If that takes long, the loop
    /// takes over.
    void lend(CallQueue& queue, Caller& caller);

    [[nodiscard]] bool isReady() const noexcept { return state_ >= State::onLoop; }
    /// False while the replies that its last borrower read are still being dispatched.
    [[nodiscard]] bool canLend() const noexcept { return isParked() && !owesReply(); }
    [[nodiscard]] bool isParked() const noexcept { return state_ == State::parked; }
    /// With a server this close, system calls cost more than waiting for its next reply does.
    [[nodiscard]] bool isNearby() const noexcept { return fastestAnswer_ <= std::chrono::microseconds{250}; }
    /// The calls that a borrower is about to read the replies to. Those behind a WAIT may take long, and do not count.
    [[nodiscard]] std::size_t callsLent() const noexcept {
        return state_ == State::lent && !pipeline_.isStalled() ? callsInFlight() : 0;
    }
    [[nodiscard]] bool isBusy() const noexcept override { return callsInFlight() > 0; }
    [[nodiscard]] std::size_t callsInFlight() const noexcept { return pipeline_.callsInFlight(); }

private:
    enum class State : std::uint8_t { closed, connecting, handshaking, onLoop, parked, lent };

    // These begin a turn of their own.
    void onConnected(const Failure& failure, const Login& login);
    void onRead(const Failure& failure, std::string_view bytes);
    void onWritten(const Failure& failure);
    void writeWithoutBlocking();
    [[nodiscard]] bool delegateReading(Call& call, std::size_t repliesOwed);
    void readDirectly(Caller& caller, std::size_t repliesOwed);

    void connect(const Address& address, Login login);
    void pump();
    void startWriting();
    void writeOnLoop();
    void endWriting();
    [[nodiscard]] bool endBorrowing();
    void takeCalls(CallQueue& queue);
    void dispatchReplies(const Failure& parseFailure);
    void returnToLoop();
    void expectReply();
    void checkHealth();
    void fail(Failure failure);
    void closeTransport();
    template <class Action>
    void runOnLoop(Action action);

    [[nodiscard]] bool canFlush() const noexcept {
        return state_ == State::onLoop && !writing_ && !pipeline_.isStalled();
    }
    [[nodiscard]] TimePoint silenceLimit() const noexcept;
    [[nodiscard]] bool owesReply() const noexcept { return !handshake_.isDone() || pipeline_.repliesOwed() > 0; }

    const NetContext context_;
    const NodeSpec& node_;
    Owner& owner_;
    const Options options_;
    const std::shared_ptr<Transport> transport_;

    State state_ = State::connecting;
    Handshake handshake_;
    Pipeline pipeline_;
    std::string unsent_;
    bool inReactor_ = true;
    bool reading_ = false;
    bool writing_ = false;
    bool flushPosted_ = false;
    /// Some thread is using the socket outside any turn and outside Asio, and closes it if that is due by then.
    bool borrowed_ = false;
    /// Only the first answer after a quiet spell shows the round trip; pipelined ones follow each other closely.
    bool awaitsFirstAnswer_ = false;
    Span fastestAnswer_ = Span::max();
    Timer healthTimer_{[this] { checkHealth(); }};
    /// When bytes last arrived, or the server last began to owe some.
    TimePoint quietSince_;
    TimePoint lastUsedAt_;

    // Used outside turns, by whoever is reading or writing.
    std::string sending_;
    ReplyReader reader_{context_.config.maxReplyBytes};
    std::vector<Reply> replies_;
    bool lentForOneCall_ = false;
};

}  // namespace kvlease::detail
