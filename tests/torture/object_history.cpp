#include "torture/object_history.hpp"

#include <ranges>

namespace kvlease::torture {
namespace {

constexpr const char* redisLostIt = "Redis lost a write";
/// For a dead connection to time out, and be replaced.
constexpr Millis timeToRecover = 1000;

bool delaysCalls(const InjectedFault& fault) {
    return fault.kind != "flushScripts" && fault.kind != "closeSubscriptions" && fault.kind != "pauseSentinel";
}

bool waitsForReplica(const Call& call) {
    const bool takesPlainPermit = call.verb == Verb::add && call.amount < 0 && kindOf(call.object) == "semaphore";
    return call.verb == Verb::write || call.verb == Verb::read || call.verb == Verb::lease || takesPlainPermit;
}

}  // namespace

std::optional<Excuse> ObjectHistory::erasureOf(const Call& call, Millis time) const {
    for (const Loss& loss : losses | std::views::reverse) {
        const bool isExposed = loss.takesConfirmed || !waitsForReplica(call);
        if (isExposed && call.asked <= loss.until && call.returned >= loss.from && time >= loss.split)
            return Excuse{redisLostIt, loss.fault};
    }
    return std::nullopt;
}

std::optional<Excuse> ObjectHistory::unnoticedLossOf(const Call& call, Millis time) const {
    for (const Loss& loss : losses | std::views::reverse) {
        // A hold from before `from` counts too: its renewals can be lost.
        if (loss.takesConfirmed && call.asked <= loss.until && time >= loss.split && time <= loss.until + leaseMillis)
            return Excuse{redisLostIt, loss.fault};
    }
    return std::nullopt;
}

std::optional<Excuse> ObjectHistory::disturbanceOf(const Call& call, Millis time, const char* reason) const {
    std::optional<Excuse> ofServers;
    for (const auto& [id, fault] : history.faults | std::views::reverse) {
        if (fault.began > time || fault.healed + timeToRecover < call.asked || !delaysCalls(fault)) continue;
        if (call.worker.starts_with(fault.target + '.')) return Excuse{reason, id};
        if (fault.target == "servers" && !ofServers) ofServers = {reason, id};
    }
    return ofServers;
}

}  // namespace kvlease::torture
