#include "protocol/resp_writer.hpp"

#include "core/text.hpp"

#include <fmt/format.h>

namespace kvlease::detail {

namespace {

void writeLength(std::string& output, char marker, std::size_t length) {
    const fmt::format_int digits{length};
    output += marker;
    output.append(digits.data(), digits.size());
    output += "\r\n";
}

}  // namespace

void writeArrayHeader(std::string& output, std::size_t words) { writeLength(output, '*', words); }

void writeWord(std::string& output, std::string_view word) {
    constexpr std::size_t framing = 16;
    output.reserve(output.size() + word.size() + framing);
    writeLength(output, '$', word.size());
    output += word;
    output += "\r\n";
}

void writeCommand(std::string& output, const Words& words) {
    writeArrayHeader(output, words.count());
    output += words.encoded();
}

Words& Words::add(std::string_view word) {
    writeWord(encoded_, word);
    ++count_;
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
