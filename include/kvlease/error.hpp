#pragma once

#include <string>
#include <system_error>
#include <type_traits>

namespace kvlease {

/// Why a call failed. A busy lock is not a failure: `try…` calls answer false or empty for it.
enum class errc {
    invalidArgument = 1,   ///< Refused before anything was sent.
    invalidConfig,         ///< A setting or URL is wrong.
    notSent,               ///< The server could not be reached. The call had no effect.
    outcomeUnknown,        ///< The request was sent but never answered. It may have run.
    unavailable,           ///< The server refused for now (busy, loading, read-only). The call had no effect.
    notReplicated,         ///< No replica confirmed the grant in time, so it is undone.
    tlsFailed,             ///< The TLS handshake failed, as it does for a certificate with the wrong name or issuer.
    authenticationFailed,  ///< The server rejected the user name or password, or demands one.
    permissionDenied,      ///< The server's ACL forbids the command or the key.
    wrongType,             ///< The key holds another kind of value.
    outOfMemory,           ///< The server is at `maxmemory`.
    serverError,           ///< Any other error reply.
    protocolError,         ///< The reply is not what a Redis server would send.
    queueFull,             ///< `Config::maxPendingCalls` calls are already under way.
    cancelled,             ///< The `std::stop_token` was stopped.
    lost,                  ///< The hold ended before it was released.
    notOwner,              ///< There is no hold to release.
    closed,                ///< The client has been shut down.
    forked,                ///< The client was created before a `fork()`, and this is the child.
    wouldDeadlock,         ///< A blocking call was made on one of the client's I/O threads.
    lockUpgrade,    ///< The thread asked for a lock that one of its own holds excludes, as a reader does a writer.
    notConfigured,  ///< The rate limiter has no rate.
    undecodable,    ///< The stored bytes are not a value of the codec.
};

[[nodiscard]] const std::error_category& errorCategory() noexcept;

[[nodiscard]] inline std::error_code make_error_code(errc code) noexcept {
    return {static_cast<int>(code), errorCategory()};
}

/// What blocking calls throw. `code()` compares to `errc`; `what()` names the cause and never holds a password.
class Error : public std::system_error {
public:
    Error(errc code, const std::string& cause) : std::system_error{make_error_code(code), cause} {}
};

}  // namespace kvlease

template <>
struct std::is_error_code_enum<kvlease::errc> : std::true_type {};
