#include "protocol/resp_writer.hpp"

#include "core/text.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace kvlease::detail {

namespace {

void writeLength(std::string& output, char marker, std::size_t length) {
    std::array<char, 24> line{marker};
    char* end = std::to_chars(line.data() + 1, line.data() + line.size() - 2, length).ptr;
    *end++ = '\r';
    *end++ = '\n';
    output.append(line.data(), static_cast<std::size_t>(end - line.data()));
}

}  // namespace

void writeArrayHeader(std::string& output, std::size_t words) { writeLength(output, '*', words); }

void writeWord(std::string& output, std::string_view word) {
    writeLength(output, '$', word.size());
    output += word;
    output += "\r\n";
}

void writeCommand(std::string& output, const Words& words) {
    writeArrayHeader(output, words.count());
    output += words.encoded();
}

Words& Words::add(std::string_view word) {
    constexpr std::size_t roomForNext = 24;  // the framing, and a number after it
    if (encoded_.empty()) encoded_.reserve(word.size() + roomForNext);
    writeWord(encoded_, word);
    ++count_;
    return *this;
}

Words& Words::add(const Words& words) {
    encoded_ += words.encoded_;
    count_ += words.count_;
    return *this;
}

std::string_view Words::front() const noexcept {
    const auto [header, rest] = splitOnce(encoded_, "\r\n");
    return header.empty() ? header : rest.substr(0, parseNumber<std::size_t>(header.substr(1)).value_or(0));
}

Words& Words::add(std::int64_t number) {
    const fmt::format_int digits{number};
    return add(std::string_view{digits.data(), digits.size()});
}

}  // namespace kvlease::detail
