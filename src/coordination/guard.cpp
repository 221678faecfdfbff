#include <kvlease/detail/guard.hpp>

#include "coordination/engine.hpp"
#include "coordination/key_names.hpp"

#include <kvlease/detail/scripts.hpp>

#include <utility>

namespace kvlease::detail {

namespace {

Failure checkGuard(Hold& hold, const Target& target, const Request& request) {
    if (hold.target->engine != target.engine)
        return {errc::invalidArgument, "the lease that guards it is of another client"};
    if (!hold.isValid()) return {errc::lost, fmt::format("the hold on {} has ended", hold.target->describe())};
    if (request.keys.count() == 0) return {};
    return checkSharedSlot(target.engine->runtime().config(), hold.target->key, request.keys.front());
}

}  // namespace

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
    request.scriptOwner =
        task.target->engine->guardedScripts().of(request.script != nullptr ? *request.script : scripts::runCommand);
    request.script = request.scriptOwner.get();
    request.mayUseReplica = false;
}

}  // namespace kvlease::detail
