#include "protocol/replica_check.hpp"

#include "protocol/info_reply.hpp"
#include "protocol/server_error.hpp"

#include <utility>

namespace kvlease::detail {

namespace {

Failure shortfall(std::int64_t confirmed, std::int64_t required) {
    return {errc::notReplicated, fmt::format("{} of {} replicas confirmed the write in time", confirmed, required)};
}

}  // namespace

ReplicaCheck::ReplicaCheck(const Config& config, Log log)
    : log_{std::move(log)},
      enabled_{config.checkLockSyncedSlaves},
      minimum_{static_cast<std::int64_t>(config.minSyncedSlaves)} {}

ReplicaCheck::Step ReplicaCheck::firstStep(TimePoint now) const noexcept {
    if (expectsToWait()) return Step::wait;
    return enabled_ && now >= countValidUntil_ ? Step::count : Step::none;
}

Words ReplicaCheck::command(Step step, Span waitLimit) const {
    Words words;
    if (step == Step::wait) return words.add("WAIT").add(required()).add(inMilliseconds(waitLimit));
    return words.add("INFO").add("replication");
}

ReplicaCheck::Verdict ReplicaCheck::judge(Step step, const Reply& reply, TimePoint now) {
    if (reply.type == Reply::Type::error) return judgeError(step, reply);
    if (step == Step::wait) {
        if (reply.integer >= required()) return {};
        if (minimum_ == 0) return {.next = Step::recount};  // the replica may simply be gone
        return {.failure = shortfall(reply.integer, minimum_)};
    }

    if (infoField(reply.text, "role") == "slave")
        return {.failure = {errc::unavailable, "the master has been demoted"}};
    replicaOnline_ = contains(reply.text, ",state=online");
    countValidUntil_ = now + countLifetime;
    if (!replicaOnline_) return {};
    if (step == Step::count) return {.next = Step::wait};
    return {.failure = shortfall(0, 1)};
}

ReplicaCheck::Verdict ReplicaCheck::judgeError(Step step, const Reply& reply) {
    Failure failure = classifyServerError(reply.text);
    if (failure.code == errc::unavailable) return {.failure = std::move(failure)};
    if (minimum_ > 0) {
        return {
            .failure = {errc::notReplicated, "minSyncedSlaves is set, but the server refuses WAIT: " + failure.cause},
            .mayPass = false};
    }
    log_.warnOnce("the server refuses {}, so grants do not wait for a replica: {}",
                  step == Step::wait ? "WAIT" : "INFO", failure.cause);
    enabled_ = false;
    return {};
}

}  // namespace kvlease::detail
