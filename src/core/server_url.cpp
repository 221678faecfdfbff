#include "core/server_url.hpp"

#include "core/text.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <sys/un.h>

#include <algorithm>
#include <cctype>

namespace kvlease::detail {

namespace {

constexpr std::uint16_t defaultPort = 6379;
constexpr std::size_t longestHost = 255;

[[noreturn]] void refuse(std::string_view reason) {
    throw Error{
        errc::invalidConfig,
        fmt::format("bad server URL: {} (the form is redis://[[user]:password@]host[:port][/database])", reason)};
}

std::string percentDecode(std::string_view text) {
    std::string decoded;
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (text[index] != '%') {
            decoded += text[index];
            continue;
        }
        const std::string_view digits = text.substr(index + 1, 2);
        const auto byte = parseNumber<unsigned char>(digits, 16);
        if (!byte || digits.size() != 2) refuse("a % in the user name or password must be written %25");
        decoded += static_cast<char>(*byte);
        index += 2;
    }
    return decoded;
}

bool isHostCharacter(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || contains("-._:%", {&character, 1});
}

Address parseSocketPath(std::string_view path) {
    if (path.empty() || path.size() >= sizeof(sockaddr_un::sun_path)) refuse("the socket's path is empty or too long");
    if (path.find('\0') != std::string_view::npos) refuse("the socket's path holds a null byte");
    return {.host = std::string{path}};
}

}  // namespace

bool isHost(std::string_view text) {
    return !text.empty() && text.size() <= longestHost && std::ranges::all_of(text, isHostCharacter) &&
           std::ranges::count(text, ':') != 1;
}

Address parseAddress(std::string_view text) {
    Address address{.port = defaultPort};
    if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
        address.port = parseNumber<std::uint16_t>(text.substr(colon + 1)).value_or(0);
        if (address.port == 0) refuse("the port must be a number from 1 to 65535");
        text = text.substr(0, colon);
    }
    if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
    if (text.empty()) refuse("the host is missing");
    if (!isHost(text)) refuse("the host is neither a name nor an IP address");
    address.host = text;
    return address;
}

std::string Address::toUrl() const {
    if (isUnixSocket()) return "redis+uds://" + host;
    return (tls ? "rediss://" : "redis://") + toString();
}

std::string Address::toString() const {
    if (isUnixSocket()) return host;
    return contains(host, ":") ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

ServerUrl parseServerUrl(std::string_view url) {
    auto [scheme, rest] = splitOnce(url, "://");
    if (scheme == "redis+uds" || scheme == "valkey+uds") return {.address = parseSocketPath(rest)};
    const bool tls = scheme == "rediss" || scheme == "valkeys";
    if (!tls && scheme != "redis" && scheme != "valkey")
        refuse("the scheme must be redis://, rediss:// or redis+uds://");

    ServerUrl parsed;
    if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
        const std::string_view credentials = rest.substr(0, at);
        const auto [username, password] = splitOnce(credentials, ":");
        const bool passwordOnly = username.size() == credentials.size();
        parsed.username = passwordOnly ? "" : percentDecode(username);
        parsed.password = percentDecode(passwordOnly ? credentials : password);
        rest.remove_prefix(at + 1);
    }
    if (contains(rest, "?")) refuse("options after ? are not read; set them in Config");

    const auto [hostAndPort, database] = splitOnce(rest, "/");
    parsed.address = parseAddress(hostAndPort);
    parsed.address.tls = tls;
    if (!database.empty()) {
        parsed.database = parseNumber<int>(database);
        if (parsed.database.value_or(-1) < 0) refuse("the database must be a number, 0 or more");
    }
    return parsed;
}

}  // namespace kvlease::detail
