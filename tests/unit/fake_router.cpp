#include "unit/fake_router.hpp"

#include "unit/resp.hpp"

#include <kvlease/lock.hpp>

#include <algorithm>
#include <stdexcept>

namespace kvlease::detail::test {

namespace {

using Stage = Call::Stage;

void giveUpAttempt(Call& call, Stage next) {
    Call::Progress& progress = call.progress;
    progress.mayHaveRun = progress.mayHaveRun || progress.stage == Stage::sent;
    progress.stage = next;
    ++progress.attempt;
}

}  // namespace

std::string nameOf(const Call& call) {
    const Script* const script = call.request.script;
    if (script == nullptr)
        return call.request.arguments.front() == "HLEN" ? "query" : std::string{call.request.arguments.front()};
    if (script == &scripts::lockHandOver) return "handOver";
    if (script == &scripts::lockRelease) return "release";
    if (script == &scripts::lockRenew) return call.traffic == Traffic::renewal ? "renew" : "recount";
    return script == &scripts::lockForceUnlock ? "forceUnlock" : "acquire";
}

std::string FakeRouter::pending() const {
    std::string names;
    for (const auto& call : calls_) names += (names.empty() ? "" : " ") + nameOf(*call);
    return names;
}

Call& FakeRouter::call(std::string_view name) const {
    const auto found = std::ranges::find(calls_, name, [](const auto& call) { return nameOf(*call); });
    if (found == calls_.end()) throw std::logic_error{"no " + std::string{name} + " among [" + pending() + "]"};
    return **found;
}

void FakeRouter::transmit(Call& call) {
    const Turn turn{*monitor_};
    markSent(call);
}

void FakeRouter::answer(Call& call, std::int64_t reply, Caller* caller) { answer(call, integer(reply), caller); }

void FakeRouter::answer(Call& call, Reply reply, Caller* caller) {
    const Turn turn{*monitor_, caller};
    if (call.progress.stage != Stage::sent) markSent(call);
    call.progress.stage = Stage::idle;
    lastArguments_ = call.request.arguments;
    end(call)->onReply(std::move(reply));
}

void FakeRouter::interrupt(Call& call, errc code) {
    const Turn turn{*monitor_};
    giveUpAttempt(call, Stage::paused);
    ++call.progress.failures;
    const bool unknown = call.progress.mayHaveRun && code != errc::notReplicated;
    const Failure failure{unknown ? errc::outcomeUnknown : code, "interrupted"};
    call.progress.unconfirmed = code == errc::notReplicated;
    const bool mustNotBeResent = call.progress.mayHaveRun && call.request.resend == Resend::unsafe;
    if (mustNotBeResent || !call.keepTrying(failure)) end(call)->onFailure(failure);
}

void FakeRouter::refuse(Call& call, errc code) {
    const Turn turn{*monitor_};
    call.progress.stage = Stage::idle;
    end(call)->onFailure({code, "refused"});
}

void FakeRouter::publish(std::string_view channel, std::string_view payload) {
    const Turn turn{*monitor_};
    subscriber_->onMessage(channel, payload);
}

void FakeRouter::dropSubscriptions() {
    const Turn turn{*monitor_};
    subscriber_->onSubscriptionsLost(node, std::nullopt);
}

void FakeRouter::failOver() {
    const Turn turn{*monitor_};
    onFailover_();
}

void FakeRouter::open(Subscriber& subscriber, std::function<void()> onFailover) {
    subscriber_ = &subscriber;
    onFailover_ = std::move(onFailover);
}

void FakeRouter::close() {
    while (!calls_.empty()) end(*calls_.front())->onFailure({errc::closed, "closed"});
}

void FakeRouter::send(std::shared_ptr<Call> call) {
    call->progress.stage = Stage::queued;
    call->progress.keepAlive = call;
    if (Caller* const caller = monitor_->freeCaller(); caller != nullptr && !blockingReplies_.empty()) {
        caller->assign([this, call, reply = blockingReplies_.front()](Caller& self) { answer(*call, reply, &self); });
        blockingReplies_.pop_front();
    }
    calls_.push_back(std::move(call));
}

void FakeRouter::hurry(Call& call) {
    if (call.progress.stage == Stage::paused) call.progress.stage = Stage::queued;
}

void FakeRouter::abandon(Call& call) { end(call); }

void FakeRouter::markSent(Call& call) {
    Call::Progress& progress = call.progress;
    progress.stage = Stage::sent;
    progress.node = node;
    progress.sentAt = monitor_->now();
    progress.firstSentAt = std::min(progress.firstSentAt, progress.sentAt);
}

std::shared_ptr<Call> FakeRouter::end(Call& call) {
    giveUpAttempt(call, Stage::idle);
    call.progress.keepAlive = nullptr;
    const auto found = std::ranges::find(calls_, &call, [](const auto& candidate) { return candidate.get(); });
    if (found == calls_.end()) return nullptr;
    std::shared_ptr<Call> ended = std::move(*found);
    calls_.erase(found);
    return ended;
}

}  // namespace kvlease::detail::test
