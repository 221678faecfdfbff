#include <kvlease/detail/data_object.hpp>

#include "coordination/engine.hpp"
#include "protocol/hash_slot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <variant>

namespace kvlease::detail {

namespace {

void refuseIf(CommandTask& task, Failure failure) {
    if (!task.refusal) task.refusal = std::move(failure);
}

void appendKey(CommandTask& task, const Target& beside, const std::string& name) {
    const Config& config = beside.engine->runtime().config();
    if (name.empty()) {
        refuseIf(task, {errc::invalidArgument, "another object's name must not be empty"});
        return;
    }
    const std::string key = makeTarget(beside.engine, *beside.kind, name)->key;
    if (std::holds_alternative<ClusterServersConfig>(config.servers) && hashSlot(key) != hashSlot(beside.key)) {
        refuseIf(task, {errc::invalidArgument,
                        fmt::format("{} is in another cluster slot; give the names one hash tag, as in {{tenant}}:a "
                                    "and {{tenant}}:b",
                                    quote(key))});
    }
    task.request.keys.add(key);
    task.request.arguments.add(key);
}

}  // namespace

void append(CommandTask& task, Count count) {
    refuseIf(task, checkRange("a count", count.value, 0, std::numeric_limits<std::int64_t>::max()));
    append(task, count.value);
}

void append(CommandTask& task, TimeToLive timeToLive) {
    refuseIf(task, checkPositive("a time to live", timeToLive.value));
    append(task, inMilliseconds(timeToLive.value));
}

void append(CommandTask& task, Score score) {
    if (std::isnan(score.value)) refuseIf(task, {errc::invalidArgument, "a score must not be NaN"});
    append(task, fmt::format("{}{}", score.inclusive ? "" : "(", score.value));
}

void append(CommandTask& task, OtherKeys others) {
    if (others.names.empty()) refuseIf(task, {errc::invalidArgument, "at least one other object must be named"});
    for (const std::string& name : others.names) appendKey(task, others.beside, name);
}

bool DecodeAllPresent::operator()(const Outcome& outcome) const noexcept {
    return std::ranges::all_of(outcome.reply.elements, [](const Reply& answer) {
        return answer.type == Reply::Type::text || answer.integer != 0;
    });
}

CommandTask nothingToDo(const Target& target) {
    return {.request = Request::onKey(Resend::harmless, "TYPE", target.key).expecting(Reply::Type::text)};
}

BulkWrite::BulkWrite(SharedTarget target, CommandTask head) : target_{std::move(target)}, head_{std::move(head)} {
    head_.target = target_;
}

CommandTask& BulkWrite::forNextItem() {
    const auto isFull = [&](const CommandTask& task) {
        return !task.refusal && task.request.arguments.count() - head_.request.arguments.count() >= maxItemWords;
    };
    if (tasks_.empty() || isFull(tasks_.back())) tasks_.push_back(head_);
    return tasks_.back();
}

CommandTask BulkWrite::takeFirstTask() {
    if (tasks_.empty()) return nothingToDo(*target_);
    sent_ = 1;
    return std::move(tasks_.back().refusal ? tasks_.back() : tasks_.front());
}

std::int64_t BulkWrite::sum(const Outcome& outcome) {
    sum_ += outcome.reply.integer;
    if (sent_ < tasks_.size()) throw FollowUp{makeOperation(std::move(tasks_[sent_++]))};
    return sum_;
}

}  // namespace kvlease::detail
