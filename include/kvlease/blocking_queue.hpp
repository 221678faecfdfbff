#pragma once

#include <kvlease/queue.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace kvlease {

namespace detail {

struct BlockingQueue {
    static Request pop(const Target& queue, const Claim& /*claim*/, std::int64_t /*markLease*/) {
        return Request::onKey(Resend::unsafe, "LPOP", queue.key);
    }
    static Request putBack(const Target& queue, const Claim& item) {
        return Request::onKey(Resend::unsafe, "LPUSH", queue.key, item.owner);
    }

    static Request move(const Target& queue, const Claim& /*claim*/, std::int64_t /*markLease*/) {
        return Request::onKey(Resend::unsafe, "LMOVE", queue.key, queue.sideKeys.front(), "RIGHT", "LEFT");
    }
    static Request moveBack(const Target& queue, const Claim& item) {
        return Request::run(scripts::queueMoveBack, Resend::unsafe, queue.keys(), item.owner);
    }
};

inline constexpr Kind blockingQueueKind{.noun = "blocking queue",
                                        .admission = Admission::pop,
                                        .acquire = BlockingQueue::pop,
                                        .release = BlockingQueue::putBack};

inline constexpr Kind movingQueueKind{.noun = "source queue",
                                      .admission = Admission::pop,
                                      .acquire = BlockingQueue::move,
                                      .release = BlockingQueue::moveBack};

/// For a call that ends only with an item.
template <class Decode>
struct DecodeTaken {
    auto operator()(const Outcome& outcome) const { return Decode{source}(outcome).value(); }

    SharedTarget source;
};

}  // namespace detail

/// A queue whose consumers can wait, shared with Java Redisson's `RBlockingQueue`.
///
/// Waiting takes nothing out of Redis: it ends when the queue has an item, which is then popped. So a consumer that is
/// cut off, killed or cancelled while it waits loses no item. A cancellation that meets a pop in flight waits for its
/// reply, and the call succeeds if that has an item. If the reply is lost, it fails with `errc::outcomeUnknown`.
template <class V, Codec<V> C = DefaultCodec<V>>
class RBlockingQueue : public RQueue<V, C> {
    using Item = detail::ValueItem<V, C>;

public:
    using RQueue<V, C>::RQueue;
    using RQueue<V, C>::poll;
    using RQueue<V, C>::pollLastAndOfferFirstTo;

    /// Appends, and never waits: `bool`, which is always true.
    template <detail::CallToken Token = detail::Blocking>
    auto put(const V& value, Token&& token = {}) const {
        return this->add(value, std::forward<Token>(token));
    }

    /// Takes the first item, however long it takes for one to come: `V`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto take(Token&& token = {}) const {
        return detail::drive(detail::AcquireTask{this->target()}, std::forward<Token>(token),
                             detail::DecodeTaken<detail::DecodePopped<Item>>{this->target()});
    }

    /// `std::optional<V>`, empty if none has come after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto poll(Duration wait, Token&& token = {}) const {
        return detail::drive<detail::DecodePopped<Item>, detail::WhenStopped::answerEmpty>(
            detail::AcquireTask{this->target(), wait}, std::forward<Token>(token), {this->target()});
    }

    /// As `take` and `poll`, but they move the last item to the front of the queue named `destination`, where it stays
    /// if the consumer crashes or the reply is lost. On a cluster, the two must share a hash tag.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto takeLastAndOfferFirstTo(const std::string& destination, Token&& token = {}) const {
        return detail::drive(moving(destination, {}), std::forward<Token>(token),
                             detail::DecodeTaken<detail::DecodeOptional<Item>>{this->target()});
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto pollLastAndOfferFirstTo(const std::string& destination, Duration wait,
                                               Token&& token = {}) const {
        return detail::drive<detail::DecodeOptional<Item>, detail::WhenStopped::answerEmpty>(
            moving(destination, wait), std::forward<Token>(token), {this->target()});
    }

private:
    [[nodiscard]] detail::AcquireTask moving(const std::string& destination, std::optional<Duration> wait) const {
        detail::AcquireTask task;
        task.wait = wait;
        task.target = detail::pairedWith(*this->target(), detail::movingQueueKind, destination, task.refusal);
        return task;
    }
};

}  // namespace kvlease
