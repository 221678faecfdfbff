#include <kvlease/script.hpp>

#include "coordination/engine.hpp"
#include "coordination/key_names.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

namespace kvlease::detail {

namespace {

constexpr auto changeTheConnection = std::to_array<std::string_view>(
    {"ASKING",     "AUTH",         "DISCARD",      "EXEC",     "HELLO",       "MONITOR",  "MULTI", "PSUBSCRIBE",
     "PSYNC",      "PUNSUBSCRIBE", "QUIT",         "READONLY", "READWRITE",   "REPLCONF", "RESET", "SELECT",
     "SSUBSCRIBE", "SUBSCRIBE",    "SUNSUBSCRIBE", "SYNC",     "UNSUBSCRIBE", "UNWATCH",  "WATCH"});
constexpr auto stallTheConnection = std::to_array<std::string_view>(
    {"BLMOVE", "BLMPOP", "BLPOP", "BRPOP", "BRPOPLPUSH", "BZMPOP", "BZPOPMAX", "BZPOPMIN", "WAIT", "WAITAOF"});

auto isWord(std::string_view word) {
    return [word](std::string_view other) { return boost::iequals(word, other, std::locale::classic()); };
}

bool changesTheConnection(const std::vector<std::string>& words) {
    const auto is = isWord(words[0]);
    if (is("CLIENT") && words.size() > 1) return isWord(words[1])("REPLY") || isWord(words[1])("TRACKING");
    if (is("SCRIPT") && words.size() > 1) return isWord(words[1])("DEBUG");
    return std::ranges::any_of(changeTheConnection, is);
}

bool stallsTheConnection(const std::vector<std::string>& words) {
    const auto is = isWord(words[0]);
    if (!is("XREAD") && !is("XREADGROUP")) return std::ranges::any_of(stallTheConnection, is);
    return std::any_of(words.begin(), std::ranges::find_if(words, isWord("STREAMS")), isWord("BLOCK"));
}

Failure checkCommand(const std::vector<std::string>& words) {
    if (words.empty() || words[0].empty()) return {errc::invalidArgument, "it has no name"};
    if (changesTheConnection(words)) return {errc::invalidArgument, "it would change a connection that others share"};
    if (stallsTheConnection(words)) return {errc::invalidArgument, "it would stall a connection that others share"};
    return {};
}

Request usersRequest(CallEffect effect) {
    Request request = Request::command(effect == CallEffect::writes ? Resend::unsafe : Resend::harmless);
    request.mayUseReplica = effect == CallEffect::readsOnly;
    request.mayForgeErrors = true;
    return request;
}

}  // namespace

CommandTask rawCommand(const std::shared_ptr<Engine>& engine, const std::vector<std::string>& words,
                       CallEffect effect) {
    CommandTask task{.request = usersRequest(effect), .refusal = checkCommand(words)};
    task.target = std::make_shared<Target>(
        Target{.engine = engine, .kind = &commandKind, .key = words.empty() ? std::string{} : words[0]});
    for (const std::string& word : words) task.request.arguments.add(word);
    if (words.size() > 1) task.request.keys.add(words[1]);  // where that is no key, a redirect corrects the guess
    return task;
}

CommandTask scriptCall(const SharedTarget& target, const std::shared_ptr<const Script>& script,
                       const std::vector<std::string>& keys, const std::vector<std::string>& arguments,
                       CallEffect effect) {
    const Config& config = target->engine->runtime().config();
    CommandTask task{target, usersRequest(effect)};
    Request& request = task.request;
    request.scriptOwner = script;
    request.script = script.get();
    for (const std::string& name : keys) {
        const std::string key = keyFor(config, name);
        request.keys.add(key);
        if (!task.refusal) task.refusal = checkSharedSlot(config, request.keys.front(), key);
    }
    for (const std::string& argument : arguments) request.arguments.add(argument);
    return task;
}

}  // namespace kvlease::detail
