#include "core/text.hpp"

#include <fmt/core.h>

#include <cctype>

namespace kvlease::detail {

std::string quote(std::string_view name) {
    constexpr std::size_t longest = 200;
    std::string text = "\"";
    for (const char character : name.substr(0, longest)) {
        const auto byte = static_cast<unsigned char>(character);
        if (std::iscntrl(byte) != 0) {
            text += fmt::format("\\x{:02x}", byte);
        } else {
            text += character;
        }
    }
    return text + (name.size() > longest ? "...\"" : "\"");
}

}  // namespace kvlease::detail
