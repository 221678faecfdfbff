#pragma once

#include <kvlease/detail/sequence.hpp>

#include <cstdint>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A list, shared with Java Redisson's `RList`. A negative index counts from the end, where -1 is the last item.
/// A write to an index that it does not have fails with `errc::invalidArgument`.
template <class V, Codec<V> C = DefaultCodec<V>>
class RList : public detail::Sequence<V, C> {
    using Base = detail::Sequence<V, C>;
    using Value = detail::Encoded<V, C>;
    using Item = detail::ValueItem<V, C>;

public:
    using Base::add;
    using Base::Base;

    /// `std::optional<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto get(std::int64_t index, Token&& token = {}) const {
        return this->template call<detail::DecodeOptional<Item>>(this->reading(Base::anyReply, "LINDEX", index),
                                                                 std::forward<Token>(token));
    }

    /// From `first` to `last`, both included, as far as they exist: `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto range(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return this->template call<detail::DecodeAll<Item>>(this->reading(Base::anArray, "LRANGE", first, last),
                                                            std::forward<Token>(token));
    }

    /// Removes all but those.
    template <detail::CallToken Token = detail::Blocking>
    auto trim(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return this->template call<detail::DecodeNothing>(this->writing(Base::aText, "LTRIM", first, last),
                                                          std::forward<Token>(token));
    }

    /// Inserts before the item at `index`, or appends if that is the size.
    template <detail::CallToken Token = detail::Blocking>
    auto add(std::int64_t index, const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeNothing>(editing("insert", index, Value{value}),
                                                          std::forward<Token>(token));
    }

    /// These insert beside the first `pivot`, and answer with the new size, or with less than 1 if there is no such
    /// item: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    auto addBefore(const V& pivot, const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeInteger>(
            this->writing(Base::anInteger, "LINSERT", "BEFORE", Value{pivot}, Value{value}),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addAfter(const V& pivot, const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeInteger>(
            this->writing(Base::anInteger, "LINSERT", "AFTER", Value{pivot}, Value{value}), std::forward<Token>(token));
    }

    /// These answer with the item that was there: a `std::optional<V>` that is never empty.
    template <detail::CallToken Token = detail::Blocking>
    auto set(std::int64_t index, const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodePopped<Item>>(editing("set", index, Value{value}),
                                                               std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeAt(std::int64_t index, Token&& token = {}) const {
        return this->template call<detail::DecodePopped<Item>>(editing("remove", index, ""),
                                                               std::forward<Token>(token));
    }

    /// The same, without decoding that item.
    template <detail::CallToken Token = detail::Blocking>
    auto fastSet(std::int64_t index, const V& value, Token&& token = {}) const {
        return this->template call<detail::DecodeNothing>(editing("set", index, Value{value}),
                                                          std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto fastRemove(std::int64_t index, Token&& token = {}) const {
        return this->template call<detail::DecodeNothing>(editing("remove", index, ""), std::forward<Token>(token));
    }

private:
    template <class Part>
    [[nodiscard]] detail::CommandTask editing(std::string_view action, std::int64_t index, const Part& value) const {
        return this->running(Base::aText, detail::scripts::listEdit, action, index, value);
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
