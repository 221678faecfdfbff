#include <kvlease/detail/semaphore_kinds.hpp>

#include "core/text.hpp"

#include <fmt/core.h>
#include <boost/algorithm/hex.hpp>
#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <cctype>
#include <unordered_set>

namespace kvlease::detail {

std::string LeasedPermits::idOf(const Claim& claim, std::int64_t index) {
    std::string id = claim.owner;
    boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(id.data()) + claimPrefixSize,
                                 static_cast<std::uint32_t>(index));
    return id;
}

std::string LeasedPermits::decodeIds(std::span<const std::string> ids, Failure& refusal) {
    std::string bytes;
    std::unordered_set<std::string> seen;
    for (const std::string& id : ids) {
        if (id.size() == 2 * idSize && std::ranges::all_of(id, [](unsigned char c) { return std::isxdigit(c); })) {
            const auto [decoded, isNew] = seen.insert(boost::algorithm::unhex(id));
            if (!isNew) refusal = {errc::invalidArgument, fmt::format("permit id {} is named twice", id)};
            bytes += *decoded;
        } else {
            refusal = {errc::invalidArgument, fmt::format("a permit id has 32 hex digits, unlike {}", quote(id))};
        }
    }
    return bytes;
}

}  // namespace kvlease::detail
