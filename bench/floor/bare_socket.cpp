#include "floor/bare_socket.hpp"

#include "protocol/resp_writer.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace kvlease::bench {
namespace {

int connectTo(const detail::Address& address) {
    if (address.tls || address.isUnixSocket()) throw std::invalid_argument{"the floor speaks plain TCP only"};

    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found) != 0) {
        throw std::runtime_error{"cannot resolve " + address.host};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> candidates{found, freeaddrinfo};

    constexpr int on = 1;
    constexpr timeval timeout{.tv_sec = 3};
    int cause = 0;
    for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
        const int opened = socket(candidate->ai_family, candidate->ai_socktype, candidate->ai_protocol);
        setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO}) {
            setsockopt(opened, SOL_SOCKET, direction, &timeout, sizeof timeout);
        }
        if (connect(opened, candidate->ai_addr, candidate->ai_addrlen) == 0) return opened;
        cause = errno;
        close(opened);
    }
    throw std::system_error{cause, std::generic_category(), "cannot connect to " + address.toString()};
}

}  // namespace

Exchange::Exchange(std::initializer_list<std::string_view> words, std::string expectedReply)
    : reply{std::move(expectedReply)} {
    detail::writeArrayHeader(request, words.size());
    for (const std::string_view word : words) detail::writeWord(request, word);
}

BareSocket::Descriptor::~Descriptor() { close(number); }

BareSocket::BareSocket(const detail::ServerUrl& server) : socket_{connectTo(server.address)} {
    const std::string ok = "+OK\r\n";
    if (server.password)
        perform({{"AUTH", server.username.empty() ? "default" : server.username, *server.password}, ok});
    if (server.database) perform({{"SELECT", std::to_string(*server.database)}, ok});
}

void BareSocket::perform(const Exchange& exchange) const {
    const std::string& request = exchange.request;
    if (send(socket_.number, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
        throw std::runtime_error{"the server did not take the request"};
    }

    std::array<char, 256> buffer;
    for (std::string_view awaited = exchange.reply; !awaited.empty();) {
        const ssize_t size = recv(socket_.number, buffer.data(), buffer.size(), 0);
        if (size <= 0) throw std::runtime_error{"the server did not reply"};
        const std::string_view received{buffer.data(), static_cast<std::size_t>(size)};
        if (!awaited.starts_with(received)) {
            throw std::runtime_error{"unexpected reply: " + std::string{received.substr(0, received.rfind('\r'))}};
        }
        awaited.remove_prefix(received.size());
    }
}

}  // namespace kvlease::bench
