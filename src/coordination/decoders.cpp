#include <kvlease/detail/decoders.hpp>

#include "core/text.hpp"

#include <fmt/core.h>

namespace kvlease::detail {

std::int64_t storedInteger(const Reply& reply, const Target& source) {
    if (reply.type == Reply::Type::nil || reply.type == Reply::Type::integer) return reply.integer;
    if (const auto number = parseNumber<std::int64_t>(reply.text)) return *number;
    throw Error{errc::undecodable, fmt::format("{}: {} is not a whole number", source.describe(), quote(reply.text))};
}

}  // namespace kvlease::detail
