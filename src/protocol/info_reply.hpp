#pragma once

#include "core/text.hpp"

#include <string_view>
#include <tuple>

namespace kvlease::detail {

/// The value of one `name:value` line of an INFO reply, or nothing.
[[nodiscard]] constexpr std::string_view infoField(std::string_view info, std::string_view name) noexcept {
    while (!info.empty()) {
        std::string_view line;
        std::tie(line, info) = splitOnce(info, "\r\n");
        if (const auto [key, value] = splitOnce(line, ":"); key == name) return value;
    }
    return {};
}

}  // namespace kvlease::detail
