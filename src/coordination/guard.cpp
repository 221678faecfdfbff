#include <kvlease/detail/guard.hpp>

#include "coordination/engine.hpp"
#include "core/text.hpp"
#include "protocol/hash_slot.hpp"

#include <kvlease/detail/scripts.hpp>

#include <openssl/sha.h>
#include <boost/algorithm/hex.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

struct OwnedScript : Script {
    std::string text;
    std::string digest;
};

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
    static const std::string guard = guardLine();
    const std::size_t flagsEnd = source.starts_with("#!") ? source.find('\n') + 1 : 0;
    return makeScript(fmt::format("{}{}{}", source.substr(0, flagsEnd), guard, source.substr(flagsEnd)));
}

Failure checkGuard(Hold& hold, const Target& target, const Request& request) {
    if (hold.target->engine != target.engine)
        return {errc::invalidArgument, "the lease that guards it is of another client"};
    if (!hold.isValid()) return {errc::lost, fmt::format("the hold on {} has ended", hold.target->describe())};
    const bool isCluster = std::holds_alternative<ClusterServersConfig>(target.engine->runtime().config().servers);
    if (!isCluster || request.keys.count() == 0 || hashSlot(request.keys.front()) == hashSlot(hold.target->key))
        return {};
    return {errc::invalidArgument,
            fmt::format("on a cluster a guard must be in the slot of what it guards, but {} and {} are not; give both "
                        "names one hash tag, as in {{order:42}}:lock and {{order:42}}:stock",
                        hold.target->describe(), quote(request.keys.front()))};
}

}  // namespace

std::shared_ptr<const Script> makeScript(std::string source) {
    auto script = std::make_shared<OwnedScript>();
    script->text = std::move(source);
    std::string digest(SHA_DIGEST_LENGTH, '\0');
    SHA1(reinterpret_cast<const unsigned char*>(script->text.data()), script->text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
    script->digest = boost::algorithm::hex_lower(digest);
    script->source = script->text;
    script->sha1 = script->digest;
    return script;
}

SharedTarget guardedBy(const Target& target, std::shared_ptr<Hold> hold) {
    auto guarded = std::make_shared<Target>(target);
    guarded->guard = std::move(hold);
    return guarded;
}

void applyGuard(CommandTask& task) {
    const std::shared_ptr<Hold>& hold = *task.target->guard;
    if (!hold) {
        task.refusal = {errc::notOwner, "the lease that guards it is empty"};
        return;
    }
    Request& request = task.request;
    const std::uint32_t ownKeys = request.keys.count();
    for (const auto& part : partsOf(hold)) {
        task.refusal = checkGuard(*part, *task.target, request);
        if (task.refusal) return;
        part->target->kind->prove(*part->target, part->claim, request);
    }
    request.arguments.add(request.keys.count() - ownKeys);
    request.scriptOwner = behindGuard((request.script != nullptr ? *request.script : scripts::runCommand).source);
    request.script = request.scriptOwner.get();
    request.mayUseReplica = false;
}

}  // namespace kvlease::detail
