#pragma once

// Makes replies, and reads back what was written to the wire.

#include "protocol/reply_reader.hpp"
#include "protocol/resp_writer.hpp"

#include <string>
#include <utility>
#include <vector>

namespace kvlease::detail::test {

using Strings = std::vector<std::string>;

inline Reply integer(std::int64_t value) { return {.type = Reply::Type::integer, .integer = value}; }
inline Reply text(std::string value) { return {.type = Reply::Type::text, .text = std::move(value)}; }
inline Reply error(std::string value) { return {.type = Reply::Type::error, .text = std::move(value)}; }
inline Reply array(std::vector<Reply> elements) {
    return {.type = Reply::Type::array, .elements = std::move(elements)};
}

/// The words of each command in `bytes`.
inline std::vector<Strings> commandsIn(std::string_view bytes) {
    std::vector<Reply> replies;
    ReplyReader{}.feed(bytes, replies).throwIfSet();
    std::vector<Strings> commands;
    for (const Reply& reply : replies) {
        Strings& words = commands.emplace_back();
        for (const Reply& word : reply.elements) words.push_back(word.text);
    }
    return commands;
}

inline Strings wordsOf(const Words& words) {
    std::string bytes;
    writeCommand(bytes, words);
    return commandsIn(bytes).front();
}

}  // namespace kvlease::detail::test
