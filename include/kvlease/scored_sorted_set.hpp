#pragma once

#include <kvlease/detail/data_object.hpp>
#include <kvlease/paged_range.hpp>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease {

template <class V>
struct ScoredEntry {
    V value;
    double score = 0;

    bool operator==(const ScoredEntry&) const = default;
};

/// Members in the order of their scores, shared with Java Redisson's `RScoredSortedSet`. Members are compared by their
/// bytes, which also break ties. A score may be infinite, but not NaN. Ranks start at 0, and a negative one counts
/// from the end. On a cluster, the sets of one call must share a hash tag.
///
/// It is a range of members, lowest first. A pass goes by rank, so it skips or repeats members if others come or go
/// below that rank meanwhile.
template <class V, Codec<V> C = DefaultCodec<V>>
class RScoredSortedSet : public detail::Collection {
public:
    using Entry = ScoredEntry<V>;

private:
    using Value = detail::Encoded<V, C>;
    using Score = detail::Score;
    using Item = detail::ValueItem<V, C>;
    using ScoreItem = detail::ValueItem<double, DoubleCodec>;
    using EntryItem = detail::PairItem<Entry, Item, ScoreItem>;
    using ValueOfEntry = detail::ValueItem<V, C, 0, 2>;
    using ScoreOfEntry = detail::ValueItem<double, DoubleCodec, 1, 2>;
    using Values = detail::DecodeAll<Item>;
    using Entries = detail::DecodeAll<EntryItem>;
    using Names = std::vector<std::string>;

public:
    explicit RScoredSortedSet(detail::SharedTarget target) noexcept : Collection{std::move(target), "ZCARD"} {}

    /// Adds a member or sets its score, and answers whether it is new: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto add(double score, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "ZADD", Score{score}, Value{value}),
                                           std::forward<Token>(token));
    }

    /// These answer whether they changed anything: `bool`. The last two also add a member that is absent.
    template <detail::CallToken Token = detail::Blocking>
    auto addIfAbsent(double score, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(addingIf("NX", score, value), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addIfExists(double score, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(addingIf("XX", score, value), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addIfGreater(double score, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(addingIf("GT", score, value), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto addIfLess(double score, const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(addingIf("LT", score, value), std::forward<Token>(token));
    }

    /// Takes any range of pairs of a member and its score, and answers how many are new: `std::int64_t`.
    template <std::ranges::input_range Range = std::initializer_list<Entry>, detail::CallToken Token = detail::Blocking>
    auto addAll(Range&& entries, Token&& token = {}) const {
        return writeAll<std::int64_t>(
            writing(anInteger, "ZADD"), entries,
            [](detail::CommandTask& task, const auto& entry) {
                const auto& [value, score] = entry;
                append(task, Score{static_cast<double>(score)});
                append(task, Value{value});
            },
            std::forward<Token>(token));
    }

    /// Adds to a member's score, or to 0, and answers with the sum: `double`.
    template <detail::CallToken Token = detail::Blocking>
    auto addScore(const V& value, double delta, Token&& token = {}) const {
        return call<Sum>(writing(aText, "ZINCRBY", Score{delta}, Value{value}), std::forward<Token>(token));
    }

    /// These answer whether the set changed: `bool`.
    template <detail::CallToken Token = detail::Blocking>
    auto remove(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNonZero>(writing(anInteger, "ZREM", Value{value}), std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto removeAll(Range&& values, Token&& token = {}) const {
        return writeValues<bool, V, C>("ZREM", values, std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    auto retainAll(Range&& values, Token&& token = {}) const {
        return filter<V, C>(true, values, std::forward<Token>(token));
    }

    /// `bool`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto contains(const V& value, Token&& token = {}) const {
        return call<detail::DecodeNotNil>(reading(anyReply, "ZSCORE", Value{value}), std::forward<Token>(token));
    }
    template <detail::RangeOf<V> Range = std::initializer_list<V>, detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto containsAll(Range&& values, Token&& token = {}) const {
        return call<detail::DecodeAllPresent>(readingEach<V, C>("ZMSCORE", values), std::forward<Token>(token));
    }

    /// `std::optional<double>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto getScore(const V& value, Token&& token = {}) const {
        return call<detail::DecodeOptional<ScoreItem>>(reading(anyReply, "ZSCORE", Value{value}),
                                                       std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto firstScore(Token&& token = {}) const {
        return call<detail::DecodeOptional<ScoreOfEntry>>(entryAt(0), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto lastScore(Token&& token = {}) const {
        return call<detail::DecodeOptional<ScoreOfEntry>>(entryAt(-1), std::forward<Token>(token));
    }

    /// From the lowest score, and from the highest: `std::optional<std::int64_t>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto rank(const V& value, Token&& token = {}) const {
        return call<detail::DecodeOptionalInteger>(reading(anyReply, "ZRANK", Value{value}),
                                                   std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto revRank(const V& value, Token&& token = {}) const {
        return call<detail::DecodeOptionalInteger>(reading(anyReply, "ZREVRANK", Value{value}),
                                                   std::forward<Token>(token));
    }

    /// A `std::optional` of `V` or `Entry`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto first(Token&& token = {}) const {
        return call<detail::DecodeOptional<ValueOfEntry>>(entryAt(0), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto last(Token&& token = {}) const {
        return call<detail::DecodeOptional<ValueOfEntry>>(entryAt(-1), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto firstEntry(Token&& token = {}) const {
        return call<detail::DecodeOptional<EntryItem>>(entryAt(0), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto lastEntry(Token&& token = {}) const {
        return call<detail::DecodeOptional<EntryItem>>(entryAt(-1), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollFirst(Token&& token = {}) const {
        return call<detail::DecodePopped<ValueOfEntry>>(writing(anArray, "ZPOPMIN"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollLast(Token&& token = {}) const {
        return call<detail::DecodePopped<ValueOfEntry>>(writing(anArray, "ZPOPMAX"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollFirstEntry(Token&& token = {}) const {
        return call<detail::DecodePopped<EntryItem>>(writing(anArray, "ZPOPMIN"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollLastEntry(Token&& token = {}) const {
        return call<detail::DecodePopped<EntryItem>>(writing(anArray, "ZPOPMAX"), std::forward<Token>(token));
    }

    /// These take up to `count`, the outermost first: a `std::vector` of `V` or `Entry`.
    template <detail::CallToken Token = detail::Blocking>
    auto pollFirst(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAllPopped<ValueOfEntry>>(writing(anArray, "ZPOPMIN", detail::Count{count}),
                                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollLast(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAllPopped<ValueOfEntry>>(writing(anArray, "ZPOPMAX", detail::Count{count}),
                                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollFirstEntries(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAllPopped<EntryItem>>(writing(anArray, "ZPOPMIN", detail::Count{count}),
                                                        std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto pollLastEntries(std::int64_t count, Token&& token = {}) const {
        return call<detail::DecodeAllPopped<EntryItem>>(writing(anArray, "ZPOPMAX", detail::Count{count}),
                                                        std::forward<Token>(token));
    }

    /// Every member, in one reply: `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readAll(Token&& token = {}) const {
        return valueRange(0, -1, std::forward<Token>(token));
    }

    /// By rank, both ends included: a `std::vector` of `V` or `Entry`. The reversed forms rank from the highest.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRange(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return call<Values>(reading(anArray, "ZRANGE", first, last), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRangeReversed(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return call<Values>(reading(anArray, "ZRANGE", first, last, "REV"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRange(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return call<Entries>(reading(anArray, "ZRANGE", first, last, "WITHSCORES"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRangeReversed(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return call<Entries>(reading(anArray, "ZRANGE", first, last, "REV", "WITHSCORES"), std::forward<Token>(token));
    }

    /// By score. The reversed forms also take the lower bound first.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRange(double min, bool minInclusive, double max, bool maxInclusive,
                                  Token&& token = {}) const {
        return call<Values>(between({min, minInclusive}, {max, maxInclusive}), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRangeReversed(double min, bool minInclusive, double max, bool maxInclusive,
                                          Token&& token = {}) const {
        return call<Values>(between({max, maxInclusive}, {min, minInclusive}, "REV"), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRange(double min, bool minInclusive, double max, bool maxInclusive,
                                  Token&& token = {}) const {
        return call<Entries>(between({min, minInclusive}, {max, maxInclusive}, "WITHSCORES"),
                             std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRangeReversed(double min, bool minInclusive, double max, bool maxInclusive,
                                          Token&& token = {}) const {
        return call<Entries>(between({max, maxInclusive}, {min, minInclusive}, "REV", "WITHSCORES"),
                             std::forward<Token>(token));
    }

    /// The same, but at most `count` of them after the first `offset`. A negative `count` is no limit.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRange(double min, bool minInclusive, double max, bool maxInclusive, std::int64_t offset,
                                  std::int64_t count, Token&& token = {}) const {
        return call<Values>(between({min, minInclusive}, {max, maxInclusive}, "LIMIT", detail::Count{offset}, count),
                            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto valueRangeReversed(double min, bool minInclusive, double max, bool maxInclusive,
                                          std::int64_t offset, std::int64_t count, Token&& token = {}) const {
        return call<Values>(
            between({max, maxInclusive}, {min, minInclusive}, "REV", "LIMIT", detail::Count{offset}, count),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRange(double min, bool minInclusive, double max, bool maxInclusive, std::int64_t offset,
                                  std::int64_t count, Token&& token = {}) const {
        return call<Entries>(
            between({min, minInclusive}, {max, maxInclusive}, "LIMIT", detail::Count{offset}, count, "WITHSCORES"),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto entryRangeReversed(double min, bool minInclusive, double max, bool maxInclusive,
                                          std::int64_t offset, std::int64_t count, Token&& token = {}) const {
        return call<Entries>(between({max, maxInclusive}, {min, minInclusive}, "REV", "LIMIT", detail::Count{offset},
                                     count, "WITHSCORES"),
                             std::forward<Token>(token));
    }

    /// These answer how many members are, or were, in the range: `std::int64_t`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto count(double min, bool minInclusive, double max, bool maxInclusive, Token&& token = {}) const {
        return call<detail::DecodeInteger>(
            reading(anInteger, "ZCOUNT", Score{min, minInclusive}, Score{max, maxInclusive}),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeRangeByScore(double min, bool minInclusive, double max, bool maxInclusive, Token&& token = {}) const {
        return call<detail::DecodeInteger>(
            writing(anInteger, "ZREMRANGEBYSCORE", Score{min, minInclusive}, Score{max, maxInclusive}),
            std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto removeRangeByRank(std::int64_t first, std::int64_t last, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "ZREMRANGEBYRANK", first, last),
                                           std::forward<Token>(token));
    }

    /// These combine this set with the named ones, adding up scores, and change nothing: `std::vector<V>`.
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readUnion(const Names& names, Token&& token = {}) const {
        return call<Values>(combining("ZUNION", names), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readIntersection(const Names& names, Token&& token = {}) const {
        return call<Values>(combining("ZINTER", names), std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    [[nodiscard]] auto readDiff(const Names& names, Token&& token = {}) const {
        return call<Values>(combining("ZDIFF", names), std::forward<Token>(token));
    }

    /// These overwrite this set with a combination of the named ones, and answer with its size: `std::int64_t`.
    /// As in Redisson, its own members count only if it is named too.
    template <detail::CallToken Token = detail::Blocking>
    auto unionWith(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "ZUNIONSTORE", std::ssize(names), others(names)),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto intersection(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "ZINTERSTORE", std::ssize(names), others(names)),
                                           std::forward<Token>(token));
    }
    template <detail::CallToken Token = detail::Blocking>
    auto diff(const Names& names, Token&& token = {}) const {
        return call<detail::DecodeInteger>(writing(anInteger, "ZDIFFSTORE", std::ssize(names), others(names)),
                                           std::forward<Token>(token));
    }

    [[nodiscard]] PagedRange<Item> values(std::int64_t pageSize = defaultPageSize) const {
        return PagedRange<Item>{{.source = target(), .command = "ZRANGE", .pageSize = pageSize}};
    }
    [[nodiscard]] PagedRange<EntryItem> entries(std::int64_t pageSize = defaultPageSize) const {
        return PagedRange<EntryItem>{
            {.source = target(), .command = "ZRANGE", .pageSize = pageSize, .withScores = true}};
    }

    [[nodiscard]] auto begin() const { return values().begin(); }
    [[nodiscard]] auto end() const { return values().end(); }

private:
    struct Sum {
        double operator()(const detail::Outcome& outcome) const {
            return ScoreItem::read({&outcome.reply, 1}, *source);
        }

        detail::SharedTarget source;
    };

    [[nodiscard]] detail::CommandTask addingIf(std::string_view condition, double score, const V& value) const {
        return writing(anInteger, "ZADD", condition, "CH", Score{score}, Value{value});
    }

    [[nodiscard]] detail::CommandTask entryAt(std::int64_t rank) const {
        return reading(anArray, "ZRANGE", rank, rank, "WITHSCORES");
    }

    template <class... Options>
    [[nodiscard]] detail::CommandTask between(Score from, Score to, const Options&... options) const {
        return reading(anArray, "ZRANGE", from, to, "BYSCORE", options...);
    }

    [[nodiscard]] detail::CommandTask combining(std::string_view command, const Names& names) const {
        detail::Request request =
            detail::Request::command(detail::Resend::harmless, command, std::ssize(names) + 1, key());
        request.keys.add(key());
        return taskOf(std::move(request).followingReadMode(), anArray, others(names));
    }
};

}  // namespace kvlease
// NOLINTEND(modernize-use-nodiscard)
