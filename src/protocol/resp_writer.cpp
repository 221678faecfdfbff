#include "protocol/resp_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace kvlease::detail {

namespace {

constexpr std::size_t longestLengthLine = 24;

char* endLine(char* end) noexcept {
    *end++ = '\r';
    *end++ = '\n';
    return end;
}

char* putLength(char* line, char marker, std::size_t length) noexcept {
    *line = marker;
    return endLine(std::to_chars(line + 1, line + longestLengthLine - 2, length).ptr);
}

}  // namespace

void writeArrayHeader(std::string& output, std::size_t words) {
    std::array<char, longestLengthLine> line;
    output.append(line.data(), putLength(line.data(), '*', words) - line.data());
}

void writeWord(std::string& output, std::string_view word) {
    // A short word is framed on the stack, because one append costs less than three.
    constexpr std::size_t longestShortWord = 64;
    std::array<char, longestLengthLine + longestShortWord + 2> framed;
    char* end = putLength(framed.data(), '$', word.size());
    const bool isShort = word.size() <= longestShortWord;
    if (isShort) end = endLine(std::ranges::copy(word, end).out);
    output.append(framed.data(), end - framed.data());
    if (!isShort) output.append(word).append("\r\n");
}

void writeCommand(std::string& output, const Words& words) {
    writeArrayHeader(output, words.count());
    output += words.encoded();
}

}  // namespace kvlease::detail
