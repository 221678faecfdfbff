#include "support/socket.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <system_error>

namespace kvlease::test {
namespace {

int openTcp() { return checked(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"); }

sockaddr addressOf(const Endpoint& endpoint) {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(endpoint.port)};
    ::inet_pton(AF_INET, endpoint.host.c_str(), &address.sin_addr);
    return std::bit_cast<sockaddr>(address);
}

void enable(const Socket& socket, int level, int option) {
    const int on = 1;
    ::setsockopt(socket.descriptor(), level, option, &on, sizeof on);
}

}  // namespace

int checked(int result, const char* call) {
    if (result < 0) throw std::system_error{errno, std::generic_category(), call};
    return result;
}

Socket& Socket::operator=(Socket&& other) noexcept {
    Socket previous{std::move(other)};
    std::swap(descriptor_, previous.descriptor_);
    return *this;
}

Socket::~Socket() {
    if (*this) ::close(descriptor_);
}

Socket Socket::reserve(const Endpoint& endpoint) {
    Socket socket{openTcp()};
    const sockaddr address = addressOf(endpoint);
    checked(::bind(socket.descriptor_, &address, sizeof address), "bind");
    enable(socket, SOL_SOCKET, SO_REUSEADDR);  // only now, so that reserving a reserved port fails
    return socket;
}

Socket Socket::listen() {
    Socket socket = reserve();
    checked(::listen(socket.descriptor_, SOMAXCONN), "listen");
    return socket;
}

Socket Socket::connect(const Endpoint& endpoint) {
    Socket socket{openTcp()};
    const sockaddr address = addressOf(endpoint);
    if (::connect(socket.descriptor_, &address, sizeof address) != 0) return {};
    enable(socket, IPPROTO_TCP, TCP_NODELAY);
    return socket;
}

std::pair<Socket, Socket> Socket::pair() {
    std::array<int, 2> ends{};
    checked(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    return {Socket{ends[0]}, Socket{ends[1]}};
}

Endpoint Socket::endpoint() const {
    sockaddr generic{};
    socklen_t size = sizeof generic;
    checked(::getsockname(descriptor_, &generic, &size), "getsockname");
    const auto address = std::bit_cast<sockaddr_in>(generic);
    std::array<char, INET_ADDRSTRLEN> host{};
    return {::inet_ntop(AF_INET, &address.sin_addr, host.data(), host.size()), ntohs(address.sin_port)};
}

bool Socket::isReadable(std::chrono::milliseconds wait) const {
    pollfd watched{.fd = descriptor_, .events = POLLIN};
    return ::poll(&watched, 1, static_cast<int>(wait.count())) > 0;
}

Socket Socket::accept() const {
    Socket socket{::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC)};
    enable(socket, IPPROTO_TCP, TCP_NODELAY);
    return socket;
}

std::string Socket::receive() const {
    std::array<char, 65'536> buffer{};
    const ssize_t size = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

void Socket::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        pollfd watched{.fd = descriptor_, .events = POLLOUT};
        ::poll(&watched, 1, -1);
        bytes.remove_prefix(sendSome(bytes));
    }
}

std::size_t Socket::sendSome(std::string_view bytes) const {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) return static_cast<std::size_t>(sent);
    return errno == EAGAIN ? 0 : bytes.size();
}

void Socket::finishSending() const { ::shutdown(descriptor_, SHUT_WR); }

void Socket::reset() {
    const linger abortive{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &abortive, sizeof abortive);
    *this = Socket{};
}

}  // namespace kvlease::test
