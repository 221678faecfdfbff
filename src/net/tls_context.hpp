#pragma once

#include <kvlease/config.hpp>

#include <memory>
#include <string>

struct ssl_ctx_st;
struct ssl_st;

namespace kvlease::detail {

/// A client's TLS settings, loaded into OpenSSL. Thread-safe.
class TlsContext {
public:
    /// Throws `errc::invalidConfig`, naming the setting.
    explicit TlsContext(const Config& config);

    /// A session that sends `host` as its server name and expects it in the certificate. The caller owns it.
    /// Null if it cannot be set up.
    [[nodiscard]] ssl_st* newSession(const std::string& host, bool hostIsIpAddress) const;

    /// Why the session refused the server's certificate, if it did.
    [[nodiscard]] static std::string describeRefusal(const ssl_st* session);

private:
    std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
    bool checksName_;
};

}  // namespace kvlease::detail
