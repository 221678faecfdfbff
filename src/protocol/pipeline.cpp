#include "protocol/pipeline.hpp"

#include "protocol/resp_writer.hpp"

#include <fmt/format.h>
#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <iterator>

namespace kvlease::detail {

namespace {

constexpr std::size_t bytesPerWrite = std::size_t{64} * 1024;

using Step = ReplicaCheck::Step;

/// Requests that agree in this can share a script call.
std::pair<std::uintptr_t, std::uint16_t> groupOf(const Call* call) noexcept {
    return {reinterpret_cast<std::uintptr_t>(call->request.script), call->progress.slot};
}

bool canMerge(const Call& first, const Call& next) noexcept {
    return first.request.isListItem && groupOf(&first) == groupOf(&next) && !first.progress.sendAlone &&
           !next.progress.sendAlone;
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
    const bool sharded = script.announces && calls.front()->progress.usesShardedChannels;
    writeArrayHeader(output, 3 + keys + arguments + (sharded ? 1 : 0));
    writeWord(output, sendSource ? "EVAL" : "EVALSHA");
    writeWord(output, sendSource ? script.source : script.sha1);
    writeWord(output, fmt::format_int{keys}.c_str());
    for (const Call* call : calls) output += call->request.keys.encoded();
    for (const Call* call : calls) output += call->request.arguments.encoded();
    if (sharded) writeWord(output, "SPUBLISH");
}

}  // namespace

void Pipeline::write(CallQueue& queue, std::string& output, TimePoint now) {
    CallQueue batch;
    bool mayGrant = false;
    for (std::size_t bytes = 0; !queue.empty() && bytes < bytesPerWrite;) {
        const Request& request = queue.front().request;
        bytes += request.keys.encoded().size() + request.arguments.encoded().size();
        mayGrant = mayGrant || request.grantingReply;
        batch.splice(batch.end(), queue, queue.begin());
    }
    const auto byGroup = [](const Call& left, const Call& right) { return groupOf(&left) < groupOf(&right); };
    if (!std::ranges::is_sorted(batch, byGroup)) batch.sort(byGroup);
    taken_.clear();
    for (; !batch.empty(); batch.pop_front()) taken_.push_back(&batch.front());

    const Step check = mayGrant && replicas_ ? replicas_->firstStep(now) : Step::none;
    for (std::span<Call* const> rest = taken_; !rest.empty();) {
        std::size_t count = 1;
        while (count < std::min(rest.size(), maxRequestsPerScript) && canMerge(*rest.front(), *rest[count])) ++count;
        writeFrame(rest.first(count), check, output, now);
        rest = rest.subspan(count);
    }
    if (check != Step::none) writeCheck(check, {}, output);
}

void Pipeline::writeFrame(std::span<Call* const> calls, Step check, std::string& output, TimePoint now) {
    const Call& first = *calls.front();
    const auto askIfRedirected = [&] {
        if (first.progress.asking) writeUnheeded(Words{}.add("ASKING"), output);  // it lasts for one command
    };
    if (first.request.check.count() > 0) {
        askIfRedirected();
        writeCommand(output, first.request.check);
        frames_.push_back({.kind = Frame::Kind::requestCheck});
    }
    askIfRedirected();
    Frame frame{.calls = calls.size(), .step = check};
    if (first.request.script != nullptr) {
        if (first.request.isListItem) frame.kind = Frame::Kind::script;
        writeScriptCall(calls, output);
    } else {
        writeCommand(output, first.request.arguments);
    }
    if (first.answeredByPush) {
        frame.kind = Frame::Kind::standInPing;
        writeCommand(output, Words{}.add("PING"));
    }
    frames_.push_back(std::move(frame));

    for (Call* call : calls) {
        Call::Progress& progress = call->progress;
        progress.stage = Call::Stage::sent;
        progress.sentAt = now;
        progress.firstSentAt = std::min(progress.firstSentAt, now);
        attempts_.push_back({progress.keepAlive, progress.attempt});
    }
}

void Pipeline::writeCheck(Step step, std::vector<Grant> grants, std::string& output) {
    writeCommand(output, replicas_->command(step, replicaWait_));
    frames_.push_back({.kind = Frame::Kind::replicaCheck, .step = step, .grants = std::move(grants)});
    if (step == Step::wait) ++waits_;
}

void Pipeline::writeUnheeded(const Words& command, std::string& output) {
    writeCommand(output, command);
    frames_.emplace_back();
}

Failure Pipeline::read(Reply reply, std::string& output, TimePoint now) {
    if (frames_.empty()) return {errc::protocolError, "a reply arrived that no request asked for"};
    const Frame::Kind kind = frames_.front().kind;
    const bool isError = reply.type == Reply::Type::error;
    if (kind == Frame::Kind::standInPing && isError) {
        // A redirect is the command's own answer, and the PING's is still to come. Any other error could be either's.
        return reply.text.starts_with("MOVED ") ? Failure{} : Failure{errc::notSent, reply.text};
    }
    if (kind == Frame::Kind::script && !isError && reply.elements.size() != frames_.front().calls) {
        return {errc::protocolError, "a script's reply does not have one result for each request"};
    }

    // Taken out first, because the sink may write to this pipeline or fail it.
    Frame frame = std::move(frames_.front());
    frames_.pop_front();
    if (kind == Frame::Kind::replicaCheck) {
        readCheck(std::move(frame), reply, output, now);
    } else if (kind == Frame::Kind::requestCheck) {
        if (isError && (reply.text.starts_with("WRONGTYPE") || reply.text.starts_with("READONLY")))
            objection_ = std::move(reply);
    } else if (frame.calls > 0) {
        readAnswers(frame, std::exchange(objection_, std::nullopt).value_or(std::move(reply)));
    }
    return {};
}

void Pipeline::readAnswers(const Frame& frame, Reply reply) {
    const auto end = attempts_.begin() + static_cast<std::ptrdiff_t>(frame.calls);
    const boost::container::small_vector<Attempt, 8> answered{std::move_iterator{attempts_.begin()},
                                                              std::move_iterator{end}};
    attempts_.erase(attempts_.begin(), end);

    const bool itemized = frame.kind == Frame::Kind::script && reply.type != Reply::Type::error;
    const bool shared = !itemized && frame.calls > 1;
    for (std::size_t index = 0; index < answered.size(); ++index) {
        if (!answered[index].isCurrent()) continue;
        Call& call = *answered[index].call;
        Reply& own = itemized ? reply.elements[index] : reply;
        if (frame.step != Step::none && call.request.isGrantedBy(own)) {
            unchecked_.push_back({answered[index], std::exchange(own, {})});
            ++grantsHeldBack_;
        } else {
            sink_.onAttemptAnswered(call, shared ? own : std::exchange(own, {}), shared);
        }
    }
}

void Pipeline::readCheck(Frame frame, const Reply& reply, std::string& output, TimePoint now) {
    if (frame.step == Step::wait) --waits_;
    std::ranges::move(unchecked_, std::back_inserter(frame.grants));
    unchecked_.clear();

    const ReplicaCheck::Verdict verdict = replicas_->judge(frame.step, reply, now);
    if (verdict.next != Step::none && !frame.grants.empty()) {
        writeCheck(verdict.next, std::move(frame.grants), output);
        return;
    }
    grantsHeldBack_ -= frame.grants.size();
    for (Grant& grant : frame.grants) {
        if (!grant.attempt.isCurrent()) continue;
        if (verdict.failure) {
            sink_.onAttemptUnconfirmed(*grant.attempt.call, verdict.failure, verdict.mayPass);
        } else {
            sink_.onAttemptAnswered(*grant.attempt.call, std::move(grant.reply), false);
        }
    }
}

void Pipeline::fail(const Failure& failure) {
    std::deque<Attempt> unanswered = std::exchange(attempts_, {});
    for (Grant& grant : std::exchange(unchecked_, {})) unanswered.push_back(std::move(grant.attempt));
    for (Frame& frame : std::exchange(frames_, {})) {
        for (Grant& grant : frame.grants) unanswered.push_back(std::move(grant.attempt));
    }
    grantsHeldBack_ = 0;
    waits_ = 0;
    objection_.reset();
    for (const Attempt& attempt : unanswered) {
        if (attempt.isCurrent()) sink_.onAttemptFailed(*attempt.call, failure);
    }
}

}  // namespace kvlease::detail
