#pragma once

#include <kvlease/queue.hpp>

#include <cstdint>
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
};

inline constexpr Kind blockingQueueKind{.noun = "blocking queue",
                                        .admission = Admission::pop,
                                        .acquire = BlockingQueue::pop,
                                        .release = BlockingQueue::putBack};

template <class Item>
struct DecodeTaken {
    typename Item::Type operator()(const Outcome& outcome) const { return DecodePopped<Item>{source}(outcome).value(); }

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

    /// Appends, and never waits: `bool`, which is always true.
    template <detail::CallToken Token = detail::Blocking>
    auto put(const V& value, Token&& token = {}) const {
        return this->add(value, std::forward<Token>(token));
    }

    /// Takes the first item, however long it takes for one to come: `V`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto take(Token&& token = {}) const {
        return detail::drive(detail::AcquireTask{this->target()}, std::forward<Token>(token),
                             detail::DecodeTaken<Item>{this->target()});
    }

    /// `std::optional<V>`, empty if none has come after `wait`, or if a stop token is stopped.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto poll(Duration wait, Token&& token = {}) const {
        return detail::drive<detail::DecodePopped<Item>, detail::WhenStopped::answerEmpty>(
            detail::AcquireTask{this->target(), wait}, std::forward<Token>(token), {this->target()});
    }
};

}  // namespace kvlease
