#pragma once

#include "relay/socket.hpp"

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease::bench {

/// Passes the connections to a loopback port of its own on to one server.
class Relay {
public:
    struct Link {
        Socket client;
        Socket server;
        bool isOpen = true;
    };
    using SharedLink = std::shared_ptr<Link>;
    enum class Direction { request, reply };
    /// Sees bytes before they are passed on.
    using Observer = std::function<void(const SharedLink&, Direction, std::string_view)>;

    /// Each reply is held back for `delay`.
    explicit Relay(detail::Address server, std::chrono::microseconds delay = {})
        : server_{std::move(server)}, delay_{delay} {}

    [[nodiscard]] std::string url() const { return "redis://127.0.0.1:" + std::to_string(listener_.port()); }

    /// Relays until it is stopped. The connections stay open for the next call.
    void run(const std::stop_token& stop, const Observer& observer = {});

private:
    struct HeldReply {
        std::chrono::steady_clock::time_point due;
        SharedLink link;
        std::string bytes;
    };

    void accept();
    void pass(const SharedLink& link, Direction direction, const Observer& observer);
    /// Returns how long to wait before the next call.
    std::chrono::nanoseconds sendDueReplies();

    detail::Address server_;
    std::chrono::microseconds delay_;
    Socket listener_ = Socket::listeningOnLoopback();
    std::vector<SharedLink> links_;
    std::deque<HeldReply> held_;
    std::vector<char> buffer_ = std::vector<char>(std::size_t{256} * 1024);
};

}  // namespace kvlease::bench
