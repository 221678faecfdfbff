#pragma once

#include "core/server_url.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace kvlease::bench {

/// A blocking TCP socket that gives up on a silent peer after a few seconds.
class Socket {
public:
    /// These three throw if they fail.
    [[nodiscard]] static Socket connectedTo(const detail::Address& address);
    [[nodiscard]] static Socket listeningOnLoopback();
    [[nodiscard]] Socket accept() const;

    Socket(Socket&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}
    Socket& operator=(Socket&&) = delete;
    ~Socket();

    /// Whether the peer took all of it.
    [[nodiscard]] bool send(std::string_view bytes) const noexcept;
    /// How many bytes came; 0 if none will.
    [[nodiscard]] std::size_t receive(std::span<char> buffer) const noexcept;

    [[nodiscard]] std::uint16_t port() const noexcept;
    [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

private:
    explicit Socket(int descriptor);

    int descriptor_;
};

}  // namespace kvlease::bench
