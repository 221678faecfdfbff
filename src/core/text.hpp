#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease::detail {

/// Empty unless the whole of `text` is a number that fits.
template <std::integral Number>
[[nodiscard]] std::optional<Number> parseNumber(std::string_view text, int base = 10) noexcept {
    Number number{};
    const char* const end = text.data() + text.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `end` bounds it
    const auto [stop, error] = std::from_chars(text.data(), end, number, base);
    if (error != std::errc{} || stop != end) return std::nullopt;
    return number;
}

/// The text before and after the first `separator`. Without one, all of it and nothing.
[[nodiscard]] constexpr std::pair<std::string_view, std::string_view> splitOnce(std::string_view text,
                                                                                std::string_view separator) noexcept {
    const std::size_t position = text.find(separator);
    if (position == std::string_view::npos) return {text, {}};
    return {text.substr(0, position), text.substr(position + separator.size())};
}

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) noexcept {
    return text.find(part) != std::string_view::npos;
}

/// A user's name for a message: in quotes, cut short, and with control characters escaped.
[[nodiscard]] std::string quote(std::string_view name);

}  // namespace kvlease::detail
