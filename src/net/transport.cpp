#include "net/transport.hpp"

#include "net/event_loops.hpp"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <utility>

namespace kvlease::detail {

namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;
using Executor = asio::io_context::executor_type;
using Endpoints = std::deque<Protocol::endpoint>;

constexpr std::size_t readBufferSize = std::size_t{16} * 1024;
constexpr timeval briefWait{.tv_sec = 0, .tv_usec = 8'000};

std::string describe(error_code error) {
    if (!error) return {};
    return error == asio::error::eof ? "the server closed the connection" : error.message();
}

/// Blocks, and throws.
Endpoints lookUp(asio::io_context& loop, const Address& address, const Resolver& resolver) {
    Endpoints endpoints;
    if (resolver) {
        for (const std::string& ip : resolver(address.host)) {
            endpoints.emplace_back(asio::ip::tcp::endpoint{asio::ip::make_address(ip), address.port});
        }
    } else {
        for (const auto& entry : asio::ip::tcp::resolver{loop}.resolve(address.host, std::to_string(address.port),
                                                                       asio::ip::tcp::resolver::numeric_service)) {
            endpoints.emplace_back(entry.endpoint());
        }
    }
    return endpoints;
}

class AsioTransport final : public Transport, public std::enable_shared_from_this<AsioTransport> {
public:
    AsioTransport(EventLoops& loops, std::size_t loopIndex)
        : loops_{loops}, loop_{loops.loop(loopIndex)}, socket_{*loop_}, connectTimer_{*loop_} {}

    ~AsioTransport() override { closeParked(); }

    void post(std::function<void()> action) override { asio::post(*loop_, std::move(action)); }

    void connect(const Address& address, const Resolver& resolver, Span timeout, Handler handler) override {
        onConnected_ = std::move(handler);
        error_code notLiteral;
        const asio::ip::address literal = asio::ip::make_address(address.host, notLiteral);
        if (!notLiteral) {
            connectToAny({asio::ip::tcp::endpoint{literal, address.port}}, timeout, {});
            return;
        }
        // A lookup may outlive the client, so it shares the loop and holds the transport only weakly.
        loops_.lookups().post([weak = weak_from_this(), loop = loop_, address, resolver, timeout] {
            if (weak.expired()) return;
            Endpoints endpoints;
            std::string error = "the host name has no address";
            try {
                endpoints = lookUp(*loop, address, resolver);
            } catch (const std::exception& exception) {
                error = std::string{"cannot resolve the host name: "} + exception.what();
            }
            asio::post(*loop, [weak, endpoints, timeout, error] {
                if (const auto self = weak.lock()) self->connectToAny(endpoints, timeout, error);
            });
        });
    }

    void read(ReadHandler handler) override {
        socket_.async_read_some(asio::buffer(readBuffer_),
                                [this, handler = std::move(handler)](error_code error, std::size_t size) {
                                    handler(describe(error), {readBuffer_.data(), size});
                                });
    }

    void write(std::string_view bytes, Handler handler) override {
        asio::async_write(socket_, asio::buffer(bytes),
                          [handler = std::move(handler)](error_code error, std::size_t) { handler(describe(error)); });
    }

    void close() override {
        onConnected_ = nullptr;
        connectTimer_.cancel();
        closeSocket();
        closeParked();
    }

    bool park() override {
        error_code error;
        std::ignore = socket_.native_non_blocking(false, error);
        if (!error) parkedSocket_ = socket_.release(error);
        return !error;
    }

    bool unpark() override {
        error_code error;
        std::ignore = socket_.assign(protocol_, parkedSocket_, error);
        if (!error) parkedSocket_ = -1;
        return !error;
    }

    std::size_t sendNow(std::string_view bytes) override {
        const ssize_t sent = ::send(parkedSocket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        return sent > 0 ? static_cast<std::size_t>(sent) : 0;
    }

    std::string_view receiveBriefly() override {
        const ssize_t received = ::recv(parkedSocket_, readBuffer_.data(), readBuffer_.size(), 0);
        return {readBuffer_.data(), received > 0 ? static_cast<std::size_t>(received) : 0};
    }

private:
    // NOLINTNEXTLINE(misc-no-recursion): once for each address
    void connectToAny(Endpoints endpoints, Span timeout, const std::string& lastError) {
        if (!onConnected_) return;
        if (endpoints.empty()) {
            std::exchange(onConnected_, nullptr)(lastError);
            return;
        }
        const Span share = timeout / static_cast<Span::rep>(endpoints.size());
        const Protocol::endpoint endpoint = endpoints.front();
        endpoints.pop_front();
        if (const error_code error = openSocket(endpoint.protocol())) {
            connectToAny(std::move(endpoints), timeout, describe(error));
            return;
        }

        connectTimer_.expires_after(share);
        connectTimer_.async_wait([self = shared_from_this(), attempt = connectAttempt_](error_code /*cancelled*/) {
            if (attempt == self->connectAttempt_) self->closeSocket();
        });
        socket_.async_connect(endpoint,
                              [self = shared_from_this(), endpoints, left = timeout - share](error_code error) {
                                  ++self->connectAttempt_;
                                  self->connectTimer_.cancel();
                                  if (!self->socket_.is_open()) error = asio::error::timed_out;
                                  self->connectToAny(error ? endpoints : Endpoints{}, left, describe(error));
                              });
    }

    /// By hand, because Asio cannot ask for close-on-exec.
    error_code openSocket(Protocol protocol) {
        closeSocket();
        protocol_ = protocol;
        parkedSocket_ = ::socket(protocol.family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (parkedSocket_ < 0) return {errno, boost::system::system_category()};
        ::setsockopt(parkedSocket_, SOL_SOCKET, SO_RCVTIMEO, &briefWait, sizeof briefWait);
        if (!unpark()) {
            closeParked();
            return asio::error::no_descriptors;
        }
        error_code error;
        std::ignore = socket_.set_option(asio::ip::tcp::no_delay{true}, error);
        return error;
    }

    void closeSocket() {
        error_code ignored;
        std::ignore = socket_.close(ignored);
    }

    void closeParked() noexcept {
        if (parkedSocket_ >= 0) ::close(std::exchange(parkedSocket_, -1));
    }

    EventLoops& loops_;
    /// Not a copy: the loop's pending handlers own this object.
    const std::shared_ptr<asio::io_context>& loop_;
    Protocol protocol_{AF_UNSPEC, 0};
    asio::basic_stream_socket<Protocol, Executor> socket_;
    int parkedSocket_ = -1;
    asio::steady_timer connectTimer_;
    unsigned connectAttempt_ = 0;
    Handler onConnected_;
    std::array<char, readBufferSize> readBuffer_{};
};

}  // namespace

std::shared_ptr<Transport> Transport::create(EventLoops& loops, std::size_t loopIndex) {
    return std::make_shared<AsioTransport>(loops, loopIndex);
}

}  // namespace kvlease::detail
