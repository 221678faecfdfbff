#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include <sys/socket.h>
#include <unistd.h>

#include <tuple>
#include <utility>

namespace kvlease::detail {

using GenericProtocol = boost::asio::generic::stream_protocol;

/// An Asio socket that can leave the reactor and come back. Its synchronous calls work on the bare descriptor:
/// a write never blocks, and a read, which is for when it is parked, only briefly.
class ParkableSocket
    : public boost::asio::basic_stream_socket<GenericProtocol, boost::asio::io_context::executor_type> {
public:
    using ErrorCode = boost::system::error_code;

    explicit ParkableSocket(boost::asio::io_context& loop) : basic_stream_socket{loop} {}
    ParkableSocket(const ParkableSocket&) = delete;
    ParkableSocket& operator=(const ParkableSocket&) = delete;
    ~ParkableSocket() { discard(); }

    /// By hand, because Asio cannot ask for close-on-exec.
    ErrorCode reopen(GenericProtocol protocol) {
        constexpr timeval briefWait{.tv_sec = 0, .tv_usec = 8'000};
        discard();
        protocol_ = protocol;
        descriptor_ = parked_ = ::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (parked_ < 0 || ::setsockopt(parked_, SOL_SOCKET, SO_RCVTIMEO, &briefWait, sizeof briefWait) != 0) {
            return lastError();
        }
        ErrorCode error = unpark();
        if (!error && protocol.family() != AF_UNIX)
            std::ignore = set_option(boost::asio::ip::tcp::no_delay{true}, error);
        return error;
    }

    void discard() noexcept {
        ErrorCode ignored;
        std::ignore = close(ignored);
        if (parked_ >= 0) ::close(std::exchange(parked_, -1));
    }

    ErrorCode park() {
        ErrorCode error;
        std::ignore = native_non_blocking(false, error);
        if (!error) parked_ = release(error);
        return error;
    }

    ErrorCode unpark() {
        ErrorCode error;
        std::ignore = assign(protocol_, parked_, error);
        if (!error) parked_ = -1;
        return error;
    }

    /// Makes the next read or write fail.
    void breakParked() const noexcept { ::shutdown(parked_, SHUT_RDWR); }

    // NOLINTBEGIN(readability-identifier-naming): Asio's stream concept
    template <class Buffers>
    std::size_t write_some(const Buffers& buffers, ErrorCode& error) const {
        const boost::asio::const_buffer buffer = *boost::asio::buffer_sequence_begin(buffers);
        return transferred(::send(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT | MSG_NOSIGNAL), error);
    }

    template <class Buffers>
    std::size_t read_some(const Buffers& buffers, ErrorCode& error) const {
        const boost::asio::mutable_buffer buffer = *boost::asio::buffer_sequence_begin(buffers);
        return transferred(::recv(descriptor_, buffer.data(), buffer.size(), 0), error);
    }
    // NOLINTEND(readability-identifier-naming)

private:
    static ErrorCode lastError() noexcept { return {errno, boost::system::system_category()}; }

    static std::size_t transferred(ssize_t result, ErrorCode& error) noexcept {
        error.clear();
        if (result > 0) return static_cast<std::size_t>(result);
        error = result == 0 ? boost::asio::error::eof : lastError();
        return 0;
    }

    GenericProtocol protocol_{AF_UNSPEC, 0};
    /// The same all along, so other threads can read it while the loop works on the Asio socket.
    int descriptor_ = -1;
    /// Owned here, while Asio does not own it.
    int parked_ = -1;
};

}  // namespace kvlease::detail
