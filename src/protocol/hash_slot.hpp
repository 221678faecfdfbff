#pragma once

#include <cstdint>
#include <string_view>

namespace kvlease::detail {

inline constexpr std::uint16_t slotCount = 16384;

/// The cluster slot of a key or channel. Where it has a hash tag (`{tag}`), only the tag counts.
[[nodiscard]] std::uint16_t hashSlot(std::string_view key) noexcept;

}  // namespace kvlease::detail
