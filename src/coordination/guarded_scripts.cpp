#include "coordination/guarded_scripts.hpp"

#include "core/text.hpp"

#include <kvlease/detail/scripts.hpp>

#include <fmt/core.h>

namespace kvlease::detail {

namespace {

/// On one line, so that errors name the right lines of the script that follows.
std::string guardLine() {
    std::string line;
    for (std::string_view rest = scripts::guard.source; !rest.empty();) {
        const auto [first, others] = splitOnce(rest, "\n");
        line.append(splitOnce(first, "--").first).append(1, ' ');
        rest = others;
    }
    return line;
}

std::shared_ptr<const Script> behindGuard(std::string_view source) {
    const std::size_t flagsEnd = source.starts_with("#!") ? source.find('\n') + 1 : 0;
    return makeScript(fmt::format("{}{}{}", source.substr(0, flagsEnd), guardLine(), source.substr(flagsEnd)));
}

}  // namespace

std::shared_ptr<const Script> GuardedScripts::of(const Script& script) {
    const std::scoped_lock lock{mutex_};
    if (const auto known = byDigest_.find(script.sha1); known != byDigest_.end()) return known->second;
    if (byDigest_.size() == mostRemembered) byDigest_.clear();
    return byDigest_.emplace(script.sha1, behindGuard(script.source)).first->second;
}

}  // namespace kvlease::detail
