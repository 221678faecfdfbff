#include "coordination/owner_ids.hpp"

#include <fmt/format.h>
#include <boost/endian/conversion.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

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

}  // namespace kvlease::detail
