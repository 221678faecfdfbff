#pragma once

#include "support/socket.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct redisContext;  // NOLINT(readability-identifier-naming)
struct redisReply;    // NOLINT(readability-identifier-naming)

namespace kvlease::test {

using Command = std::vector<std::string>;

/// The strings and numbers of a reply, in order, however they are nested. Nil has none.
[[nodiscard]] std::vector<std::string> flatten(const redisReply& reply);

/// A plain blocking connection that shares no code with the library, for arranging and inspecting a server.
/// An error reply throws. Not thread-safe.
class RedisConnection {
public:
    explicit RedisConnection(const Endpoint& endpoint);

    /// Returns the flattened reply.
    std::vector<std::string> run(const Command& command);
    [[nodiscard]] std::int64_t number(const Command& command);

    /// How often the server has run `command` (lower case), in scripts too.
    [[nodiscard]] std::int64_t callsOf(std::string_view command);
    /// How often it has answered with an error that starts with the word `kind`.
    [[nodiscard]] std::int64_t errorsOf(std::string_view kind);
    /// The number that follows `label` in the text that `command` returns, or 0.
    [[nodiscard]] std::int64_t statistic(const Command& command, const std::string& label);
    /// The lines of CLIENT LIST, without this connection's and those of other servers.
    [[nodiscard]] std::vector<std::string> otherClients();

private:
    std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

}  // namespace kvlease::test
