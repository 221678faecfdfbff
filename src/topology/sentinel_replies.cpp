#include "topology/sentinel_replies.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace kvlease::detail {

namespace {

/// `instance` alternates names and values.
std::string_view field(const Reply& instance, std::string_view name) {
    for (std::size_t index = 0; index + 1 < instance.elements.size(); index += 2) {
        if (instance.elements[index].text == name) return instance.elements[index + 1].text;
    }
    return {};
}

std::optional<Address> makeAddress(std::string_view host, std::string_view port) {
    const std::uint16_t number = parseNumber<std::uint16_t>(port).value_or(0);
    if (!isHost(host) || number == 0) return std::nullopt;
    return Address{std::string{host}, number};
}

}  // namespace

std::optional<Address> readMasterAddress(const Reply& reply) {
    if (reply.elements.size() != 2) return std::nullopt;
    return makeAddress(reply.elements[0].text, reply.elements[1].text);
}

std::int64_t readConfigEpoch(const Reply& reply) {
    return parseNumber<std::int64_t>(field(reply, "config-epoch")).value_or(0);
}

std::vector<Address> readHealthyInstances(const Reply& reply) {
    std::vector<Address> addresses;
    for (const Reply& instance : reply.elements) {
        const std::string_view flags = field(instance, "flags");
        if (contains(flags, "_down") || field(instance, "master-link-status") == "err") continue;
        if (auto address = makeAddress(field(instance, "ip"), field(instance, "port"))) addresses.push_back(*address);
    }
    std::ranges::sort(addresses);
    return addresses;
}

}  // namespace kvlease::detail
