// The promises about semaphores, latches and rates.

#include "torture/object_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace kvlease::torture {
namespace {

/// For the servers' wall clock against the monotonic one, and for rounding.
constexpr Millis clockSlack = 5;
constexpr int mostSends = 1 + retryAttempts;
constexpr Millis longestWindow = 5000;

struct Range {
    [[nodiscard]] bool meets(const Range& other) const { return least <= other.most && other.least <= most; }
    void add(std::int64_t amount, int fewestTimes, int mostTimes) {
        least += std::min(amount * fewestTimes, amount * mostTimes);
        most += std::max(amount * fewestTimes, amount * mostTimes);
    }

    std::int64_t least = 0;
    std::int64_t most = 0;
};

/// At some moment between `from` and `until`, the sum of all changes was within `sum`.
struct Sighting {
    Millis from;
    Millis until;
    Range sum;
};

std::optional<Sighting> sightingBy(const Call& call) {
    constexpr std::int64_t any = 1'000'000;
    if (call.result != Result::ok) return std::nullopt;
    if (kindOf(call.object) == "latch") {
        // Counting an open latch down does nothing, so the sum may be below its count.
        if (call.verb == Verb::add) return std::nullopt;
        return Sighting{call.asked, call.returned, {-any, call.value}};
    }
    if (call.verb == Verb::count) return Sighting{call.asked, call.returned, {call.value, call.value}};
    if (call.amount < 0) return Sighting{call.returned, call.returned, {0, any}};
    return std::nullopt;
}

bool surelyCounts(const Call& change, const Sighting& sighting) {
    return change.result == Result::ok && change.returned <= sighting.from;
}

bool mayCount(const Call& change, const Sighting& sighting) {
    if (change.result != Result::no && change.result != Result::failed) return true;
    // A permit that arrives after its caller has left is put back in the background.
    return change.returned + (change.amount < 0 ? leaseMillis : 0) > sighting.from;
}

std::optional<Excuse> resendOf(const ObjectHistory& object, const Call& change) {
    if (!change.isJava() || change.returned - change.asked < retryMillis) return std::nullopt;
    return object.disturbanceOf(change, change.returned, "Java resends and undoes requests blindly");
}

/// Java releases a permit after each attempt that no replica confirms, even if that attempt took none.
int fewestTimesInJava(const Call& change) {
    return change.amount < 0 && kindOf(change.object) == "semaphore" ? -mostSends : 0;
}

void judge(const ObjectHistory& object, const Call& witness, const Sighting& sighting, Verdict& verdict) {
    const char* const promise =
        kindOf(object.name) == "latch" ? "a latch counts each call once" : "permits are conserved";
    ++verdict.checks[promise];
    Range strict;
    Range lenient;
    std::optional<Excuse> excuse;
    for (const Call* change : object.calls) {
        if (change->verb != Verb::add || change->asked > sighting.until) continue;
        const auto fewest = static_cast<int>(surelyCounts(*change, sighting));
        const auto most = static_cast<int>(mayCount(*change, sighting));
        strict.add(change->amount, fewest, most);

        const auto erasure = fewest == 1 ? object.erasureOf(*change, sighting.until) : std::nullopt;
        const auto resend = resendOf(object, *change);
        if (resend) {
            lenient.add(change->amount, fewestTimesInJava(*change), mostSends);
        } else {
            lenient.add(change->amount, erasure ? 0 : fewest, most);
        }
        if (erasure || (resend && !excuse)) excuse = erasure ? erasure : resend;
    }
    if (strict.meets(sighting.sum)) return;
    verdict.anomalies.push_back({promise,
                                 fmt::format("{} saw {}, but the calls add up to between {} and {}", witness.describe(),
                                             witness.value, strict.least, strict.most),
                                 lenient.meets(sighting.sum) ? excuse : std::nullopt});
}

double allowance(const std::string& object, Millis span) {
    const double seconds = (span + clockSlack) / 1000;
    return object == "bucket" ? bucketBurst + ratePerSecond * seconds : ratePerSecond * (std::floor(seconds) + 1);
}

/// Looks at every window that ends with `last`. `grants` are in the order in which they were asked for.
std::optional<Anomaly> findExcess(const ObjectHistory& object, std::span<const Call* const> grants, const Call& last) {
    std::optional<Anomaly> excused;
    std::optional<Excuse> excuse;
    double spent = 0;
    double kept = 0;
    Millis backdating = 0;
    for (auto next = grants.rbegin(); next != grants.rend() && last.returned - (*next)->asked < longestWindow; ++next) {
        const Call& first = **next;
        const auto erasure = object.erasureOf(first, last.returned);
        spent += static_cast<double>(first.amount);
        if (erasure) {
            excuse = erasure;
        } else {
            kept += static_cast<double>(first.amount);
        }
        if (first.isJava()) backdating += first.returned - first.asked;
        const Millis span = last.returned - first.asked;
        if (spent <= allowance(object.name, span)) continue;
        Anomaly anomaly{"no window exceeds its rate",
                        fmt::format("{} were granted from {} to {}", spent, first.describe(), last.describe())};
        if (kept <= allowance(object.name, span)) {
            anomaly.excuse = excuse;
        } else if (span >= 1000 && kept <= allowance(object.name, span + backdating)) {
            // Such a grant comes back early, but never before one interval has passed since it was asked for.
            anomaly.excuse = {"Java dates a grant from before it is sent"};
        } else {
            return anomaly;
        }
        if (!excused) excused = anomaly;
    }
    return excused;
}

}  // namespace

void checkCount(const ObjectHistory& object, Verdict& verdict) {
    for (const Call* call : object.calls) {
        if (const auto sighting = sightingBy(*call)) judge(object, *call, *sighting, verdict);
    }
}

void checkPermitTotal(const ObjectHistory& object, Verdict& verdict) {
    constexpr const char* promise = "permits are conserved";
    for (const Call* call : object.calls) {
        if (call->verb != Verb::count || call->result != Result::ok) continue;
        ++verdict.checks[promise];
        if (call->value == permitCount) continue;
        const auto creation =
            std::ranges::find_if(object.calls.rbegin(), object.calls.rend(), [&](const Call* earlier) {
                return earlier->verb == Verb::add && earlier->result == Result::ok && earlier->returned < call->asked;
            });
        const bool isGone = call->value == 0 && creation != object.calls.rend();
        verdict.anomalies.push_back({promise, fmt::format("{} saw {} in all", call->describe(), call->value),
                                     isGone ? object.erasureOf(**creation, call->returned) : std::nullopt});
    }
}

void checkRate(const ObjectHistory& object, Verdict& verdict) {
    std::vector<const Call*> grants;
    for (const Call* call : object.calls) {
        if (call->verb != Verb::spend || call->result != Result::ok) continue;
        ++verdict.checks["no window exceeds its rate"];
        grants.insert(std::ranges::upper_bound(grants, call->asked, {}, &Call::asked), call);
        if (auto anomaly = findExcess(object, grants, *call)) verdict.anomalies.push_back(std::move(*anomaly));
    }
}

}  // namespace kvlease::torture
