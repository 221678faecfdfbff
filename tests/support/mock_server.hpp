#pragma once

#include "support/redis_connection.hpp"
#include "support/socket.hpp"

#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace kvlease::test {

/// Gives replies that a real server would not. Unless told otherwise it greets like Redis, and answers every script
/// with `[-2]`, which reads as "granted" and "released". PTTL finds every lock free. Thread-safe.
class MockServer {
public:
    MockServer();

    [[nodiscard]] Endpoint endpoint() const { return listener_.endpoint(); }

    /// Queues raw `bytes` as the reply to one future `verb`, such as "EVALSHA".
    void replyOnce(const std::string& verb, std::string bytes);
    /// Replaces the usual reply. Use it for the handshake, which several connections go through in no fixed order.
    void replyAlways(const std::string& verb, std::string bytes);
    [[nodiscard]] std::int64_t timesAsked(const std::string& verb);
    /// How many connections the client has closed.
    [[nodiscard]] std::size_t connectionsClosed() const { return connectionsClosed_; }

private:
    void acceptClients(const std::stop_token& stop);
    void serve(const Socket& client, const std::stop_token& stop);
    [[nodiscard]] std::string replyTo(const std::string& verb);

    Socket listener_ = Socket::listen();
    std::mutex mutex_;
    std::map<std::string, std::deque<std::string>> scripted_;
    std::map<std::string, std::string> usual_{{"PING", "+PONG\r\n"}, {"EVALSHA", "*1\r\n:-2\r\n"}, {"PTTL", ":-2\r\n"}};
    std::map<std::string, std::int64_t> timesAsked_;
    std::atomic<std::size_t> connectionsClosed_ = 0;
    std::jthread thread_;
};

}  // namespace kvlease::test
