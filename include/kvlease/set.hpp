#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/paged_range.hpp>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A set, shared with Java Redisson's `RSet`. Members are compared by their bytes. On a cluster, the sets of one call
/// must share a hash tag.
///
/// It is a range, in no order. A pass gives every member that is there throughout, and perhaps those that come or go
/// meanwhile. It can give a member twice if the set shrinks.
template <class V, Codec<V> C = DefaultCodec<V>>
class RSet : public detail::Collection {
    using Value = detail::Encoded<V, C>;
    using Item = detail::ValueItem<V, C>;
    using Members = detail::DecodeAll<Item>;
    using Names = std::vector<std::string>;

public:
    explicit RSet(detail::SharedTarget target) noexcept : Collection{std::move(target), "SCARD"} {}

    /// These answer whether the set changed: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto add(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "SADD", Value{value}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto remove(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "SREM", Value{value}), std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto addAll(Range&& values, Token&& token = {}) const {
        return writeValues<bool, V, C>("SADD", values, std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto removeAll(Range&& values, Token&& token = {}) const {
        return writeValues<bool, V, C>("SREM", values, std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto retainAll(Range&& values, Token&& token = {}) const {
        return filter<V, C>(true, values, std::forward<Token>(token));
    }

    /// These answer how many members came or went: `std::int64_t`.
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto addAllCounted(Range&& values, Token&& token = {}) const {
        return writeValues<std::int64_t, V, C>("SADD", values, std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto removeAllCounted(Range&& values, Token&& token = {}) const {
        return writeValues<std::int64_t, V, C>("SREM", values, std::forward<Token>(token));
    }

    /// `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto contains(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(reading(anInteger, "SISMEMBER", Value{value}), std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto containsAll(Range&& values, Token&& token = {}) const {
        return call<detail::DecodeAllPresent>(readingEach<V, C>("SMISMEMBER", values), std::forward<Token>(token));
    }

    /// Every member, in one reply: `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAll(Token&& token = {}) const {
        return call<Members>(reading(anArray, "SMEMBERS"), std::forward<Token>(token));
    }

    /// A `std::optional<V>`, or up to `count` different members in a `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto random(Token&& token = {}) const {
        return call<detail::DecodeOptional<Item>>(reading(anyReply, "SRANDMEMBER"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto random(std::int64_t count, Token&& token = {}) const {
        return call<Members>(reading(anArray, "SRANDMEMBER", detail::Count{count}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeRandom(Token&& token = {}) const {
        return call<detail::DecodePopped<Item>>(writing(anyReply, "SPOP"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeRandom(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAllPopped<Item>>(writing(anArray, "SPOP", detail::Count{count}),
                                                   std::forward<Token>(token));
    }

    /// Moves a member to the set named `destination`, and answers whether this one had it: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto move(const std::string& destination, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "SMOVE", others({destination}), Value{value}),
                                           std::forward<Token>(token));
    }

    /// These combine this set with the named ones, and change nothing: `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readUnion(const Names& names, Token&& token = {}) const {
        return call<Members>(reading(anArray, "SUNION", others(names)), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readIntersection(const Names& names, Token&& token = {}) const {
        return call<Members>(reading(anArray, "SINTER", others(names)), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readDiff(const Names& names, Token&& token = {}) const {
        return call<Members>(reading(anArray, "SDIFF", others(names)), std::forward<Token>(token));
    }

    /// These overwrite this set with a combination of the named ones, and answer with its size: `std::int64_t`.
    /// As in Redisson, its own members count only if it is named too.
    template <detail::CallToken Token = detail::Blocking>
    auto unionWith(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "SUNIONSTORE", others(names)),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto intersection(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "SINTERSTORE", others(names)),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto diff(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "SDIFFSTORE", others(names)), std::forward<Token>(token));
    }

    /// The members whose bytes match the glob `pattern`.
    [[nodiscard]] PagedRange<Item> values(std::string pattern = "*", std::int64_t pageSize = defaultPageSize) const {
        return PagedRange<Item>{{target(), "SSCAN", std::move(pattern), pageSize}};
    }

    [[nodiscard]] auto begin() const { return values().begin(); }
    [[nodiscard]] auto end() const { return values().end(); }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
