#include "coordination/key_names.hpp"

#include "core/text.hpp"
#include "protocol/hash_slot.hpp"

#include <fmt/core.h>

#include <variant>

namespace kvlease::detail {

std::string keyFor(const Config& config, std::string_view name) {
    return config.nameMapper ? config.nameMapper(name) : std::string{name};
}

bool shareSlot(const Config& config, std::string_view key, std::string_view other) noexcept {
    return !std::holds_alternative<ClusterServersConfig>(config.servers) || hashSlot(key) == hashSlot(other);
}

Failure checkSharedSlot(const Config& config, std::string_view key, std::string_view other) {
    if (shareSlot(config, key, other)) return {};
    return {errc::invalidArgument,
            fmt::format("on a cluster one call cannot use both {} and {}, which are in different slots; give their "
                        "names one hash tag, as in {{order:42}}:lock and {{order:42}}:stock",
                        quote(key), quote(other))};
}

}  // namespace kvlease::detail
