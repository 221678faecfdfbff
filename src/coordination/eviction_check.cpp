#include "coordination/eviction_check.hpp"

#include "protocol/info_reply.hpp"

namespace kvlease::detail {

namespace {

class EvictionCheck final : public Call {
public:
    explicit EvictionCheck(const Log& log) : Call{evictionPolicyRequest()}, log_{log} {}

private:
    void onReply(Reply reply) override { warnAboutEvictionPolicy(log_, reply); }
    void onFailure(const Failure& /*failure*/) override {}
    bool keepTrying(const Failure& /*failure*/) override { return false; }

    const Log& log_;
};

}  // namespace

Request evictionPolicyRequest() { return Request::command(Resend::harmless, "INFO", "memory"); }

void warnAboutEvictionPolicy(const Log& log, const Reply& reply) {
    const std::string_view policy = infoField(reply.text, "maxmemory_policy");
    if (policy.empty() || policy == "noeviction" || infoField(reply.text, "maxmemory") == "0") return;
    log.warn("the server's maxmemory-policy is {}, which can evict held locks; use noeviction", policy);
}

void checkEvictionPolicy(Runtime& runtime) { runtime.router().send(std::make_shared<EvictionCheck>(runtime.log())); }

}  // namespace kvlease::detail
