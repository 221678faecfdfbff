#include "topology/node_router.hpp"

#include "protocol/server_error.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

using Stage = Call::Stage;

NodeSpec specOf(const Config& config) {
    return {.address = parseServerUrl(config.servers.address).address,
            .login = {config.username, config.password, config.database, config.clientName},
            .poolSize = config.servers.connectionPoolSize,
            .minimumIdle = config.servers.connectionMinimumIdleSize};
}

Failure closedFailure() { return {errc::closed, "the client was shut down"}; }

/// Takes the call away from whichever queue or connection has it.
void endAttempt(Call& call, Stage next) {
    call.unlink();
    call.progress.timer.cancel();
    ++call.progress.attempt;
    call.progress.stage = next;
}

[[nodiscard]] std::shared_ptr<Call> endCall(Call& call) {
    endAttempt(call, Stage::idle);
    return std::move(call.progress.keepAlive);
}

}  // namespace

NodeRouter::NodeRouter(const Config& config, Monitor& monitor, const Log& log, EventLoops& loops)
    : context_{config, monitor, log, loops, *this}, node_{context_, specOf(config), *this} {}

void NodeRouter::open(Subscriber& subscriber) {
    subscriber_ = &subscriber;
    node_.open();
}

void NodeRouter::close() {
    closed_ = true;
    node_.close(closedFailure());
    while (!waiting_.empty()) fail(waiting_.front(), closedFailure());
}

void NodeRouter::send(std::shared_ptr<Call> call) {
    Call& sent = *call;
    sent.progress.keepAlive = std::move(call);
    sent.progress.timer.setAction([this, &sent] { onTimer(sent); });
    attempt(sent);
}

void NodeRouter::hurry(Call& call) {
    if (call.progress.stage == Stage::paused) attempt(call);
}

void NodeRouter::abandon(Call& call) {
    if (call.progress.stage == Stage::sent) call.progress.mayHaveRun = true;
    std::ignore = endCall(call);
}

void NodeRouter::attempt(Call& call) {
    endAttempt(call, Stage::queued);
    const TimePoint now = context_.monitor.now();
    if (closed_ || node_.laneFor(call.traffic).isDown()) {
        // It fails from its timer, because the sender must not be called back from here.
        waiting_.push_back(call);
        context_.monitor.schedule(call.progress.timer, now);
        return;
    }
    context_.monitor.schedule(call.progress.timer, now + call.timeout.value_or(context_.config.timeout));
    node_.submit(call);
}

void NodeRouter::onTimer(Call& call) {
    if (call.progress.stage == Stage::paused) {
        attempt(call);
        return;
    }
    Failure failure = node_.laneFor(call.traffic).connectFailure();
    if (!failure || call.progress.stage == Stage::sent) {
        failure = {errc::notSent, fmt::format("timed out after {} ms waiting for {}",
                                              wholeMilliseconds(call.timeout.value_or(context_.config.timeout)),
                                              node_.address().toString())};
    }
    call.progress.mayHaveRun = call.progress.mayHaveRun || call.progress.stage == Stage::sent;
    retryOrFail(call, std::move(failure), false);
}

void NodeRouter::onAttemptFailed(Call& call, Failure failure) {
    const bool wasSent = call.progress.stage == Stage::sent;
    call.progress.mayHaveRun = call.progress.mayHaveRun || wasSent;
    if (failure.code == errc::protocolError && wasSent) {
        fail(call, failure);
    } else {
        // One dropped connection says little about the server, so the first resend does not pause.
        retryOrFail(call, std::move(failure), wasSent && call.progress.failures == 0);
    }
}

void NodeRouter::onAttemptAnswered(Call& call, Reply reply, bool shared) {
    if (reply.type != Reply::Type::error) {
        if (call.request.expected == Reply::Type::nil || call.request.expected == reply.type) {
            endCall(call)->onReply(std::move(reply));
        } else {
            call.progress.mayHaveRun = true;
            fail(call, {errc::protocolError, "the reply has an unexpected type"});
        }
        return;
    }

    if (reply.text.starts_with("NOSCRIPT") && !std::exchange(call.progress.sendScriptSource, true)) {
        attempt(call);
        return;
    }
    // One forbidden key makes the server refuse the whole script call.
    if (shared && reply.text.starts_with("NOPERM")) {
        call.progress.sendAlone = true;
        attempt(call);
        return;
    }
    Failure failure = classifyServerError(reply.text);
    if (failure.code == errc::unavailable) {
        retryOrFail(call, std::move(failure), false);
        return;
    }
    // A script that breaks off keeps what it has written.
    call.progress.mayHaveRun = call.progress.mayHaveRun || shared || failure.code == errc::serverError;
    fail(call, failure);
}

void NodeRouter::retryOrFail(Call& call, Failure failure, bool atOnce) {
    if (closed_) {
        fail(call, closedFailure());
        return;
    }
    Call::Progress& progress = call.progress;
    if (progress.mayHaveRun) failure.code = errc::outcomeUnknown;
    ++progress.failures;
    endAttempt(call, Stage::paused);
    waiting_.push_back(call);

    if ((progress.mayHaveRun && call.request.resend == Resend::unsafe) || !call.keepTrying(failure)) {
        fail(call, failure);
    } else {
        context_.monitor.schedule(progress.timer, context_.monitor.now() + (atOnce ? Span::zero() : pauseFor(call)));
    }
}

void NodeRouter::fail(Call& call, const Failure& failure) { endCall(call)->onFailure(failure); }

Span NodeRouter::pauseFor(const Call& call) const {
    const Config& config = context_.config;
    if (call.traffic != Traffic::renewal) return config.retryInterval;
    return std::min<Span>(config.retryInterval, Span{config.lockWatchdogTimeout} / 10);
}

void NodeRouter::onReconnected() {
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        Call& call = *next++;
        if (node_.laneFor(call.traffic).isReady()) attempt(call);
    }
}

}  // namespace kvlease::detail
