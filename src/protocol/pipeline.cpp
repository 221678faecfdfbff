#include "protocol/pipeline.hpp"

#include "protocol/resp_writer.hpp"

#include <fmt/format.h>
#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <iterator>

namespace kvlease::detail {

namespace {

constexpr std::size_t bytesPerWrite = std::size_t{64} * 1024;

const Script* scriptOf(const Call* call) noexcept { return call->request.script; }

bool canMerge(const Call& first, const Call& next) noexcept {
    return first.request.script != nullptr && first.request.script == next.request.script &&
           !first.progress.sendAlone && !next.progress.sendAlone;
}

void writeScriptCall(std::span<Call* const> calls, std::string& output) {
    std::size_t keys = 0;
    std::size_t arguments = 0;
    bool sendSource = false;
    for (const Call* call : calls) {
        keys += call->request.keys.count();
        arguments += call->request.arguments.count();
        sendSource = sendSource || call->progress.sendScriptSource;
    }
    const Script& script = *calls.front()->request.script;
    writeArrayHeader(output, 3 + keys + arguments);
    writeWord(output, sendSource ? "EVAL" : "EVALSHA");
    writeWord(output, sendSource ? script.source : script.sha1);
    writeWord(output, fmt::format_int{keys}.c_str());
    for (const Call* call : calls) output += call->request.keys.encoded();
    for (const Call* call : calls) output += call->request.arguments.encoded();
}

}  // namespace

void Pipeline::write(CallQueue& queue, std::string& output, TimePoint now) {
    taken_.clear();
    for (std::size_t bytes = 0; !queue.empty() && bytes < bytesPerWrite; queue.pop_front()) {
        Call& call = queue.front();
        bytes += call.request.keys.encoded().size() + call.request.arguments.encoded().size();
        taken_.push_back(&call);
    }
    if (!std::ranges::is_sorted(taken_, {}, scriptOf)) std::ranges::stable_sort(taken_, {}, scriptOf);

    for (std::span<Call* const> rest = taken_; !rest.empty();) {
        std::size_t count = 1;
        while (count < std::min(rest.size(), maxRequestsPerScript) && canMerge(*rest.front(), *rest[count])) ++count;
        writeFrame(rest.first(count), output, now);
        rest = rest.subspan(count);
    }
}

void Pipeline::writeFrame(std::span<Call* const> calls, std::string& output, TimePoint now) {
    const bool isScript = calls.front()->request.script != nullptr;
    if (isScript) {
        writeScriptCall(calls, output);
    } else {
        writeCommand(output, calls.front()->request.arguments);
    }
    frames_.push_back({calls.size(), isScript});
    for (Call* call : calls) {
        Call::Progress& progress = call->progress;
        progress.stage = Call::Stage::sent;
        progress.sentAt = now;
        progress.firstSentAt = std::min(progress.firstSentAt, now);
        attempts_.push_back({progress.keepAlive, progress.attempt});
    }
}

void Pipeline::writeUnheeded(const Words& command, std::string& output) {
    writeCommand(output, command);
    frames_.push_back({0, false});
}

Failure Pipeline::read(Reply reply) {
    if (frames_.empty()) return {errc::protocolError, "a reply arrived that no request asked for"};
    const Frame frame = frames_.front();
    const bool itemized = frame.isScript && reply.type != Reply::Type::error;
    if (itemized && reply.elements.size() != frame.calls) {
        return {errc::protocolError, "a script's reply does not have one result for each request"};
    }

    // Taken out first, because the sink may write to this pipeline or fail it.
    const auto end = attempts_.begin() + static_cast<std::ptrdiff_t>(frame.calls);
    const boost::container::small_vector<Attempt, 8> answered{std::move_iterator{attempts_.begin()},
                                                              std::move_iterator{end}};
    attempts_.erase(attempts_.begin(), end);
    frames_.pop_front();

    for (std::size_t index = 0; index < answered.size(); ++index) {
        if (!answered[index].isCurrent()) continue;
        Call& call = *answered[index].call;
        if (itemized) {
            sink_.onAttemptAnswered(call, std::move(reply.elements[index]), false);
        } else if (frame.calls > 1) {
            sink_.onAttemptAnswered(call, reply, true);
        } else {
            sink_.onAttemptAnswered(call, std::exchange(reply, {}), false);
        }
    }
    return {};
}

void Pipeline::fail(const Failure& failure) {
    frames_.clear();
    for (const Attempt& attempt : std::exchange(attempts_, {})) {
        if (attempt.isCurrent()) sink_.onAttemptFailed(*attempt.call, failure);
    }
}

}  // namespace kvlease::detail
