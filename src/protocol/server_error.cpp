#include "protocol/server_error.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace kvlease::detail {

namespace {

struct Rule {
    std::string_view text;
    errc code;
};

constexpr auto byFirstWord = std::to_array<Rule>({
    {"WRONGTYPE", errc::wrongType},
    {"OOM", errc::outOfMemory},
    {"NOPERM", errc::permissionDenied},
    {"NOAUTH", errc::authenticationFailed},
    {"WRONGPASS", errc::authenticationFailed},
    {"BUSY", errc::unavailable},
    {"LOADING", errc::unavailable},
    {"NOREPLICAS", errc::unavailable},
    {"READONLY", errc::unavailable},
    {"MASTERDOWN", errc::unavailable},
    {"MISCONF", errc::unavailable},
    {"UNBLOCKED", errc::unavailable},
    {"TRYAGAIN", errc::unavailable},
    {"CLUSTERDOWN", errc::unavailable},
});

/// Our scripts' own refusals, whose text is meant for the caller as it is.
constexpr auto byScript = std::to_array<Rule>({
    {"INVALID", errc::invalidArgument},
    {"NOTCONFIGURED", errc::notConfigured},
    {"LEASELOST", errc::lost},
});

/// Refusals that have no code of their own.
constexpr auto byPhrase = std::to_array<Rule>({
    {"The user executing the script can't", errc::permissionDenied},
    {"ACL failure in script", errc::permissionDenied},
    {"cannot be used with replica instances", errc::unavailable},
});

/// Redis 6 puts it first: "ERR … @user_script:9: WRONGTYPE …", or "ERR … @user_script: 9: -OOM …". An error that
/// a script catches and returns starts with the position itself.
std::string_view withoutScriptPosition(std::string_view text) noexcept {
    if (!text.starts_with("@user_script") && !(text.starts_with("ERR ") && contains(text, "@user_script"))) return text;
    return splitOnce(splitOnce(text, "@user_script").second, contains(text, ": -") ? ": -" : ": ").second;
}

}  // namespace

bool mimicsPassingRefusal(std::string_view text) {
    static constexpr auto serversOwnWords = std::to_array<std::string_view>(
        {"No matching script", " is busy running a ", " is loading the dataset", "Not enough good replicas",
         "against a read only", "Link with MASTER", "Link with PRIMARY", " is configured to save RDB",
         "Errors writing to the AOF", "during rehashing of slot", "The cluster is down", "Hash slot not served",
         "cannot be used with replica instances", "on readonly replica"});
    const bool readsAsPassing = text.starts_with("NOSCRIPT") || classifyServerError(text).code == errc::unavailable;
    return readsAsPassing && std::ranges::none_of(serversOwnWords, [&](auto words) { return contains(text, words); });
}

Failure blameConfig(const Failure& refusal, std::string_view context) {
    return {refusal.code == errc::serverError ? errc::invalidConfig : refusal.code,
            std::string{context} + ": " + refusal.cause};
}

Failure classifyServerError(std::string_view text) {
    const std::string_view firstWord = splitOnce(withoutScriptPosition(text), " ").first;

    const auto* rule = std::ranges::find(byFirstWord, firstWord, &Rule::text);
    if (rule != byFirstWord.end()) return {rule->code, std::string{text}};
    rule = std::ranges::find(byScript, firstWord, &Rule::text);
    if (rule != byScript.end()) return {rule->code, std::string{splitOnce(text, " ").second}};
    rule = std::ranges::find_if(byPhrase, [&](const Rule& candidate) { return contains(text, candidate.text); });
    return {rule != byPhrase.end() ? rule->code : errc::serverError, std::string{text}};
}

}  // namespace kvlease::detail
