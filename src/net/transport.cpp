#include "net/transport.hpp"

#include "net/net_context.hpp"
#include "net/parkable_socket.hpp"
#include "net/tls_context.hpp"

#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <deque>
#include <optional>
#include <utility>

namespace kvlease::detail {

namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Endpoints = std::deque<GenericProtocol::endpoint>;

constexpr std::size_t readBufferSize = std::size_t{64} * 1024;
/// An idle socket's send buffer always has room for this much. A TLS record cannot be sent in part.
constexpr std::size_t largestDirectTlsWrite = 4096;

Failure describe(error_code error) {
    if (!error) return {};
    if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
        return {errc::notSent, "the server closed the connection"};
    }
    return {error.category() == asio::error::get_ssl_category() ? errc::tlsFailed : errc::notSent, error.message()};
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
    AsioTransport(const NetContext& context, std::size_t loopIndex)
        : context_{context}, loop_{context.loops.loop(loopIndex)}, socket_{*loop_}, connectTimer_{*loop_} {}

    void post(std::function<void()> action) override { asio::post(*loop_, std::move(action)); }

    void offload(std::function<void()> work, Handler handler) override {
        // The work may outlive the client, so it shares the loop and holds the transport only weakly.
        context_.loops.lookups().post(
            [weak = weak_from_this(), loop = loop_, work = std::move(work), handler = std::move(handler)] {
                if (weak.expired()) return;
                Failure failure;
                try {
                    work();
                } catch (const std::exception& exception) {
                    failure = {errc::notSent, exception.what()};
                }
                asio::post(*loop, [weak, handler, failure] {
                    if (const auto self = weak.lock()) handler(failure);
                });
            });
    }

    void connect(const Address& address, Span timeout, Handler handler) override {
        onConnected_ = std::move(handler);
        if (address.isUnixSocket()) {
            connectToAny({asio::local::stream_protocol::endpoint{address.host}}, timeout, {});
            return;
        }
        error_code notLiteral;
        const asio::ip::address literal = asio::ip::make_address(address.host, notLiteral);
        if (address.tls) {
            SSL* const session = context_.tls->newSession(address.host, !notLiteral);
            if (session == nullptr) {
                finishConnect({errc::tlsFailed, "cannot set up a session for this host name"});
                return;
            }
            tls_.emplace(socket_, session);
        }
        if (!notLiteral) {
            connectToAny({asio::ip::tcp::endpoint{literal, address.port}}, timeout, {});
            return;
        }
        auto found = std::make_shared<Endpoints>();
        offload([found, &loop = *loop_, address,
                 resolver = context_.config.resolver] { *found = lookUp(loop, address, resolver); },
                [this, found, timeout](const Failure& failure) {
                    connectToAny(*found, timeout,
                                 {errc::notSent,
                                  "cannot resolve the host name: " + (failure ? failure.cause : "it has no address")});
                });
    }

    void read(ReadHandler handler) override {
        onStream([&](auto& stream) {
            stream.async_read_some(asio::buffer(readBuffer_),
                                   [this, handler = std::move(handler)](error_code error, std::size_t size) {
                                       handler(describe(error), {readBuffer_.data(), size});
                                   });
        });
    }

    void write(std::string_view bytes, Handler handler) override {
        onStream([&](auto& stream) {
            asio::async_write(
                stream, asio::buffer(bytes),
                [handler = std::move(handler)](error_code error, std::size_t) { handler(describe(error)); });
        });
    }

    void close() override {
        onConnected_ = nullptr;
        connectTimer_.cancel();
        socket_.discard();
    }

    bool park() override { return !socket_.park(); }
    bool unpark() override { return !socket_.unpark(); }

    std::size_t sendNow(std::string_view bytes) override {
        error_code error;
        if (!tls_) return socket_.write_some(asio::buffer(bytes), error);
        if (bytes.size() > largestDirectTlsWrite) return 0;
        asio::write(*tls_, asio::buffer(bytes), error);
        if (error) socket_.breakParked();
        return bytes.size();
    }

    std::string_view receiveBriefly() override {
        error_code error;
        std::size_t size = 0;
        onStream([&](auto& stream) { size = stream.read_some(asio::buffer(readBuffer_), error); });
        return {readBuffer_.data(), size};
    }

private:
    template <class Action>
    void onStream(const Action& action) {
        if (tls_) {
            action(*tls_);
        } else {
            action(socket_);
        }
    }

    // NOLINTBEGIN(misc-no-recursion): once for each address
    void connectToAny(Endpoints endpoints, Span timeout, const Failure& lastFailure) {
        if (!onConnected_ || endpoints.empty()) {
            finishConnect(lastFailure);
            return;
        }
        const Span share = timeout / static_cast<Span::rep>(endpoints.size());
        const GenericProtocol::endpoint endpoint = endpoints.front();
        endpoints.pop_front();
        if (const error_code error = socket_.reopen(endpoint.protocol())) {
            connectToAny(std::move(endpoints), timeout, describe(error));
            return;
        }

        connectTimer_.expires_after(share);
        connectTimer_.async_wait([self = shared_from_this(), attempt = connectAttempt_](error_code /*cancelled*/) {
            if (attempt == self->connectAttempt_) self->socket_.discard();
        });
        socket_.async_connect(endpoint,
                              [self = shared_from_this(), endpoints, left = timeout - share](error_code error) {
                                  ++self->connectAttempt_;
                                  self->connectTimer_.cancel();
                                  if (!self->socket_.is_open()) error = asio::error::timed_out;
                                  if (error) {
                                      self->connectToAny(endpoints, left, describe(error));
                                  } else {
                                      self->secure();
                                  }
                              });
    }
    // NOLINTEND(misc-no-recursion)

    void secure() {
        if (!tls_) {
            finishConnect({});
            return;
        }
        tls_->async_handshake(asio::ssl::stream_base::client, [self = shared_from_this()](error_code error) {
            Failure failure = describe(error);
            const std::string refusal = TlsContext::describeRefusal(self->tls_->native_handle());
            if (failure && !refusal.empty()) failure.cause = "the server's certificate is refused: " + refusal;
            self->finishConnect(failure);
        });
    }

    void finishConnect(const Failure& failure) {
        if (const Handler handler = std::exchange(onConnected_, nullptr)) handler(failure);
    }

    const NetContext context_;
    /// Not a copy: the loop's pending handlers own this object.
    const std::shared_ptr<asio::io_context>& loop_;
    ParkableSocket socket_;
    std::optional<asio::ssl::stream<ParkableSocket&>> tls_;
    asio::steady_timer connectTimer_;
    unsigned connectAttempt_ = 0;
    Handler onConnected_;
    std::array<char, readBufferSize> readBuffer_;  // left untouched, so that only its used pages take memory
};

}  // namespace

std::shared_ptr<Transport> Transport::create(const NetContext& context, std::size_t loopIndex) {
    return std::make_shared<AsioTransport>(context, loopIndex);
}

}  // namespace kvlease::detail
