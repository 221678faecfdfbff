#include <kvlease/detail/lock_target.hpp>

#include "coordination/engine.hpp"
#include "core/text.hpp"
#include "protocol/hash_slot.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <utility>

namespace kvlease::detail {

namespace {

/// Redisson's rule, which looks only for an opening brace.
std::string withPrefix(std::string_view prefix, std::string_view key) {
    return contains(key, "{") ? fmt::format("{}:{}", prefix, key) : fmt::format("{}:{{{}}}", prefix, key);
}

}  // namespace

SharedTarget makeLockTarget(std::shared_ptr<Engine> engine, const LockKind& kind, std::string_view name) {
    if (name.empty()) throw Error{errc::invalidArgument, "a lock's name must not be empty"};
    const Config& config = engine->runtime().config();
    LockTarget target{.engine = std::move(engine), .kind = &kind, .name = std::string{name}};
    target.key = config.nameMapper ? config.nameMapper(name) : target.name;
    target.keyHash = std::hash<std::string>{}(target.key);
    target.channel = withPrefix(kind.channelPrefix, target.key);
    if (std::holds_alternative<ClusterServersConfig>(config.servers) &&
        hashSlot(target.key) != hashSlot(target.channel)) {
        throw Error{errc::invalidArgument,
                    fmt::format("on a cluster, braces in the name {} must form a hash tag such as {{tenant}}:order; "
                                "otherwise the lock and its channel fall in different slots",
                                quote(target.key))};
    }
    return std::make_shared<const LockTarget>(std::move(target));
}

}  // namespace kvlease::detail
