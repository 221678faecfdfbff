#include "net/tls_context.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace kvlease::detail {

namespace {

/// `result` is what an OpenSSL function returned: 1 for success.
void require(long result, std::string_view setting, std::string_view value) {
    if (result == 1) return;
    std::array<char, 256> reason{};
    ::ERR_error_string_n(::ERR_get_error(), reason.data(), reason.size());
    ::ERR_clear_error();
    throw Error{errc::invalidConfig, fmt::format("cannot use {} \"{}\": {}", setting, value, reason.data())};
}

struct Versions {
    bool tls12 = true;
    bool tls13 = true;
};

Versions readProtocols(const std::vector<std::string>& protocols) {
    Versions versions{protocols.empty(), protocols.empty()};
    for (const std::string& name : protocols) {
        if (name != "TLSv1.2" && name != "TLSv1.3") {
            throw Error{errc::invalidConfig,
                        fmt::format("sslProtocols may list TLSv1.2 and TLSv1.3, not \"{}\"", name)};
        }
        (name == "TLSv1.2" ? versions.tls12 : versions.tls13) = true;
    }
    return versions;
}

/// Returns the versions that have a cipher. Each name is tried alone, because OpenSSL skips unknown ones in a list.
Versions setCiphers(SSL_CTX* context, const std::vector<std::string>& ciphers) {
    if (ciphers.empty()) return {};
    std::string forTls12;
    std::string forTls13;
    for (const std::string& name : ciphers) {
        const std::string translated = ::OPENSSL_cipher_name(name.c_str());
        const bool isTls13 = translated == name;  // only those have the same name in both schemes
        const std::string& own = translated == "(NONE)" ? name : translated;
        if (!isTls13) require(::SSL_CTX_set_cipher_list(context, own.c_str()), "the sslCiphers entry", name);
        std::string& list = isTls13 ? forTls13 : forTls12;
        list += (list.empty() ? "" : ":") + own;
    }
    if (!forTls12.empty()) require(::SSL_CTX_set_cipher_list(context, forTls12.c_str()), "sslCiphers", forTls12);
    if (!forTls13.empty()) require(::SSL_CTX_set_ciphersuites(context, forTls13.c_str()), "sslCiphers", forTls13);
    return {!forTls12.empty(), !forTls13.empty()};
}

void setVersions(SSL_CTX* context, const Config& config) {
    const Versions allowed = readProtocols(config.sslProtocols);
    const Versions usable = setCiphers(context, config.sslCiphers);
    const bool tls12 = allowed.tls12 && usable.tls12;
    const bool tls13 = allowed.tls13 && usable.tls13;
    if (!tls12 && !tls13) throw Error{errc::invalidConfig, "sslCiphers has no cipher for any of sslProtocols"};
    SSL_CTX_set_min_proto_version(context, tls12 ? TLS1_2_VERSION : TLS1_3_VERSION);
    SSL_CTX_set_max_proto_version(context, tls13 ? TLS1_3_VERSION : TLS1_2_VERSION);
}

void setClientCertificate(SSL_CTX* context, const Config& config) {
    if (config.sslCertificateFile.empty()) return;
    const std::string& keyFile = config.sslKeyFile.empty() ? config.sslCertificateFile : config.sslKeyFile;
    std::string password = config.sslKeyPassword;  // even an empty one keeps OpenSSL from asking on the terminal
    ::SSL_CTX_set_default_passwd_cb_userdata(context, password.data());
    require(::SSL_CTX_use_certificate_chain_file(context, config.sslCertificateFile.c_str()), "sslCertificateFile",
            config.sslCertificateFile);
    require(::SSL_CTX_use_PrivateKey_file(context, keyFile.c_str(), SSL_FILETYPE_PEM), "sslKeyFile", keyFile);
    require(::SSL_CTX_check_private_key(context), "sslKeyFile", keyFile);
    ::SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
}

}  // namespace

TlsContext::TlsContext(const Config& config)
    : context_{::SSL_CTX_new(::TLS_client_method()), ::SSL_CTX_free},
      checksName_{config.sslVerificationMode == SslVerificationMode::strict} {
    SSL_CTX* const context = context_.get();
    if (context == nullptr) throw std::bad_alloc{};
    ::ERR_clear_error();
    setVersions(context, config);
    setClientCertificate(context, config);
    if (config.sslVerificationMode == SslVerificationMode::none) return;

    ::SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    require(config.sslCaFile.empty() ? ::SSL_CTX_set_default_verify_paths(context)
                                     : ::SSL_CTX_load_verify_locations(context, config.sslCaFile.c_str(), nullptr),
            "sslCaFile", config.sslCaFile);
}

ssl_st* TlsContext::newSession(const std::string& host, bool hostIsIpAddress) const {
    std::unique_ptr<SSL, void (*)(SSL*)> session{::SSL_new(context_.get()), ::SSL_free};
    if (!session) return nullptr;
    if (!hostIsIpAddress && SSL_set_tlsext_host_name(session.get(), host.c_str()) != 1) return nullptr;
    if (checksName_) {
        X509_VERIFY_PARAM* const expected = ::SSL_get0_param(session.get());
        const int result = hostIsIpAddress ? ::X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str())
                                           : ::X509_VERIFY_PARAM_set1_host(expected, host.c_str(), host.size());
        if (result != 1) return nullptr;
    }
    return session.release();
}

std::string TlsContext::describeRefusal(const ssl_st* session) {
    const long result = ::SSL_get_verify_result(session);
    const bool refused = result != X509_V_OK && ::SSL_get_verify_mode(session) != SSL_VERIFY_NONE;
    return refused ? ::X509_verify_cert_error_string(result) : "";
}

}  // namespace kvlease::detail
