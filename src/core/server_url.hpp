#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kvlease::detail {

struct Address {
    std::string host;
    std::uint16_t port = 0;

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

}  // namespace kvlease::detail
