#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct Address {
    /// Or the path of a Unix socket, whose port is 0.
    std::string host;
    std::uint16_t port = 0;
    bool tls = false;

    [[nodiscard]] bool isUnixSocket() const noexcept { return port == 0; }
    [[nodiscard]] std::string toUrl() const;

    /// `host:port`, with an IPv6 host in brackets.
    [[nodiscard]] std::string toString() const;

    auto operator<=>(const Address&) const = default;
};

struct ServerUrl {
    Address address;
    std::string username;
    std::optional<std::string> password;
    std::optional<int> database;
};

/// Throws `errc::invalidConfig`. The message never repeats the URL, which may hold a password.
[[nodiscard]] ServerUrl parseServerUrl(std::string_view url);

/// Whether `text` has the form of a host name or an IP address, without brackets.
[[nodiscard]] bool isHost(std::string_view text);

/// Reads `host[:port]`, and throws as `parseServerUrl` does.
[[nodiscard]] Address parseAddress(std::string_view text);

}  // namespace kvlease::detail
