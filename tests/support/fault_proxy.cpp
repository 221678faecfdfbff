#include "support/fault_proxy.hpp"

#include <poll.h>

#include <algorithm>

namespace kvlease::test {

void FaultProxy::Stream::enqueue(const std::string& bytes) {
    if (fault.effect == Effect::drop) return;
    if (fault.effect != Effect::trickle) {
        queue.push_back({bytes, Clock::now() + fault.pace});
        return;
    }
    for (const char byte : bytes) {
        const Clock::time_point previous = queue.empty() ? Clock::now() : queue.back().due;
        queue.push_back({std::string(1, byte), previous + fault.pace});
    }
}

void FaultProxy::Stream::deliverTo(const Socket& sink) {
    while (fault.effect != Effect::hold && !queue.empty() && queue.front().due <= Clock::now()) {
        std::string& bytes = queue.front().bytes;
        bytes.erase(0, sink.sendSome(bytes));
        if (!bytes.empty()) return;
        queue.pop_front();
    }
    if (isFinished()) sink.finishSending();
}

void FaultProxy::Link::afflict(const Fault& fault) {
    if (fault.flow != Flow::replies && requests.fault.effect != Effect::drop) requests.fault = fault;
    if (fault.flow != Flow::requests && replies.fault.effect != Effect::drop) replies.fault = fault;
}

void FaultProxy::Link::cut() {
    for (Stream* stream : {&requests, &replies}) {
        stream->source.reset();
        stream->ended = true;
        stream->queue.clear();
    }
}

FaultProxy::FaultProxy(Endpoint server, Run run)
    : server_{std::move(server)}, run_{run}, thread_{[this](const std::stop_token& stop) { relay(stop); }} {}

void FaultProxy::injectAt(std::string_view trigger, Fault fault) {
    const std::scoped_lock guard{mutex_};
    traps_.push_back({std::string{trigger}, fault});
}

void FaultProxy::injectIntoOpenConnections(Fault fault) {
    const std::scoped_lock guard{mutex_};
    for (Link& link : links_) link.afflict(fault);
}

void FaultProxy::injectEverywhere(Fault fault) {
    const std::scoped_lock guard{mutex_};
    faultOfNewLinks_ = fault;
    for (Link& link : links_) link.afflict(fault);
}

void FaultProxy::cutOpenConnections() {
    const std::scoped_lock guard{mutex_};
    for (Link& link : links_) link.cut();
}

void FaultProxy::redirectTo(Endpoint server) {
    const std::scoped_lock guard{mutex_};
    server_ = std::move(server);
    for (Link& link : links_) link.cut();
}

void FaultProxy::disarm() {
    const std::scoped_lock guard{mutex_};
    traps_.clear();
}

void FaultProxy::heal() { injectEverywhere({}); }

bool FaultProxy::hasTriggered() const {
    const std::scoped_lock guard{mutex_};
    return traps_.empty();
}

std::size_t FaultProxy::connectionsAccepted() const {
    const std::scoped_lock guard{mutex_};
    return links_.size();
}

std::size_t FaultProxy::connectionsThatSent(std::string_view text) const {
    const std::scoped_lock guard{mutex_};
    const auto sentIt = [&](const Link& link) { return link.requests.transcript.find(text) != std::string::npos; };
    return static_cast<std::size_t>(std::ranges::count_if(links_, sentIt));
}

std::size_t FaultProxy::timesSent(std::string_view text) const {
    const std::scoped_lock guard{mutex_};
    std::size_t times = 0;
    for (const Link& link : links_) {
        const std::string& sent = link.requests.transcript;
        for (std::size_t at = sent.find(text); at != std::string::npos; at = sent.find(text, at + 1)) ++times;
    }
    return times;
}

void FaultProxy::relay(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        awaitTraffic();
        const std::scoped_lock guard{mutex_};
        if (listener_.isReadable()) acceptClient();
        for (Link& link : links_) {
            if (!link.requests.source) continue;
            readFrom(link.requests, link);
            readFrom(link.replies, link);
            link.requests.deliverTo(link.replies.source);
            link.replies.deliverTo(link.requests.source);
            if (link.requests.isFinished() && link.replies.isFinished()) link.cut();
        }
        if (run_ == Run::lengthy) links_.remove_if([](const Link& link) { return !link.requests.source; });
    }
}

void FaultProxy::awaitTraffic() const {
    std::vector<pollfd> watched{{.fd = listener_.descriptor(), .events = POLLIN}};
    bool mayIdle = run_ == Run::lengthy;
    {
        const std::scoped_lock guard{mutex_};
        for (const Link& link : links_) {
            for (const Stream* stream : {&link.requests, &link.replies}) {
                if (!stream->ended) watched.push_back({.fd = stream->source.descriptor(), .events = POLLIN});
                mayIdle = mayIdle && stream->queue.empty();
            }
        }
    }
    constexpr int tickMilliseconds = 5;  // for bytes that fall due, and for orders from the test
    ::poll(watched.data(), watched.size(), mayIdle ? 10 * tickMilliseconds : tickMilliseconds);
}

void FaultProxy::acceptClient() {
    Link& link = links_.emplace_back();
    link.requests.source = listener_.accept();
    link.replies.source = Socket::connect(server_);
    link.afflict(faultOfNewLinks_);
    if (!link.requests.source || !link.replies.source) link.cut();
}

void FaultProxy::readFrom(Stream& stream, Link& link) {
    if (stream.ended || !stream.source.isReadable()) return;
    const std::string bytes = stream.source.receive();
    stream.ended = bytes.empty();
    if (stream.ended) return;

    if (run_ == Run::lengthy) stream.transcript.clear();
    const std::size_t seen = stream.transcript.size();
    stream.transcript += bytes;
    const auto sprung = std::ranges::find_if(traps_, [&](const Trap& trap) {
        const std::size_t overlap = std::min(seen, trap.trigger.size() - 1);  // a trigger may straddle two reads
        return stream.transcript.find(trap.trigger, seen - overlap) != std::string::npos;
    });
    if (sprung != traps_.end()) {
        link.afflict(sprung->fault);
        traps_.erase(sprung);
    }

    if (stream.fault.effect == Effect::cut) {
        link.cut();
    } else {
        stream.enqueue(bytes);
    }
}

}  // namespace kvlease::test
