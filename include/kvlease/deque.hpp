#pragma once

#include <kvlease/queue.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace kvlease {

/// A queue with two ends, shared with Java Redisson's `RDeque`. Results are those of `RQueue`'s methods.
template <class V, Codec<V> C = DefaultCodec<V>>
class RDeque : public RQueue<V, C> {
    using Base = RQueue<V, C>;
    using Value = detail::Encoded<V, C>;
    using Item = detail::ValueItem<V, C>;

public:
    using Base::Base;

    template <detail::CallToken Token = detail::Blocking>
    auto addFirst(const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeNonZero>(this->writing(Base::anInteger, "LPUSH", Value{value}),
                                                          std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addLast(const V& value, Token&& token = {}) const {
        return this->add(value, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto offerFirst(const V& value, Token&& token = {}) const {
        return addFirst(value, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto offerLast(const V& value, Token&& token = {}) const {
        return this->add(value, std::forward<Token>(token));
    }

    /// Adds each at the front in turn, so the last of them ends up first.
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto addAllFirst(Range&& values, Token&& token = {}) const {
        return this->template writeValues<bool, V, C>("LPUSH", values, std::forward<Token>(token));
    }

    /// These add only to a deque that is not empty, and answer with its size: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    auto addFirstIfExists(const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeInteger>(this->writing(Base::anInteger, "LPUSHX", Value{value}),
                                                          std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addLastIfExists(const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeInteger>(this->writing(Base::anInteger, "RPUSHX", Value{value}),
                                                          std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto peekFirst(Token&& token = {}) const {
        return this->peek(std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto peekLast(Token&& token = {}) const {
        return this->template call<detail::DecodeOptional<Item>>(this->reading(Base::anyReply, "LINDEX", "-1"),
                                                                 std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto pollFirst(Token&& token = {}) const {
        return this->poll(std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollFirst(std::int64_t limit, Token&& token = {}) const {
        return this->poll(limit, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollLast(Token&& token = {}) const {
        return this->template call<detail::DecodePopped<Item>>(this->writing(Base::anyReply, "RPOP"),
                                                               std::forward<Token>(token));
    }
    /// The last item comes first.
    template <detail::CallToken Token = detail::Blocking>
    auto pollLast(std::int64_t limit, Token&& token = {}) const {
        return this->template call<detail::DecodeAllPopped<Item>>(
            this->writing(Base::anyReply, "RPOP", detail::Count{limit}), std::forward<Token>(token));
    }

    /// As a stack, whose top is the front.
    template <detail::CallToken Token = detail::Blocking>
    auto push(const V& value, Token&& token = {}) const {
        return addFirst(value, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pop(Token&& token = {}) const {
        return this->poll(std::forward<Token>(token));
    }

    template <detail::CallToken Token = detail::Blocking>
    auto removeFirstOccurrence(const V& value, Token&& token = {}) const {
        return this->remove(value, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeLastOccurrence(const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeNonZero>(this->writing(Base::anInteger, "LREM", -1, Value{value}),
                                                          std::forward<Token>(token));
    }
};

}  // namespace kvlease
