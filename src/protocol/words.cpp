#include <kvlease/detail/request.hpp>

#include "core/text.hpp"
#include "protocol/resp_writer.hpp"

#include <fmt/format.h>

namespace kvlease::detail {

Words& Words::add(std::string_view word) {
    constexpr std::size_t roomForNext = 64;  // the framing, and a name or a few numbers after it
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
