#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease::test {

/// An IPv4 loopback address and a port. Port 0 asks for any free one.
struct Endpoint {
    std::string host = "127.0.0.1";
    std::uint16_t port = 0;

    [[nodiscard]] std::string text() const { return host + ":" + std::to_string(port); }
    [[nodiscard]] std::string url() const { return "redis://" + text(); }
};

/// Owns a close-on-exec stream socket, and never raises SIGPIPE. Set-up failures throw.
class Socket {
public:
    Socket() = default;
    Socket(const Socket&) = delete;
    Socket(Socket&& other) noexcept : descriptor_{other.release()} {}
    Socket& operator=(const Socket&) = delete;
    Socket& operator=(Socket&& other) noexcept;
    ~Socket();

    /// Refuses connections, and keeps the kernel from giving the port to a test that runs in parallel.
    /// A server that sets SO_REUSEADDR can still listen there, as often as it restarts.
    [[nodiscard]] static Socket reserve(const Endpoint& endpoint = {});
    [[nodiscard]] static Socket listen();
    /// Empty if the connection is refused.
    [[nodiscard]] static Socket connect(const Endpoint& endpoint);
    [[nodiscard]] static std::pair<Socket, Socket> pair();

    explicit operator bool() const noexcept { return descriptor_ >= 0; }
    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
    [[nodiscard]] int release() noexcept { return std::exchange(descriptor_, -1); }
    [[nodiscard]] Endpoint endpoint() const;

    [[nodiscard]] bool isReadable(std::chrono::milliseconds wait = {}) const;
    [[nodiscard]] Socket accept() const;
    /// Blocks for the next bytes. Empty once the peer has closed.
    [[nodiscard]] std::string receive() const;
    /// Blocks until all is sent, or the peer has closed.
    void send(std::string_view bytes) const;
    /// Sends what fits without blocking, and returns how much that was. A closed peer swallows everything.
    [[nodiscard]] std::size_t sendSome(std::string_view bytes) const;
    void finishSending() const;
    /// Closes so that the peer sees a reset.
    void reset();

private:
    explicit Socket(int descriptor) noexcept : descriptor_{descriptor} {}

    int descriptor_ = -1;
};

/// Returns `result`, or throws what `errno` says if it is negative.
int checked(int result, const char* call);

}  // namespace kvlease::test
