#include "torture/checker.hpp"

#include "torture/object_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <tuple>

namespace kvlease::torture {
namespace {

/// Far above every wait, retry and pause of a run.
constexpr Millis longestCall = 40'000;
constexpr std::size_t fewestUsageSamples = 8;

std::optional<Excuse> ifJava(const Call& call) {
    return call.isJava() ? std::optional{Excuse{"it is Redisson that hangs"}} : std::nullopt;
}

std::map<std::string, ObjectHistory> splitByObject(const History& history) {
    std::map<std::string, ObjectHistory> objects;
    for (const Call& call : history.calls) {
        if (call.verb == Verb::other) continue;
        std::istringstream members{call.object};
        for (std::string name; std::getline(members, name, '+');)
            objects.try_emplace(name, ObjectHistory{history, name}).first->second.calls.push_back(&call);
    }
    for (auto& [name, object] : objects) {
        std::ranges::sort(object.calls, {}, &Call::returned);
        if (history.lossesByObject.contains(name)) object.losses = history.lossesByObject.at(name);
    }
    return objects;
}

void checkObject(const ObjectHistory& object, Verdict& verdict) {
    const std::string kind = kindOf(object.name);
    checkHolders(object, verdict);
    checkEarlyLosses(object, verdict);
    checkRate(object, verdict);
    if (kind == "fenced" || kind == "leader") checkFencingTokens(object, verdict);
    if (kind == "fair") checkFairOrder(object, verdict);
    if (kind == "semaphore" || kind == "latch") checkCount(object, verdict);
    if (kind == "permits") checkPermitTotal(object, verdict);
}

void checkCompletions(const History& history, Verdict& verdict) {
    constexpr const char* promise = "every call completes once";
    verdict.checks[promise] = history.calls.size();
    for (const Call& call : history.calls) {
        const auto killed = history.killedAt.find(call.worker);
        const Millis end = std::min(call.returned, killed == history.killedAt.end() ? forever : killed->second);
        if (call.completions > 1) {
            verdict.anomalies.push_back(
                {promise, fmt::format("{} completed {} times", call.describe(), call.completions)});
        } else if (end - call.asked > longestCall) {
            verdict.anomalies.push_back({promise, call.describe() + " hung", ifJava(call)});
        }
    }
}

void checkProgress(const History& history, Verdict& verdict) {
    constexpr const char* promise = "everyone progresses once faults stop";
    struct Attempts {
        const Call* last = nullptr;
        bool succeeded = false;
    };
    std::map<std::tuple<std::string, std::string, Verb>, Attempts> byActivity;
    for (const Call& call : history.calls) {
        const bool takes = call.verb == Verb::write || call.verb == Verb::read || call.verb == Verb::lease ||
                           call.verb == Verb::spend || (call.verb == Verb::add && call.amount < 0);
        if (!takes || history.killedAt.contains(call.worker)) continue;
        Attempts& attempts = byActivity[{call.worker, kindOf(call.object), call.verb}];
        attempts.last = &call;
        attempts.succeeded = attempts.succeeded || (call.result == Result::ok && call.asked >= history.calm);
    }
    verdict.checks[promise] = byActivity.size();
    for (const auto& [activity, attempts] : byActivity) {
        if (attempts.succeeded) continue;
        verdict.anomalies.push_back(
            {promise, "nothing was granted up to " + attempts.last->describe(), ifJava(*attempts.last)});
    }
}

/// The first quarter is left to pools and allocators to fill.
void checkUsage(const History& history, Verdict& verdict) {
    constexpr const char* promise = "memory, descriptors and threads stay flat";
    for (const auto& [worker, samples] : history.usageByWorker) {
        if (samples.size() < fewestUsageSamples) continue;
        ++verdict.checks[promise];
        const Usage early = medianOfQuarter(samples, 1);
        const Usage late = medianOfQuarter(samples, 3);
        if (late.kilobytes <= early.kilobytes * 105 / 100 && late.descriptors <= early.descriptors + 8 &&
            late.threads <= early.threads + 4)
            continue;
        verdict.anomalies.push_back(
            {promise,
             fmt::format("{} grew from {} to {} kB, {} to {} descriptors, {} to {} threads", worker, early.kilobytes,
                         late.kilobytes, early.descriptors, late.descriptors, early.threads, late.threads)});
    }
}

}  // namespace

std::size_t Verdict::violations() const {
    return static_cast<std::size_t>(std::ranges::count_if(anomalies, [](const Anomaly& one) { return !one.excuse; }));
}

Usage medianOfQuarter(const std::vector<Usage>& samples, std::size_t quarter) {
    const auto median = [&](std::int64_t Usage::* figure) {
        std::vector<std::int64_t> values;
        for (std::size_t at = samples.size() * quarter / 4; at < samples.size() * (quarter + 1) / 4; ++at)
            values.push_back(samples[at].*figure);
        std::ranges::sort(values);
        return values.empty() ? 0 : values[values.size() / 2];
    };
    return {median(&Usage::kilobytes), median(&Usage::descriptors), median(&Usage::threads)};
}

Verdict check(const History& history) {
    Verdict verdict;
    for (const auto& [name, object] : splitByObject(history)) checkObject(object, verdict);
    checkCompletions(history, verdict);
    if (history.calm != forever) checkProgress(history, verdict);
    checkUsage(history, verdict);
    for (const std::string& trouble : history.troubles)
        verdict.anomalies.push_back({"no worker crashes, and nothing stays renewed", trouble});
    return verdict;
}

}  // namespace kvlease::torture
