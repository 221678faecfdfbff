#pragma once

// Decoders for replies that hold users' values. An `Item` says how `width` words of a reply make one `Type`.

#include <kvlease/detail/coding.hpp>
#include <kvlease/detail/driver.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kvlease::detail {

using ReplyWords = std::span<const Reply>;

/// None for nil, an array's elements, or else the reply itself. Throws `errc::protocolError` unless they are text, and
/// a multiple of `width` in number.
[[nodiscard]] ReplyWords wordsOf(const Reply& reply, std::size_t width, const Target& source);

[[noreturn]] void throwMisshapenReply(const Target& source);

/// Word `Index` of every `Width`.
template <class T, class C, std::size_t Index = 0, std::size_t Width = 1>
struct ValueItem {
    using Type = T;
    static constexpr std::size_t width = Width;

    [[nodiscard]] static T read(ReplyWords words, const Target& source) {
        return decodeFrom<T, C>(words[Index].text, source);
    }
};

template <class Pair, class First, class Second>
struct PairItem {
    using Type = Pair;
    static constexpr std::size_t width = 2;

    [[nodiscard]] static Pair read(ReplyWords words, const Target& source) {
        return {First::read(words, source), Second::read(words.subspan(1), source)};
    }
};

/// Items that a command took out of Redis and that do not decode. They go to the list `{key}:undecodable`, with a
/// warning; if that fails, the warning has their bytes.
class Undecodables {
public:
    void add(ReplyWords item, const Error& error);

    [[nodiscard]] bool empty() const noexcept { return words_.empty(); }
    /// Saves them, and then fails with `errc::undecodable`.
    [[nodiscard]] FollowUp saveAndFail(const SharedTarget& source) &&;
    void saveInBackground(const SharedTarget& source) &&;

private:
    std::vector<std::string> words_;
    std::string firstError_;
};

template <class Item>
struct DecodeOptional {
    std::optional<typename Item::Type> operator()(const Outcome& outcome) const {
        const ReplyWords words = wordsOf(outcome.reply, Item::width, *source);
        if (words.empty()) return std::nullopt;
        return Item::read(words, *source);
    }

    SharedTarget source;
};

template <class Item, class Container = std::vector<typename Item::Type>>
struct DecodeAll {
    Container operator()(const Outcome& outcome) const {
        ReplyWords words = wordsOf(outcome.reply, Item::width, *source);
        Container items;
        if constexpr (requires { items.reserve(0); }) items.reserve(words.size() / Item::width);
        for (; !words.empty(); words = words.subspan(Item::width))
            items.insert(items.end(), Item::read(words, *source));
        return items;
    }

    SharedTarget source;
};

/// For an item that Redis no longer has. If it does not decode, it is saved and the call fails.
template <class Item>
struct DecodePopped {
    std::optional<typename Item::Type> operator()(const Outcome& outcome) const {
        const ReplyWords words = wordsOf(outcome.reply, Item::width, *source);
        if (words.empty()) return std::nullopt;
        try {
            return Item::read(words, *source);
        } catch (const Error& error) {
            Undecodables rejects;
            rejects.add(words, error);
            throw std::move(rejects).saveAndFail(source);
        }
    }

    SharedTarget source;
};

/// As `DecodePopped`, but a failure would lose the good items, so the call fails only if there is none.
template <class Item>
struct DecodeAllPopped {
    std::vector<typename Item::Type> operator()(const Outcome& outcome) const {
        ReplyWords words = wordsOf(outcome.reply, Item::width, *source);
        std::vector<typename Item::Type> items;
        items.reserve(words.size() / Item::width);
        Undecodables rejects;
        for (; !words.empty(); words = words.subspan(Item::width)) {
            try {
                items.push_back(Item::read(words, *source));
            } catch (const Error& error) {
                rejects.add(words.first(Item::width), error);
            }
        }
        if (rejects.empty()) return items;
        if (items.empty()) throw std::move(rejects).saveAndFail(source);
        std::move(rejects).saveInBackground(source);
        return items;
    }

    SharedTarget source;
};

}  // namespace kvlease::detail
