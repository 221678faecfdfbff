#include "support/certificates.hpp"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <stdexcept>

namespace kvlease::test {
namespace {

constexpr long secondsPerDay = 86'400;

void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error{"OpenSSL cannot make a test certificate"};
}

std::shared_ptr<EVP_PKEY> newKey() { return {::EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), ::EVP_PKEY_free}; }

std::shared_ptr<BIO> create(const std::string& path) { return {::BIO_new_file(path.c_str(), "w"), ::BIO_free}; }

const unsigned char* bytesOf(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.c_str()); }

}  // namespace

CertificateAuthority::CertificateAuthority() : ownKey_{newKey()}, issuedKey_{newKey()} {
    own_ = sign(ownKey_, NID_basic_constraints, "critical,CA:TRUE", caFile());
}

std::string CertificateAuthority::issue(const std::string& names) {
    std::string file = directory_.pathOf(std::to_string(serial_) + ".pem");
    std::ignore = sign(issuedKey_, NID_subject_alt_name, names, file);
    return file;
}

std::string CertificateAuthority::keyFile(const std::string& password) const {
    std::string file = directory_.pathOf(password.empty() ? "key.pem" : "encrypted-key.pem");
    require(::PEM_write_bio_PrivateKey(create(file).get(), issuedKey_.get(),
                                       password.empty() ? nullptr : ::EVP_aes_256_cbc(), bytesOf(password),
                                       static_cast<int>(password.size()), nullptr, nullptr) == 1);
    return file;
}

CertificateAuthority::Certificate CertificateAuthority::sign(const Key& key, int extension, const std::string& value,
                                                             const std::string& file) {
    Certificate certificate{::X509_new(), ::X509_free};
    X509* const made = certificate.get();
    ::X509_set_version(made, X509_VERSION_3);
    ::ASN1_INTEGER_set(::X509_get_serialNumber(made), ++serial_);
    ::X509_gmtime_adj(::X509_getm_notBefore(made), -secondsPerDay);
    ::X509_gmtime_adj(::X509_getm_notAfter(made), secondsPerDay);
    ::X509_set_pubkey(made, key.get());
    // The path makes each subject unique.
    const std::shared_ptr<X509_NAME> subject{::X509_NAME_new(), ::X509_NAME_free};
    ::X509_NAME_add_entry_by_txt(subject.get(), "description", MBSTRING_ASC, bytesOf(file), -1, -1, 0);
    ::X509_set_subject_name(made, subject.get());
    ::X509_set_issuer_name(made, ::X509_get_subject_name(own_ ? own_.get() : made));

    const std::shared_ptr<X509_EXTENSION> added{::X509V3_EXT_conf_nid(nullptr, nullptr, extension, value.c_str()),
                                                ::X509_EXTENSION_free};
    require(added && ::X509_add_ext(made, added.get(), -1) == 1);
    require(::X509_sign(made, ownKey_.get(), ::EVP_sha256()) > 0);
    require(::PEM_write_bio_X509(create(file).get(), made) == 1);
    return certificate;
}

}  // namespace kvlease::test
