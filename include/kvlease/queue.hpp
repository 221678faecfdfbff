#pragma once

#include <kvlease/detail/sequence.hpp>

#include <cstdint>
#include <string>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A first-in, first-out queue, shared with Java Redisson's `RQueue`.
template <class V, Codec<V> C = DefaultCodec<V>>
class RQueue : public detail::Sequence<V, C> {
    using Base = detail::Sequence<V, C>;
    using Item = detail::ValueItem<V, C>;

public:
    using Base::Base;

    /// Appends: `bool`, which is always true.
    template <detail::CallToken Token = detail::Blocking>
    auto offer(const V& value, Token&& token = {}) const {
        return this->add(value, std::forward<Token>(token));
    }

    /// The first item: `std::optional<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto peek(Token&& token = {}) const {
        return this->template call<detail::DecodeOptional<Item>>(this->reading(Base::anyReply, "LINDEX", "0"),
                                                                 std::forward<Token>(token));
    }

    /// These take the first item, as a `std::optional<V>`, or up to `limit` items, as a `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    auto poll(Token&& token = {}) const {
        return this->template call<detail::DecodePopped<Item>>(this->writing(Base::anyReply, "LPOP"),
                                                               std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto poll(std::int64_t limit, Token&& token = {}) const {
        return this->template call<detail::DecodeAllPopped<Item>>(
            this->writing(Base::anyReply, "LPOP", detail::Count{limit}), std::forward<Token>(token));
    }

    /// Moves the last item to the front of the queue named `destination`, and answers with it: `std::optional<V>`.
    /// One that does not decode is moved all the same. On a cluster, the two must share a hash tag.
    template <detail::CallToken Token = detail::Blocking>
    auto pollLastAndOfferFirstTo(const std::string& destination, Token&& token = {}) const {
        return this->template call<detail::DecodeOptional<Item>>(
            this->writing(Base::anyReply, "LMOVE", this->others({destination}), "RIGHT", "LEFT"),
            std::forward<Token>(token));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
