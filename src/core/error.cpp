#include <kvlease/error.hpp>

namespace kvlease {

namespace {

class Category final : public std::error_category {
public:
    [[nodiscard]] const char* name() const noexcept override { return "kvlease"; }

    [[nodiscard]] std::string message(int code) const override {
        switch (static_cast<errc>(code)) {
            case errc::invalidArgument: return "invalid argument";
            case errc::invalidConfig: return "invalid configuration";
            case errc::notSent: return "the server is unreachable, so the request was not sent";
            case errc::outcomeUnknown: return "the request was sent, but its outcome is unknown";
            case errc::unavailable: return "the server refuses requests for now";
            case errc::notReplicated: return "too few replicas confirmed the write";
            case errc::tlsFailed: return "TLS failed";
            case errc::authenticationFailed: return "authentication failed";
            case errc::permissionDenied: return "the server's ACL denies permission";
            case errc::wrongType: return "the key holds a value of another type";
            case errc::outOfMemory: return "the server is out of memory";
            case errc::serverError: return "the server answered with an error";
            case errc::protocolError: return "the reply breaks the Redis protocol";
            case errc::queueFull: return "too many calls are pending";
            case errc::cancelled: return "cancelled";
            case errc::lost: return "the hold was lost";
            case errc::notOwner: return "the caller is not the owner";
            case errc::closed: return "the client is closed";
            case errc::forked: return "the client belongs to the parent process";
            case errc::wouldDeadlock: return "a blocking call on an I/O thread would deadlock";
            case errc::lockUpgrade: return "a lock cannot be upgraded";
            case errc::notConfigured: return "the object has not been set up";
            case errc::undecodable: return "the stored value cannot be decoded";
        }
        return "unknown error";
    }
};

}  // namespace

const std::error_category& errorCategory() noexcept {
    static const Category category;
    return category;
}

}  // namespace kvlease
