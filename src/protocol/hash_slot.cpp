#include "protocol/hash_slot.hpp"

#include "core/text.hpp"

#include <boost/crc.hpp>

namespace kvlease::detail {

std::uint16_t hashSlot(std::string_view key) noexcept {
    const std::string_view afterBrace = splitOnce(key, "{").second;
    const std::string_view tag = splitOnce(afterBrace, "}").first;
    const std::string_view hashed = !tag.empty() && tag.size() < afterBrace.size() ? tag : key;
    boost::crc_xmodem_t checksum;
    checksum.process_bytes(hashed.data(), hashed.size());
    return static_cast<std::uint16_t>(checksum.checksum() % slotCount);
}

}  // namespace kvlease::detail
