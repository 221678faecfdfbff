#pragma once

#include "support/temporary_directory.hpp"

#include <memory>
#include <string>

struct evp_pkey_st;
struct x509_st;

namespace kvlease::test {

/// A throw-away issuer of certificates. It hands out the paths of PEM files that last as long as it does.
class CertificateAuthority {
public:
    CertificateAuthority();

    /// Its own certificate.
    [[nodiscard]] std::string caFile() const { return directory_.pathOf("ca.pem"); }
    /// A certificate for `names`, such as `DNS:redis.test,IP:127.0.0.1`. All of them are for the same key.
    [[nodiscard]] std::string issue(const std::string& names);
    /// That key, encrypted if there is a password.
    [[nodiscard]] std::string keyFile(const std::string& password = {}) const;

private:
    using Key = std::shared_ptr<evp_pkey_st>;
    using Certificate = std::shared_ptr<x509_st>;

    [[nodiscard]] Certificate sign(const Key& key, int extension, const std::string& value, const std::string& file);

    TemporaryDirectory directory_;
    Key ownKey_;
    Key issuedKey_;
    Certificate own_;
    int serial_ = 0;
};

}  // namespace kvlease::test
