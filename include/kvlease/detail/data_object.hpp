#pragma once

// What the objects that hold users' values share: building requests from arguments that may be refused.

#include <kvlease/detail/items.hpp>
#include <kvlease/detail/task_series.hpp>
#include <kvlease/object.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(modernize-use-nodiscard): the answer to a write may be ignored
namespace kvlease::detail {

template <class Range, class T>
concept RangeOf = std::ranges::input_range<Range> && std::convertible_to<std::ranges::range_reference_t<Range>, T>;

/// A token, in a place where another overload takes a `V`.
template <class T, class V>
concept TokenNot = CallToken<T> && (std::is_arithmetic_v<V> || !std::convertible_to<T, V>);

// The parts of a request. `append` adds one to a task, or sets its refusal.

template <class T, class C>
struct Encoded {
    const T& value;
};

/// A number of items, which cannot be negative.
struct Count {
    std::int64_t value;
};

/// It must be positive, and is sent in milliseconds.
struct TimeToLive {
    Duration value;
};

/// It must not be NaN.
struct Score {
    double value;
    bool inclusive = true;
};

/// The names of further objects, at least one, which on a cluster must be in the slot of `beside`.
struct OtherKeys {
    const Target& beside;
    const std::vector<std::string>& names;
};

inline void append(CommandTask& task, std::string_view word) { task.request.arguments.add(word); }
inline void append(CommandTask& task, std::int64_t number) { task.request.arguments.add(number); }
void append(CommandTask& task, Count count);
void append(CommandTask& task, TimeToLive timeToLive);
void append(CommandTask& task, Score score);
void append(CommandTask& task, OtherKeys others);

template <class T, class C>
void append(CommandTask& task, Encoded<T, C> part) {
    if (!task.refusal) task.refusal = encodeInto<T, C>(task.request.arguments, part.value);
}

template <class T, class C, class Range>
void appendEach(CommandTask& task, Range&& values) {
    for (auto&& value : values) append(task, Encoded<T, C>{value});
}

struct DecodeZero {
    bool operator()(const Outcome& outcome) const noexcept { return outcome.reply.integer == 0; }
};

struct DecodeNotNil {
    bool operator()(const Outcome& outcome) const noexcept { return outcome.reply.type != Reply::Type::nil; }
};

struct DecodeOptionalInteger {
    std::optional<std::int64_t> operator()(const Outcome& outcome) const noexcept {
        return outcome.reply.type == Reply::Type::integer ? std::optional{outcome.reply.integer} : std::nullopt;
    }
};

/// Whether an array has neither nil nor 0.
struct DecodeAllPresent {
    bool operator()(const Outcome& outcome) const noexcept;
};

/// Stands in for a command that would have no items, which Redis refuses. Its reply has no number or element.
[[nodiscard]] CommandTask nothingToDo(const Target& target);

/// A write of any number of items, in as few commands as Redis 6.2's limit of 2^20 words allows.
class BulkWrite {
public:
    static constexpr std::uint32_t maxItemWords = 1'000'000;

    /// Each command starts as `head` does.
    BulkWrite(SharedTarget target, CommandTask head);

    /// Where the next item goes.
    [[nodiscard]] CommandTask& forNextItem();
    /// At least one. If any item was refused, only that refusal.
    [[nodiscard]] std::vector<CommandTask> takeTasks();

private:
    CommandTask head_;
    std::vector<CommandTask> tasks_;
};

/// Reads follow `readMode`. No write is resent: even a repeated `SET` could undo what another client did in between.
class DataObject : public RExpirable {
public:
    using RExpirable::RExpirable;

protected:
    static constexpr Reply::Type anInteger = Reply::Type::integer;
    static constexpr Reply::Type aText = Reply::Type::text;
    static constexpr Reply::Type anArray = Reply::Type::array;
    static constexpr Reply::Type anyReply = Reply::Type::nil;

    /// The command `name key parts...`.
    template <class... Parts>
    [[nodiscard]] CommandTask reading(Reply::Type expected, std::string_view name, const Parts&... parts) const {
        return taskOf(Request::onKey(Resend::harmless, name, key()).followingReadMode(), expected, parts...);
    }

    template <class... Parts>
    [[nodiscard]] CommandTask writing(Reply::Type expected, std::string_view name, const Parts&... parts) const {
        return taskOf(Request::onKey(Resend::unsafe, name, key()), expected, parts...);
    }

    /// A write by a script that takes a list of requests.
    template <class... Parts>
    [[nodiscard]] CommandTask running(Reply::Type expected, const Script& script, const Parts&... parts) const {
        return taskOf(Request::run(script, Resend::unsafe, key()), expected, parts...);
    }

    template <class... Parts>
    [[nodiscard]] static CommandTask taskOf(Request request, Reply::Type expected, const Parts&... parts) {
        CommandTask task{.request = std::move(request).expecting(expected)};
        (append(task, parts), ...);
        return task;
    }

    [[nodiscard]] OtherKeys others(const std::vector<std::string>& names) const noexcept { return {*target(), names}; }

    /// `perform`, with a decoder that is given this object's target if it needs one.
    template <class Decode, class Token>
    auto call(CommandTask task, Token&& token) const {
        if constexpr (std::is_empty_v<Decode>) {
            return perform<Decode>(std::move(task), std::forward<Token>(token));
        } else {
            return perform(std::move(task), std::forward<Token>(token), Decode{target()});
        }
    }

    /// Sends `head` with all of `items`, each added by `appendItem(task, item)`.
    template <class Result, class Range, class AppendItem, class Token>
    auto writeAll(CommandTask head, Range&& items, AppendItem appendItem, Token&& token) const {
        BulkWrite bulk{target(), std::move(head)};
        for (auto&& item : items) appendItem(bulk.forNextItem(), item);
        return driveSeries<Result>(bulk.takeTasks(), std::forward<Token>(token));
    }

    /// The command `name key values...`.
    template <class Result, class T, class C, class Range, class Token>
    auto writeValues(std::string_view name, Range&& values, Token&& token) const {
        return writeAll<Result>(
            writing(anInteger, name), values,
            [](CommandTask& task, const T& value) { append(task, Encoded<T, C>{value}); }, std::forward<Token>(token));
    }

    /// The same for a read that answers with an array, or with nil if there are no values.
    template <class T, class C, class Range>
    [[nodiscard]] CommandTask readingEach(std::string_view name, Range&& values) const {
        CommandTask task = reading(anArray, name);
        const std::uint32_t headWords = task.request.arguments.count();
        appendEach<T, C>(task, values);
        if (task.refusal || task.request.arguments.count() > headWords) return task;
        return nothingToDo(*target());
    }
};

/// A data object of many items. `lengthCommand` counts them.
class Collection : public DataObject {
public:
    /// `std::int64_t`.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto size(Token&& token = {}) const {
        return call<DecodeInteger>(reading(anInteger, lengthCommand_), std::forward<Token>(token));
    }

    /// `bool`.
    template <CallToken Token = Blocking>
    [[nodiscard]] auto isEmpty(Token&& token = {}) const {
        return call<DecodeZero>(reading(anInteger, lengthCommand_), std::forward<Token>(token));
    }

    template <CallToken Token = Blocking>
    auto clear(Token&& token = {}) const {
        return call<DecodeNothing>(writing(anInteger, "UNLINK"), std::forward<Token>(token));
    }

protected:
    Collection(SharedTarget target, std::string_view lengthCommand) noexcept
        : DataObject{std::move(target)}, lengthCommand_{lengthCommand} {}

    /// Removes the items that are, or are not, among `values`, and answers whether there were any: `bool`.
    template <class T, class C, class Range, class Token>
    auto filter(bool keepsListed, Range&& values, Token&& token) const {
        CommandTask task = taskOf(Request::runAlone(scripts::collectionFilter, Resend::unsafe, key()), anInteger,
                                  lengthCommand_, keepsListed ? "keep" : "remove");
        appendEach<T, C>(task, values);
        return call<DecodeNonZero>(std::move(task), std::forward<Token>(token));
    }

private:
    std::string_view lengthCommand_;
};

/// `source` as `kind`, with the key of the object `name` as its side key. Sets `refusal` if one request cannot use
/// both.
[[nodiscard]] SharedTarget pairedWith(const Target& source, const Kind& kind, const std::string& name,
                                      Failure& refusal);

inline constexpr Kind bucketKind{.noun = "bucket"};
inline constexpr Kind atomicLongKind{.noun = "atomic long"};
inline constexpr Kind mapKind{.noun = "map"};
inline constexpr Kind setKind{.noun = "set"};
inline constexpr Kind listKind{.noun = "list"};
inline constexpr Kind queueKind{.noun = "queue"};
inline constexpr Kind dequeKind{.noun = "deque"};
inline constexpr Kind sortedSetKind{.noun = "sorted set"};

}  // namespace kvlease::detail

/// `size()` asks the server, so it need not be the number of items that a pass gives.
template <std::derived_from<kvlease::detail::Collection> T>
inline constexpr bool std::ranges::disable_sized_range<T> = true;
// NOLINTEND(modernize-use-nodiscard)
