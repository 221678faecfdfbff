#include "coordination/pop_queue.hpp"

#include "coordination/engine.hpp"

#include <algorithm>
#include <utility>

namespace kvlease::detail {

class PopQueue::Watch final : public QueueCall {
public:
    Watch(PopQueue& owner, Span length)
        : QueueCall{owner,
                    Request::onKey(Resend::harmless, "BLMOVE", owner.target().key, owner.target().key, "LEFT", "LEFT",
                                   fmt::format("{:.3f}", std::chrono::duration<double>{length}.count()))},
          owner_{owner} {
        traffic = Traffic::blocking;
    }

private:
    void onReply(Reply reply) override {
        owner_.endWatch();
        owner_.answerBusy(owner_.lastAnswered);
        if (reply.type == Reply::Type::text) {
            owner_.seenEmpty_ = false;
            owner_.retryAt = longAgo;
        }
        owner_.advance();
    }

    /// No pop is risked until the server answers again.
    bool keepTrying(const Failure& failure) override {
        owner_.onOutage(*this, {failure.code == errc::outcomeUnknown ? errc::notSent : failure.code, failure.cause});
        return owner_.hasWaiters();
    }

    void onFailure(const Failure& /*failure*/) override {
        owner_.endWatch();
        owner_.noWatchUntil_ = owner_.now() + longestPoll;
        owner_.wake();
    }

    PopQueue& owner_;
};

void PopQueue::readAnswer(AcquireCall& call, Reply reply) {
    seenEmpty_ = reply.type != Reply::Type::text;
    streak_ = seenEmpty_ ? 0 : streak_ + 1;
    setRoom(streak_);
    if (seenEmpty_) {
        answerBusy(call.cover);
    } else if (hasWaiters()) {
        finish(waiters.front(), {.reply = std::move(reply)});
        answerBusy(lastAnswered);
    } else {
        call.claim.owner = std::move(reply.text);
        discard(std::move(call.claim));
    }
    if (seenEmpty_ && !canWatch()) retryAt = std::min(retryAt, now() + pollWithoutSubscription);
}

bool PopQueue::canWatch() const noexcept {
    return watch_ != nullptr || (now() >= noWatchUntil_ && engine.queues().watches < mostWatches);
}

bool PopQueue::tend() {
    const bool needsWatch = watch_ == nullptr && seenEmpty_ && anyoneWaits();
    if (watch_ != nullptr && !anyoneWaits()) {
        std::ignore = abandon(*watch_);
        endWatch();
    } else if (needsWatch && canWatch()) {
        // One that is given up keeps its connection until it ends, so it should not outlast its waiter by much.
        const Span longest = std::min(longestWatch, Span{runtime.config().timeout} / 2);
        const Span length = std::min(waiters.back().timer.due() - now(), longest);
        auto watch = std::make_shared<Watch>(*this, std::max<Span>(length, std::chrono::milliseconds{10}));
        watch_ = watch.get();
        ++engine.queues().watches;
        runtime.router().send(std::move(watch));
    } else if (needsWatch && retryAt == never && attempts.empty()) {
        wakeSoon();  // another list has taken the last watch
    }
    return false;
}

void PopQueue::endWatch() noexcept {
    watch_ = nullptr;
    --engine.queues().watches;
}

}  // namespace kvlease::detail
