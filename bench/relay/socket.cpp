#include "relay/socket.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

namespace kvlease::bench {

Socket::Socket(int descriptor) : descriptor_{descriptor} {
    if (descriptor < 0) throw std::system_error{errno, std::generic_category(), "cannot open a socket"};
    constexpr int on = 1;
    constexpr timeval timeout{.tv_sec = 3, .tv_usec = 0};
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO}) {
        setsockopt(descriptor, SOL_SOCKET, direction, &timeout, sizeof timeout);
    }
}

Socket::~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
}

Socket Socket::connectedTo(const detail::Address& address) {
    if (address.tls || address.isUnixSocket()) throw std::invalid_argument{"a bare socket speaks plain TCP only"};

    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found) != 0) {
        throw std::runtime_error{"cannot resolve " + address.host};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> candidates{found, freeaddrinfo};

    int cause = 0;
    for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
        Socket opened{socket(candidate->ai_family, candidate->ai_socktype, candidate->ai_protocol)};
        if (connect(opened.descriptor_, candidate->ai_addr, candidate->ai_addrlen) == 0) return opened;
        cause = errno;
    }
    throw std::system_error{cause, std::generic_category(), "cannot connect to " + address.toString()};
}

Socket Socket::listeningOnLoopback() {
    Socket opened{socket(AF_INET, SOCK_STREAM, 0)};
    sockaddr_in local{};
    local.sin_family = AF_INET;
    local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (bind(opened.descriptor_, reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0 ||
        listen(opened.descriptor_, SOMAXCONN) != 0) {
        throw std::system_error{errno, std::generic_category(), "cannot listen"};
    }
    return opened;
}

Socket Socket::accept() const { return Socket{::accept(descriptor_, nullptr, nullptr)}; }

bool Socket::send(std::string_view bytes) const noexcept {
    return ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

std::size_t Socket::receive(std::span<char> buffer) const noexcept {
    return static_cast<std::size_t>(std::max<ssize_t>(recv(descriptor_, buffer.data(), buffer.size(), 0), 0));
}

std::uint16_t Socket::port() const noexcept {
    sockaddr_in local{};
    socklen_t size = sizeof local;
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&local), &size);
    return ntohs(local.sin_port);
}

}  // namespace kvlease::bench
