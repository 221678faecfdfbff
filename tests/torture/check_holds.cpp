// The promises about locks and leased permits.

#include "torture/object_history.hpp"

#include <fmt/format.h>

#include <utility>

namespace kvlease::torture {
namespace {

/// The part of a lease that is safe from the client's margin and from clock drift.
constexpr Millis sureLease = 0.95 * leaseMillis;
/// A waiter that nothing disturbs has its place in the queue after this long.
constexpr Millis timeToJoin = 400;

bool fitTogether(const std::vector<const Call*>& holders) {
    std::int64_t permits = 0;
    for (const Call* holder : holders) {
        if (holder->verb == Verb::write && holders.size() > 1) return false;
        if (holder->verb == Verb::lease) permits += holder->amount;
    }
    return permits <= permitCount;
}

std::optional<Excuse> whyStale(const ObjectHistory& object, const Call& holder, Millis time) {
    if (auto excuse = object.unnoticedLossOf(holder, time)) return excuse;
    if (!holder.isJava() || time < holder.asked + sureLease) return std::nullopt;
    return object.disturbanceOf(holder, time, "Java is not told that its lease has run out");
}

/// There is an excuse only if the holders that have none fit together.
std::optional<Excuse> excuseCrowd(const ObjectHistory& object, const std::vector<const Call*>& holders, Millis time) {
    std::optional<Excuse> first;
    std::vector<const Call*> sound;
    for (const Call* holder : holders) {
        const std::optional<Excuse> excuse = whyStale(object, *holder, time);
        if (!excuse) sound.push_back(holder);
        if (!first) first = excuse;
    }
    return fitTogether(sound) ? first : std::nullopt;
}

/// Every grant that had returned by then came before this one.
Millis lastSureToPrecede(const Call& grant) {
    return grant.wasHeld() && !grant.isJava() ? grant.returned : grant.asked;
}

}  // namespace

void checkHolders(const ObjectHistory& object, Verdict& verdict) {
    std::vector<const Call*> holders;
    for (const Call* grant : object.calls) {
        if (!grant->wasHeld()) continue;
        const char* const promise =
            grant->verb == Verb::lease ? "no more holders than permits" : "one holder at a time";
        ++verdict.checks[promise];
        std::erase_if(holders, [&](const Call* holder) { return holder->lastValid < grant->returned; });
        holders.push_back(grant);
        if (fitTogether(holders)) continue;

        std::string evidence = object.name + " is held by";
        for (const Call* holder : holders)
            evidence += fmt::format(" {} until {:.1f};", holder->describe(), holder->lastValid);
        verdict.anomalies.push_back({promise, std::move(evidence), excuseCrowd(object, holders, grant->returned)});
    }
}

/// This finds a hold that the server has dropped even if nobody took its place.
void checkEarlyLosses(const ObjectHistory& object, Verdict& verdict) {
    constexpr const char* promise = "no hold is lost within its lease";
    for (const Call* grant : object.calls) {
        if (grant->lostAt == forever || grant->object != object.name) continue;
        ++verdict.checks[promise];
        if (grant->lostAt >= grant->asked + sureLease) continue;
        verdict.anomalies.push_back({promise, fmt::format("{} was lost at {:.1f}", grant->describe(), grant->lostAt),
                                     object.unnoticedLossOf(*grant, grant->lostAt)});
    }
}

void checkFencingTokens(const ObjectHistory& object, Verdict& verdict) {
    constexpr const char* promise = "fencing tokens rise";
    std::multimap<std::int64_t, const Call*> issued;
    for (const Call* grant : object.calls) {
        if (grant->verb != Verb::write || grant->result != Result::ok) continue;
        ++verdict.checks[promise];
        std::optional<Anomaly> worst;
        for (auto entry = issued.lower_bound(grant->value); entry != issued.end();) {
            const Call& earlier = *entry->second;
            if (earlier.value != grant->value && earlier.returned >= lastSureToPrecede(*grant)) {
                ++entry;
                continue;
            }
            std::optional<Excuse> excuse = object.erasureOf(earlier, grant->returned);
            // The reply of the one that was erased can be the later to arrive.
            if (!excuse) excuse = object.erasureOf(*grant, earlier.returned);
            if (!worst || (worst->excuse && !excuse)) {
                worst = {promise,
                         fmt::format("{} got {} after {} got {}", grant->describe(), grant->value, earlier.describe(),
                                     earlier.value),
                         std::move(excuse)};
            }
            entry = issued.erase(entry);  // one fall is one anomaly, and tokens must rise again from there
        }
        if (worst) verdict.anomalies.push_back(std::move(*worst));
        issued.emplace(grant->value, grant);
    }
}

void checkFairOrder(const ObjectHistory& object, Verdict& verdict) {
    constexpr const char* promise = "fair order holds";
    std::vector<const Call*> served;
    for (const Call* waiter : object.calls) {
        if (!waiter->wasHeld()) continue;
        const Millis joined = waiter->asked + timeToJoin;
        if (waiter->returned > joined) ++verdict.checks[promise];
        for (auto other = served.rbegin(); other != served.rend() && (*other)->returned > joined; ++other) {
            if ((*other)->asked <= joined) continue;
            const Millis overtaken = (*other)->returned;
            Call joining = *waiter;
            joining.verb = Verb::other;  // unlike the grant, that waits for no replica
            const auto erasure = object.erasureOf(joining, overtaken);
            verdict.anomalies.push_back(
                {promise, fmt::format("{} overtook {}", (*other)->describe(), waiter->describe()),
                 erasure ? erasure
                         : object.disturbanceOf(*waiter, overtaken, "the waiter could not take or keep its place")});
            break;
        }
        served.push_back(waiter);
    }
}

}  // namespace kvlease::torture
