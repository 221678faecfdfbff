#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/detail/guard.hpp>
#include <kvlease/lease.hpp>
#include <kvlease/paged_range.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

/// A hash, shared with Java Redisson's `RMap`. Keys and values are compared by their bytes.
///
/// It is a range of entries, in no order. A pass gives every entry that is there throughout, and perhaps those that
/// come or go meanwhile. It can give an entry twice if the map shrinks.
template <class K, class V, Codec<V> ValueCodec = DefaultCodec<V>, Codec<K> KeyCodec = DefaultCodec<K>>
class RMap : public detail::Collection {
public:
    using Entry = std::pair<K, V>;

    /// The same object, on which the server runs a call only while `lease` is held. Otherwise the call fails with
    /// `errc::lost` and changes nothing. On a cluster, the two names must share a hash tag.
    [[nodiscard]] RMap guardedBy(const LeaseView& lease) const {
        return RMap{detail::guardedBy(*target(), holdOf(lease))};
    }

private:
    using Key = detail::Encoded<K, KeyCodec>;
    using Value = detail::Encoded<V, ValueCodec>;
    using KeyItem = detail::ValueItem<K, KeyCodec>;
    using ValueItem = detail::ValueItem<V, ValueCodec>;
    using EntryItem = detail::PairItem<Entry, KeyItem, ValueItem>;
    using Stored = detail::DecodeOptional<ValueItem>;
    using Taken = detail::DecodePopped<ValueItem>;

    static constexpr bool holdsIntegers = std::derived_from<ValueCodec, LongCodec>;
    static constexpr bool holdsDoubles = std::derived_from<ValueCodec, DoubleCodec>;

public:
    explicit RMap(detail::SharedTarget target) noexcept : Collection{std::move(target), "HLEN"} {}

    /// `std::optional<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto get(const K& key, Token&& token = {}) const {
        return call<Stored>(reading(anyReply, "HGET", Key{key}), std::forward<Token>(token));
    }

    /// Those of `keys` that it has: `std::map<K, V>`.
    template <detail::RangeOf<K> Range = std::initializer_list<K>, detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getAll(Range&& keys, Token&& token = {}) const {
        Found found{target()};
        for (auto&& key : keys) found.keys.push_back(key);
        detail::CommandTask task = readingEach<K, KeyCodec>("HMGET", found.keys);
        return perform(std::move(task), std::forward<Token>(token), std::move(found));
    }

    /// `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto containsKey(const K& key, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(reading(anInteger, "HEXISTS", Key{key}), std::forward<Token>(token));
    }

    /// `bool`. The server looks at every value.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto containsValue(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(
            taskOf(detail::Request::runAlone(detail::scripts::mapContainsValue, detail::Resend::harmless, key())
                       .followingReadMode(),
                   anInteger, Value{value}),
            std::forward<Token>(token));
    }

    /// The length of the value's bytes, or 0: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueSize(const K& key, Token&& token = {}) const {
        return call<detail::DecodeInteger>(reading(anInteger, "HSTRLEN", Key{key}), std::forward<Token>(token));
    }

    /// These answer with the value before the call: `std::optional<V>`. The `fast` forms spare its transfer.
    template <detail::CallToken Token = detail::Blocking>
    auto put(const K& key, const V& value, Token&& token = {}) const {
        return call<Taken>(putting(key, value, "always"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto putIfAbsent(const K& key, const V& value, Token&& token = {}) const {
        return call<Stored>(putting(key, value, "absent"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto putIfExists(const K& key, const V& value, Token&& token = {}) const {
        return call<Taken>(putting(key, value, "present"), std::forward<Token>(token));
    }
    template <detail::TokenNot<V> Token = detail::Blocking>
    auto replace(const K& key, const V& value, Token&& token = {}) const {
        return putIfExists(key, value, std::forward<Token>(token));
    }
    template <detail::TokenNot<V> Token = detail::Blocking>
    auto remove(const K& key, Token&& token = {}) const {
        return call<Taken>(running(anyReply, detail::scripts::mapRemove, Key{key}), std::forward<Token>(token));
    }

    /// Answers whether the key is new: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto fastPut(const K& key, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "HSET", Key{key}, Value{value}),
                                           std::forward<Token>(token));
    }

    /// These answer whether they wrote: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto fastPutIfAbsent(const K& key, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "HSETNX", Key{key}, Value{value}),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto fastPutIfExists(const K& key, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(
            running(anInteger, detail::scripts::mapCompareAndSet, Key{key}, "anything", "", "value", Value{value}),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto fastReplace(const K& key, const V& value, Token&& token = {}) const {
        return fastPutIfExists(key, value, std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto replace(const K& key, const V& expected, const V& update, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(running(anInteger, detail::scripts::mapCompareAndSet, Key{key}, "value",
                                                   Value{expected}, "value", Value{update}),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto remove(const K& key, const V& expected, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(
            running(anInteger, detail::scripts::mapCompareAndSet, Key{key}, "value", Value{expected}, "nothing", ""),
            std::forward<Token>(token));
    }

    /// These answer how many keys they removed: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    auto fastRemove(const K& key, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "HDEL", Key{key}), std::forward<Token>(token));
    }
    template <detail::RangeOf<K> Range = std::initializer_list<K>, detail::CallToken Token = detail::Blocking>
    auto fastRemoveAll(Range&& keys, Token&& token = {}) const {
        return writeValues<std::int64_t, K, KeyCodec>("HDEL", keys, std::forward<Token>(token));
    }

    /// Takes any range of pairs, such as a `std::map`.
    template <std::ranges::input_range Range = std::initializer_list<Entry>, detail::CallToken Token = detail::Blocking>
    auto putAll(Range&& entries, Token&& token = {}) const {
        return writeAll<void>(
            writing(anInteger, "HSET"), entries,
            [](detail::CommandTask& task, const auto& entry) {
                const auto& [key, value] = entry;
                append(task, Key{key});
                append(task, Value{value});
            },
            std::forward<Token>(token));
    }

    /// Adds to a value, or to 0, and answers with the sum: `V`. Integers stay exact. Redis writes a sum of doubles in
    /// its own way (`3` for `3.0`), which `get` reads but a comparison of bytes may not match.
    template <detail::CallToken Token = detail::Blocking>
    auto addAndGet(const K& key, const V& delta, Token&& token = {}) const
        requires(holdsIntegers || holdsDoubles)
    {
        return call<Sum>(writing(anyReply, holdsIntegers ? "HINCRBY" : "HINCRBYFLOAT", Key{key}, Value{delta}),
                         std::forward<Token>(token));
    }

    /// These read everything in one reply: a `std::vector` of `K`, `V` or `Entry`, or a `std::map<K, V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAllKeySet(Token&& token = {}) const {
        return call<detail::DecodeAll<KeyItem>>(reading(anArray, "HKEYS"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAllValues(Token&& token = {}) const {
        return call<detail::DecodeAll<ValueItem>>(reading(anArray, "HVALS"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAllEntrySet(Token&& token = {}) const {
        return call<detail::DecodeAll<EntryItem>>(reading(anArray, "HGETALL"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAllMap(Token&& token = {}) const {
        return call<detail::DecodeAll<EntryItem, std::map<K, V>>>(reading(anArray, "HGETALL"),
                                                                  std::forward<Token>(token));
    }

    /// Up to `count` different ones: `std::vector<K>` and `std::map<K, V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto randomKeys(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAll<KeyItem>>(reading(anArray, "HRANDFIELD", detail::Count{count}),
                                                std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto randomEntries(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAll<EntryItem, std::map<K, V>>>(
            reading(anArray, "HRANDFIELD", detail::Count{count}, "WITHVALUES"), std::forward<Token>(token));
    }

    /// Each is a `PagedRange` over the entries whose encoded key matches the glob `keyPattern`.
    [[nodiscard]] auto keySet(std::string keyPattern = "*", std::int64_t pageSize = defaultPageSize) const {
        return scan<detail::ValueItem<K, KeyCodec, 0, 2>>(std::move(keyPattern), pageSize);
    }
    [[nodiscard]] auto values(std::string keyPattern = "*", std::int64_t pageSize = defaultPageSize) const {
        return scan<detail::ValueItem<V, ValueCodec, 1, 2>>(std::move(keyPattern), pageSize);
    }
    [[nodiscard]] auto entrySet(std::string keyPattern = "*", std::int64_t pageSize = defaultPageSize) const {
        return scan<EntryItem>(std::move(keyPattern), pageSize);
    }

    [[nodiscard]] auto begin() const { return entrySet().begin(); }
    [[nodiscard]] auto end() const { return entrySet().end(); }

private:
    struct Found {
        std::map<K, V> operator()(const detail::Outcome& outcome) {
            const std::vector<detail::Reply>& values = outcome.reply.elements;
            if (values.size() != keys.size()) detail::throwMisshapenReply(*source);
            std::map<K, V> found;
            for (std::size_t index = 0; index < keys.size(); ++index) {
                const detail::ReplyWords value = wordsOf(values[index], 1, *source);
                if (!value.empty()) found.emplace(std::move(keys[index]), ValueItem::read(value, *source));
            }
            return found;
        }

        detail::SharedTarget source;
        std::vector<K> keys;
    };

    struct Sum {
        V operator()(const detail::Outcome& outcome) const {
            const detail::Reply& sum = outcome.reply;
            return detail::decodeFrom<V, ValueCodec>(sum.type == anInteger ? std::to_string(sum.integer) : sum.text,
                                                     *source);
        }

        detail::SharedTarget source;
    };

    [[nodiscard]] detail::CommandTask putting(const K& key, const V& value, std::string_view when) const {
        return running(anyReply, detail::scripts::mapPut, Key{key}, Value{value}, when);
    }

    template <class Item>
    [[nodiscard]] PagedRange<Item> scan(std::string keyPattern, std::int64_t pageSize) const {
        return PagedRange<Item>{{target(), "HSCAN", std::move(keyPattern), pageSize}};
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
