#include <kvlease/detail/lock_target.hpp>

#include "core/text.hpp"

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
    return std::make_shared<const LockTarget>(LockTarget{.engine = std::move(engine),
                                                         .kind = &kind,
                                                         .key = std::string{name},
                                                         .channel = withPrefix(kind.channelPrefix, name)});
}

}  // namespace kvlease::detail
