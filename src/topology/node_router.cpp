#include "topology/node_router.hpp"

#include "core/text.hpp"
#include "protocol/hash_slot.hpp"
#include "protocol/server_error.hpp"
#include "topology/configured_servers.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

namespace {

using namespace std::chrono_literals;
using Stage = Call::Stage;

/// More redirects in a row than this mean that the nodes disagree, and need time.
constexpr int immediateRedirects = 3;
constexpr Span firstDeflectionPause = 2ms;
constexpr Span longestDeflectionPause = 100ms;

/// Takes the call away from whichever queue or connection has it.
void withdraw(Call& call, Stage next) {
    call.unlink();
    call.progress.timer.cancel();
    ++call.progress.attempt;
    call.progress.stage = next;
}

[[nodiscard]] std::shared_ptr<Call> endCall(Call& call) {
    withdraw(call, Stage::idle);
    return std::move(call.progress.keepAlive);
}

void fail(Call& call, const Failure& failure) { endCall(call)->onFailure(failure); }

std::unique_ptr<const TlsContext> loadTls(const Config& config, const Log& log) {
    if (usesTls(config)) return std::make_unique<TlsContext>(config);
    if (!config.sslCaFile.empty() || !config.sslCertificateFile.empty()) {
        log.warn("TLS files are set, but no address is rediss://, so nothing is encrypted");
    }
    return nullptr;
}

}  // namespace

NodeRouter::NodeRouter(const Config& config, Monitor& monitor, const Log& log, Meter& meter, EventLoops& loops)
    : tls_{loadTls(config, log)},
      context_{config, monitor, log, meter, loops, tls_.get()},
      cluster_{std::get_if<ClusterServersConfig>(&config.servers)},
      nodes_{context_, *this, *this} {}

void NodeRouter::open(Subscriber& subscriber, std::function<void()> onFailover) {
    subscriber_ = &subscriber;
    onFailover_ = std::move(onFailover);
    discovery_ = Discovery::create(context_, *this);
}

void NodeRouter::close() {
    closed_ = true;
    discovery_ = nullptr;
    nodes_.close(closedFailure());
    while (!waiting_.empty()) fail(waiting_.front(), closedFailure());
}

// Sending

void NodeRouter::send(std::shared_ptr<Call> call) {
    Call& sent = *call;
    sent.progress.keepAlive = std::move(call);
    sent.progress.timer.setAction([this, &sent] { onTimer(sent); });
    if (cluster_ != nullptr) sent.progress.slot = hashSlot(sent.request.keys.front());
    attempt(sent);
}

void NodeRouter::hurry(Call& call) {
    if (call.progress.stage == Stage::paused) attempt(call);
}

void NodeRouter::abandon(Call& call) {
    if (call.progress.stage == Stage::sent) call.progress.mayHaveRun = true;
    std::ignore = endCall(call);
}

/// Begins an attempt, which has one `timeout` for all of its redirects.
void NodeRouter::attempt(Call& call) {
    call.progress.asking = false;
    call.progress.unconfirmed = false;
    call.progress.deflections = 0;
    call.progress.attemptDeadline = context_.monitor.now() + call.timeout.value_or(context_.config.timeout);
    dispatch(call);
}

void NodeRouter::dispatch(Call& call) { dispatchTo(call, route(call)); }

void NodeRouter::dispatchTo(Call& call, Node* node) {
    Call::Progress& progress = call.progress;
    withdraw(call, Stage::queued);
    progress.node = node != nullptr ? node->id() : NodeId::none;
    progress.usesShardedChannels = usesShardedChannels();
    if (node != nullptr && !node->laneFor(call).isDown()) {
        // A grant may queue behind the WAIT of the batch before, and then has its own.
        const Span replicaWait = node->waitsForReplicas(call) ? 2 * context_.config.slavesSyncTimeout : 0ms;
        context_.monitor.schedule(progress.timer, progress.attemptDeadline + replicaWait);
        node->submit(call);
        return;
    }
    // It fails from its timer, because the sender must not be called back from here.
    const bool awaitsFirstLayout = !layout_ && !discoveryFailure_;
    waiting_.push_back(call);
    context_.monitor.schedule(progress.timer, awaitsFirstLayout ? progress.attemptDeadline : context_.monitor.now());
}

Node* NodeRouter::route(const Call& call) {
    if (call.progress.asking) return nodes_.find(call.progress.node);
    if (call.request.mayUseReplica && !call.progress.avoidsReplicas) return nodes_.readerOf(call.progress.slot);
    return masterFor(call);
}

Node* NodeRouter::masterFor(const Call& call) const {
    if (call.onlyNode != NodeId::none) return nodes_.find(call.onlyNode);
    return call.request.keys.count() == 0 ? nodes_.anyMaster() : nodes_.masterOf(call.progress.slot);
}

void NodeRouter::onTimer(Call& call) {
    if (call.progress.stage == Stage::paused) {
        attempt(call);
    } else if (call.progress.stage == Stage::deflected) {
        dispatch(call);
    } else {
        call.progress.mayHaveRun = call.progress.mayHaveRun || call.progress.stage == Stage::sent;
        retryOrFail(call, whyUnanswered(call), false);
    }
}

Failure NodeRouter::whyUnanswered(const Call& call) const {
    const auto timeout = inMilliseconds(call.timeout.value_or(context_.config.timeout));
    if (Node* const node = nodes_.find(call.progress.node)) {
        const Failure& connectFailure = node->laneFor(call).connectFailure();
        if (connectFailure && call.progress.stage != Stage::sent) return connectFailure;
        return {errc::notSent,
                fmt::format("timed out after {} ms waiting for {}", timeout, node->address().toString())};
    }
    if (layout_) return {errc::unavailable, fmt::format("no master serves slot {}", call.progress.slot)};
    if (discoveryFailure_) return discoveryFailure_;
    return {errc::notSent, fmt::format("timed out after {} ms waiting to learn the master's address", timeout)};
}

// Answers

void NodeRouter::onAttemptAnswered(Call& call, Reply reply, bool shared) {
    if (reply.type == Reply::Type::error) {
        onErrorReply(call, reply.text, shared);
    } else if (call.request.expected == Reply::Type::nil || call.request.expected == reply.type) {
        endCall(call)->onReply(std::move(reply));
    } else {
        call.progress.mayHaveRun = true;
        fail(call, {errc::protocolError, "the reply has an unexpected type"});
    }
}

void NodeRouter::onErrorReply(Call& call, const std::string& error, bool shared) {
    Call::Progress& progress = call.progress;
    const std::string_view kind = splitOnce(error, " ").first;
    Node* const node = nodes_.find(progress.node);
    if (call.request.mayForgeErrors && mimicsPassingRefusal(error)) {
        fail(call, {errc::serverError, error});
        return;
    }
    if (kind == "NOSCRIPT" && !std::exchange(progress.sendScriptSource, true)) {
        // The load balancer would pick another server, and this one might never get the script.
        dispatchTo(call, node != nullptr ? node : route(call));
        return;
    }
    // One key that is forbidden, or in mid-migration, makes the server refuse the whole script call. Redis 6 says
    // ASK for that, which the keys that have not moved must not follow: on the target they would look free.
    if (shared && (kind == "NOPERM" || kind == "TRYAGAIN" || kind == "ASK")) {
        progress.sendAlone = true;
        dispatch(call);
        return;
    }
    if (kind == "TRYAGAIN" || kind == "CLUSTERDOWN") {
        if (kind == "CLUSTERDOWN") noteTrouble();
        progress.asking = false;
        deflect(call, error, false);
        return;
    }
    if (node == nullptr) {
        retryOrFail(call, {errc::unavailable, error}, true);  // the server has been dropped since it answered
        return;
    }
    if (const auto redirect =
            readRedirect(error, node->address(), cluster_ != nullptr ? cluster_->natMapper : NatMapper{})) {
        follow(call, *redirect, error);
        return;
    }

    Failure failure = classifyServerError(error);
    if (failure.code == errc::unavailable) {
        if (contains(error, "READONLY")) node->reconnectSoon();
        retryOrFail(call, std::move(failure), false);
        return;
    }
    // A script that breaks off keeps what it has written.
    progress.mayHaveRun = progress.mayHaveRun || shared || failure.code == errc::serverError;
    fail(call, failure);
}

void NodeRouter::follow(Call& call, const Redirect& redirect, const std::string& error) {
    Call::Progress& progress = call.progress;
    if (cluster_ == nullptr) {
        fail(call, {errc::invalidConfig, "the server is part of a cluster, so use useClusterServers(): " + error});
        return;
    }
    if (redirect.failure) {
        fail(call, redirect.failure);
        return;
    }
    progress.slot = redirect.slot;
    progress.avoidsReplicas = true;
    progress.asking = redirect.isTemporary;
    if (redirect.isTemporary) {
        progress.sendAlone = true;
        progress.node = nodes_.redirectTarget(redirect.target).id();
    } else {
        nodes_.moveSlot(redirect.slot, redirect.target);
        slotsMoved_ = true;
        discovery_->refreshSoon();
    }
    deflect(call, "too many redirects: " + error, progress.deflections < immediateRedirects);
}

/// Resends within the attempt. A cluster that is resharding or electing is not yet an outage.
void NodeRouter::deflect(Call& call, const std::string& cause, bool atOnce) {
    const Span pause = doubled(firstDeflectionPause, call.progress.deflections++, longestDeflectionPause);
    const TimePoint due = context_.monitor.now() + pause;
    if (atOnce) {
        dispatch(call);
    } else if (due < call.progress.attemptDeadline - longestDeflectionPause) {
        withdraw(call, Stage::deflected);
        waiting_.push_back(call);
        context_.monitor.schedule(call.progress.timer, due);
    } else {
        retryOrFail(call, {errc::unavailable, cause}, false);
    }
}

// Failures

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

void NodeRouter::onAttemptUnconfirmed(Call& call, Failure failure, bool mayPass) {
    call.progress.mayHaveRun = true;
    call.progress.unconfirmed = true;
    if (mayPass) {
        retryOrFail(call, std::move(failure), false);
    } else {
        fail(call, failure);
    }
}

void NodeRouter::retryOrFail(Call& call, Failure failure, bool atOnce) {
    if (closed_) {
        fail(call, closedFailure());
        return;
    }
    Call::Progress& progress = call.progress;
    withdraw(call, Stage::paused);
    waiting_.push_back(call);
    if (call.request.mayUseReplica && !progress.avoidsReplicas && nodes_.suspendReplica(progress.node)) {
        progress.avoidsReplicas = true;  // the master has not been asked yet, so this is no failure of the call
        context_.monitor.schedule(progress.timer, context_.monitor.now());
        return;
    }

    noteTrouble();
    ++progress.failures;
    if (progress.mayHaveRun && failure.code != errc::notReplicated) failure.code = errc::outcomeUnknown;
    if ((progress.mayHaveRun && call.request.resend == Resend::unsafe) || !call.keepTrying(failure)) {
        fail(call, failure);
    } else if (progress.stage == Stage::paused) {
        context_.meter.record(Event::Type::retried, {}, call.request.keys.front(), {}, failure.code);
        context_.monitor.schedule(progress.timer, context_.monitor.now() + (atOnce ? Span::zero() : nextPause(call)));
    }
}

Span NodeRouter::nextPause(Call& call) const {
    const Config& config = context_.config;
    const Span pause = config.retryDelay ? call.progress.backoff.next(*config.retryDelay) : config.retryInterval;
    return call.traffic == Traffic::renewal ? std::min(pause, longestPause(config)) : pause;
}

void NodeRouter::onReconnected() {
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        Call& call = *next++;
        Node* const node = masterFor(call);
        if (call.progress.stage != Stage::deflected && node != nullptr && node->laneFor(call).isReady()) attempt(call);
    }
}

// The layout

void NodeRouter::noteTrouble() {
    const Config& config = context_.config;
    if (context_.monitor.now() >= troubleUntil_ && discovery_) discovery_->refreshSoon();
    // Long enough to last until a call that keeps failing does so again.
    const Span pause = config.retryDelay ? config.retryDelay->maxDelay : config.retryInterval;
    troubleUntil_ = context_.monitor.now() + std::min<Span>(config.timeout + pause, 10s);
}

bool NodeRouter::isInTrouble() const {
    return !layout_ || context_.monitor.now() < troubleUntil_ || !nodes_.allMastersReachable();
}

void NodeRouter::onLayout(const Layout& layout) {
    discoveryFailure_ = {};
    const bool changed = layout_ != layout;
    if (!changed && !std::exchange(slotsMoved_, false)) return;
    layout_ = layout;
    if (nodes_.apply(layout) && changed) {
        context_.log.warn("a master has changed; every hold is being checked");
        onFailover_();
    }
    if (!changed) return;

    CallQueue woken;
    woken.swap(waiting_);
    while (!woken.empty()) attempt(woken.front());
}

void NodeRouter::onDiscoveryFailed(const Failure& failure) {
    if (layout_ && !discoveryFailure_) context_.log.warn("{}", failure.cause);
    discoveryFailure_ = failure;
    if (layout_) return;
    for (Call& call : waiting_) {
        if (call.progress.stage == Stage::queued)
            context_.monitor.schedule(call.progress.timer, context_.monitor.now());
    }
}

}  // namespace kvlease::detail
