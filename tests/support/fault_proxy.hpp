#pragma once

#include "support/socket.hpp"

#include <chrono>
#include <cstddef>
#include <deque>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace kvlease::test {

enum class Flow : std::uint8_t { requests, replies, both };

enum class Effect : std::uint8_t {
    none,
    cut,      ///< Resets the connection instead of passing the bytes on.
    drop,     ///< Discards bytes. TCP leaves no gaps, so this outlasts `heal`.
    hold,     ///< Keeps bytes until `heal`, and delivers them then even if their sender has closed.
    delay,    ///< Passes bytes on after `pace`.
    trickle,  ///< Passes on one byte every `pace`.
};

struct Fault {
    Flow flow = Flow::both;
    Effect effect = Effect::none;
    std::chrono::milliseconds pace{};
};

/// A TCP relay in front of one server, which misbehaves on demand. Thread-safe.
class FaultProxy {
public:
    /// A long run keeps no transcripts and no closed connections, so the counts below mean nothing. It also idles more
    /// cheaply, and may take 50 ms to cut a connection.
    enum class Run : std::uint8_t { brief, lengthy };

    explicit FaultProxy(Endpoint server, Run run = Run::brief);

    [[nodiscard]] Endpoint endpoint() const { return listener_.endpoint(); }

    /// Afflicts the next connection that carries `trigger` either way, starting with the bytes that hold it.
    void injectAt(std::string_view trigger, Fault fault);
    /// Afflicts the connections that are open now. New ones work.
    void injectIntoOpenConnections(Fault fault);
    /// Afflicts open and new connections.
    void injectEverywhere(Fault fault);
    /// Resets the open connections now.
    void cutOpenConnections();
    /// Resets them too, and takes new ones to `server`, as when a name moves.
    void redirectTo(Endpoint server);
    /// Forgets the triggers that have not been seen.
    void disarm();
    /// Ends the faults and delivers what was held.
    void heal();

    /// Whether every trigger has been seen.
    [[nodiscard]] bool hasTriggered() const;
    [[nodiscard]] std::size_t connectionsAccepted() const;
    [[nodiscard]] std::size_t connectionsThatSent(std::string_view text) const;
    /// How often clients have sent `text`, whether or not it was passed on.
    [[nodiscard]] std::size_t timesSent(std::string_view text) const;

private:
    using Clock = std::chrono::steady_clock;

    struct Chunk {
        std::string bytes;
        Clock::time_point due;
    };

    /// One direction of a connection.
    struct Stream {
        Socket source;
        bool ended = false;
        Fault fault;
        std::string transcript;
        std::deque<Chunk> queue;

        void enqueue(const std::string& bytes);
        void deliverTo(const Socket& sink);
        [[nodiscard]] bool isFinished() const { return ended && queue.empty(); }
    };

    struct Link {
        Stream requests;
        Stream replies;

        void afflict(const Fault& fault);
        void cut();
    };

    struct Trap {
        std::string trigger;
        Fault fault;
    };

    void relay(const std::stop_token& stop);
    void awaitTraffic() const;
    void acceptClient();
    void readFrom(Stream& stream, Link& link);

    Endpoint server_;
    Run run_;
    Socket listener_ = Socket::listen();
    mutable std::mutex mutex_;
    std::list<Link> links_;  // closed ones stay, for their transcripts
    std::vector<Trap> traps_;
    Fault faultOfNewLinks_;
    std::jthread thread_;
};

}  // namespace kvlease::test
