#include <kvlease/detail/data_object.hpp>

#include "coordination/engine.hpp"
#include "coordination/key_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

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
    const std::string key = keyFor(config, name);
    refuseIf(task, checkSharedSlot(config, beside.key, key));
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

BulkWrite::BulkWrite(SharedTarget target, CommandTask head) : head_{std::move(head)} {
    head_.target = std::move(target);
}

CommandTask& BulkWrite::forNextItem() {
    const auto isFull = [&](const CommandTask& task) {
        return !task.refusal && task.request.arguments.count() - head_.request.arguments.count() >= maxItemWords;
    };
    if (tasks_.empty() || isFull(tasks_.back())) tasks_.push_back(head_);
    return tasks_.back();
}

std::vector<CommandTask> BulkWrite::takeTasks() {
    if (tasks_.empty()) tasks_.emplace_back(nothingToDo(*head_.target)).target = head_.target;
    if (tasks_.back().refusal) tasks_.erase(tasks_.begin(), tasks_.end() - 1);
    return std::move(tasks_);
}

SharedTarget pairedWith(const Target& source, const Kind& kind, const std::string& name, Failure& refusal) {
    CommandTask naming;
    appendKey(naming, source, name);
    refusal = std::move(naming.refusal);
    auto paired = std::make_shared<Target>(source);
    paired->kind = &kind;
    paired->sideKeys = {std::string{naming.request.keys.front()}};
    paired->settings = std::move(naming.request.keys);  // keeps the waiters for each other key apart
    return paired;
}

}  // namespace kvlease::detail
