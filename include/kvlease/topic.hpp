#pragma once

#include <kvlease/codec.hpp>
#include <kvlease/detail/coding.hpp>
#include <kvlease/object.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

namespace detail {

class Mailbox;

inline constexpr Kind topicKind{.noun = "topic"};

struct SubscribeTask {
    std::shared_ptr<Mailbox> mailbox;
};

/// It does nothing until a `SubscribeTask` has run.
[[nodiscard]] std::shared_ptr<Mailbox> makeMailbox(SharedTarget topic, std::function<void(std::string_view)> onMessage);
[[nodiscard]] std::shared_ptr<Operation> makeOperation(SubscribeTask task);

}  // namespace detail

/// Owns one subscription to a topic. Destroying or overwriting it calls `remove`.
class [[nodiscard]] Listener {
public:
    /// How much may wait for a callback that is slow. Further messages are dropped, with a warning.
    static constexpr std::size_t maxBacklogBytes = std::size_t{64} << 20U;

    Listener() = default;
    explicit Listener(std::shared_ptr<detail::Mailbox> mailbox) noexcept : mailbox_{std::move(mailbox)} {}
    Listener(const Listener&) = delete;
    Listener(Listener&&) noexcept = default;
    Listener& operator=(const Listener&) = delete;
    Listener& operator=(Listener&& other) noexcept {
        Listener previous{std::move(other)};
        mailbox_.swap(previous.mailbox_);
        return *this;
    }
    ~Listener() { remove(); }

    explicit operator bool() const noexcept { return mailbox_ != nullptr; }

    /// The callback is not called again. If it is running on another thread, this waits for it to return.
    void remove() noexcept;

    /// How often messages may have been missed: once for each broken subscription, and for each dropped message.
    [[nodiscard]] std::uint64_t gaps() const noexcept;

private:
    std::shared_ptr<detail::Mailbox> mailbox_;
};

namespace detail {

struct DecodeListener {
    Listener operator()(const Outcome& /*outcome*/) noexcept { return std::move(listener); }

    Listener listener;
};

struct DecodeSubscribers {
    std::int64_t operator()(const Outcome& outcome) const noexcept {
        return outcome.reply.elements.empty() ? 0 : outcome.reply.elements.back().integer;
    }
};

}  // namespace detail

/// Publish and subscribe, shared with Java Redisson's `RTopic`. Redis stores nothing: a message reaches the listeners
/// that are connected at that moment, at most once.
template <class V, Codec<V> C = DefaultCodec<V>>
class RTopic : public detail::Handle {
public:
    using Handle::Handle;

    /// Answers how many clients got it: `std::int64_t`. A cluster counts only those on one node.
    template <detail::CallToken Token = detail::Blocking>
    auto publish(const V& message, Token&& token = {}) const {
        detail::CommandTask task{.request = detail::Request::onKey(detail::Resend::unsafe, "PUBLISH", key())
                                                .expecting(detail::Reply::Type::integer)};
        task.refusal = detail::encodeInto<V, C>(task.request.arguments, message);
        return perform<detail::DecodeInteger>(std::move(task), std::forward<Token>(token));
    }

    /// Subscribes, and answers once the server has confirmed it: `Listener`. The subscription is restored after any
    /// outage. `onMessage` gets one message at a time, in order, on the callback pool. One that does not decode is
    /// skipped, with a warning.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto addListener(std::function<void(V)> onMessage, Token&& token = {}) const {
        auto mailbox = detail::makeMailbox(
            target(), [source = target(), onMessage = std::move(onMessage)](std::string_view bytes) {
                onMessage(detail::decodeFrom<V, C>(bytes, *source));
            });
        return detail::drive(detail::SubscribeTask{mailbox}, std::forward<Token>(token),
                             detail::DecodeListener{Listener{mailbox}});
    }

    /// How many clients listen: `std::int64_t`. A cluster counts only those on one node.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto countSubscribers(Token&& token = {}) const {
        auto request = detail::Request::command(detail::Resend::harmless, "PUBSUB", "NUMSUB", key());
        request.keys.add(key());
        return send<detail::DecodeSubscribers>(std::move(request), std::forward<Token>(token));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
