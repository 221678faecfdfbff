#include <kvlease/codec.hpp>

#include "core/text.hpp"

#include <kvlease/detail/coding.hpp>

#include <fmt/core.h>
#include <boost/nowide/utf/utf.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <exception>

namespace kvlease {

namespace {

// Kryo5's output starts with a type number. Those past the last control character are a tab and a line feed.
constexpr char lastKryoControl = '\x08';
constexpr char lastKryoType = '\x0a';

bool startsWithKryoType(std::string_view bytes, char last) noexcept {
    return !bytes.empty() && bytes.front() > '\0' && bytes.front() <= last;
}

template <class... Format>
std::string doubleToText(double number, Format... format) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number, format...).ptr};
}

std::string describeCaught() {
    try {
        throw;
    } catch (const std::exception& error) {
        return error.what();
    } catch (...) {
        return "the codec threw";
    }
}

/// Eight bytes at a time, which makes checking most text several times as fast.
const char* skipAscii(const char* next, const char* end) noexcept {
    constexpr std::uint64_t highBits = 0x8080808080808080;
    for (std::uint64_t word = 0; end - next >= std::ptrdiff_t{sizeof word}; next += sizeof word) {
        std::memcpy(&word, next, sizeof word);
        if ((word & highBits) != 0) break;
    }
    return next;
}

}  // namespace

std::string_view StringCodec::encode(std::string_view text) {
    namespace utf = boost::nowide::utf;
    if (startsWithKryoType(text, lastKryoControl)) {
        throw std::invalid_argument{"text cannot start with U+0001 to U+0008; ByteArrayCodec takes any bytes"};
    }
    for (const auto* next = text.begin(); (next = skipAscii(next, text.end())) != text.end();) {
        const auto offset = next - text.begin();
        const utf::code_point character = utf::utf_traits<char>::decode(next, text.end());
        if (character == utf::illegal || character == utf::incomplete) {
            throw std::invalid_argument{fmt::format("byte {} is not UTF-8; ByteArrayCodec takes any bytes", offset)};
        }
    }
    return text;
}

std::int64_t LongCodec::parse(std::string_view bytes) {
    if (const auto number = detail::parseNumber<std::int64_t>(bytes)) return *number;
    throw std::invalid_argument{"it is not a 64-bit integer in decimal"};
}

std::string DoubleCodec::encode(double number) {
    if (std::isnan(number)) return "NaN";
    if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
    if (number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7)) {
        const std::string plain = doubleToText(number, std::chars_format::fixed);
        return detail::contains(plain, ".") ? plain : plain + ".0";
    }
    std::string text = doubleToText(number, std::chars_format::scientific);
    // Java writes at least two digits, and the nearest two: 4.9E-324, not 5.0E-324.
    if (!detail::contains(text, ".")) text = doubleToText(number, std::chars_format::scientific, 1);
    const auto [digits, exponent] = detail::splitOnce(text, "e");
    return fmt::format("{}E{}", digits, std::stoi(std::string{exponent}));
}

double DoubleCodec::decode(std::string_view bytes) {
    double number = 0;
    const char* const end = bytes.data() + bytes.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it
    const auto [stop, error] = std::from_chars(bytes.data(), end, number);
    if (error != std::errc{} || stop != end) throw std::invalid_argument{"it is not a double in decimal"};
    return number;
}

namespace detail {

Failure unencodable() { return {errc::invalidArgument, "an argument cannot be encoded: " + describeCaught()}; }

void throwUndecodable(std::string_view bytes, const Target& source) {
    const std::string_view suspicion = startsWithKryoType(bytes, lastKryoType)
                                           ? "They look like the output of"
                                           : "If they come from Java, it may be using";
    throw Error{errc::undecodable,
                fmt::format("{}: {} bytes do not decode ({}). {} Kryo5, Redisson's default codec, which must be "
                            "changed on the Java side",
                            source.describe(), bytes.size(), describeCaught(), suspicion)};
}

}  // namespace detail

}  // namespace kvlease
