#include "coordination/owner_ids.hpp"

#include "core/log.hpp"

#include <kvlease/detail/semaphore_kinds.hpp>

#include <fmt/format.h>
#include <boost/algorithm/hex.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <algorithm>
#include <cctype>
#include <unordered_set>

namespace kvlease::detail {

namespace {

unsigned char* bytesOf(std::string& text) noexcept { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

OwnerIds::OwnerIds() {
    boost::uuids::random_generator generate;
    client_ = boost::uuids::to_string(generate());
    const boost::uuids::uuid random = generate();
    bytes_.assign(random.begin(), random.end());
}

std::string OwnerIds::next(const Target& target) {
    const OwnerForm form = target.kind->ownerForm;
    if (form == OwnerForm::none) return {};
    ++serial_;
    std::string owner;
    if (form == OwnerForm::binary) {
        owner = bytes_;
        const std::uint64_t base = boost::endian::load_little_u64(bytesOf(owner));
        boost::endian::store_little_u64(bytesOf(owner), base + static_cast<std::uint64_t>(serial_));
        return owner;
    }
    const fmt::format_int serial{serial_};
    owner.reserve(client_.size() + 2 + serial.size());
    owner.append(client_).append(form == OwnerForm::queued ? ":q" : ":").append(serial.data(), serial.size());
    if (target.settings.count() > 0) owner.append(1, ':').append(target.settings.front());
    return owner;
}

std::string LeasedPermits::idOf(const Claim& claim, std::int64_t index) {
    std::string id = claim.owner;
    boost::endian::store_big_u32(bytesOf(id) + claimPrefixSize, static_cast<std::uint32_t>(index));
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
