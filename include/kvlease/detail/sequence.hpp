#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/paged_range.hpp>

#include <cstdint>
#include <initializer_list>
#include <utility>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease::detail {

/// What lists, queues and deques share. Each is a Redis list, first item on the left, and compares items by bytes.
///
/// It is a range, first to last. A pass goes by position, so it skips or repeats items if others are removed or
/// inserted before that position meanwhile.
template <class V, class C>
class Sequence : public Collection {
    using Value = Encoded<V, C>;
    using Item = ValueItem<V, C>;

public:
    explicit Sequence(SharedTarget target) noexcept : Collection{std::move(target), "LLEN"} {}

    /// These append, and answer whether there was anything to append: `bool`.
    template <TokenNot<V> Token = Blocking>
    auto add(const V& value, Token&& token = {}) const {
        return call<DecodeNonZero>(writing(anInteger, "RPUSH", Value{value}), std::forward<Token>(token));
    }
    template <RangeOf<V> Range = std::initializer_list<V>, CallToken Token = Blocking>
    auto addAll(Range&& values, Token&& token = {}) const {
        return writeValues<bool, V, C>("RPUSH", values, std::forward<Token>(token));
    }

    /// Removes the first such item, and answers whether there was one: `bool`.
    template <CallToken Token = Blocking>
    auto remove(const V& value, Token&& token = {}) const {
        return call<DecodeNonZero>(writing(anInteger, "LREM", 1, Value{value}), std::forward<Token>(token));
    }

    /// These remove every item that is, or is not, among `values`, and answer whether there was any: `bool`.
    template <RangeOf<V> Range = std::initializer_list<V>, CallToken Token = Blocking>
    auto removeAll(Range&& values, Token&& token = {}) const {
        return filter<V, C>(false, values, std::forward<Token>(token));
    }
    template <RangeOf<V> Range = std::initializer_list<V>, CallToken Token = Blocking>
    auto retainAll(Range&& values, Token&& token = {}) const {
        return filter<V, C>(true, values, std::forward<Token>(token));
    }

    /// `bool`.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto contains(const V& value, Token&& token = {}) const {
        return call<DecodeNotNil>(reading(anyReply, "LPOS", Value{value}), std::forward<Token>(token));
    }

    /// `std::optional<std::int64_t>`.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto indexOf(const V& value, Token&& token = {}) const {
        return call<DecodeOptionalInteger>(reading(anyReply, "LPOS", Value{value}), std::forward<Token>(token));
    }
    template <CallToken Token = Blocking>
    [[nodiscard]] auto lastIndexOf(const V& value, Token&& token = {}) const {
        return call<DecodeOptionalInteger>(reading(anyReply, "LPOS", Value{value}, "RANK", -1),
                                           std::forward<Token>(token));
    }

    /// Every item, in one reply: `std::vector<V>`.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto readAll(Token&& token = {}) const {
        return call<DecodeAll<Item>>(reading(anArray, "LRANGE", "0", "-1"), std::forward<Token>(token));
    }

    [[nodiscard]] PagedRange<Item> values(std::int64_t pageSize = defaultPageSize) const {
        return PagedRange<Item>{{.source = target(), .command = "LRANGE", .pageSize = pageSize}};
    }

    [[nodiscard]] auto begin() const { return values().begin(); }
    [[nodiscard]] auto end() const { return values().end(); }
};

}  // namespace kvlease::detail
// NOLINTEND(modernize-use-nodiscard)
