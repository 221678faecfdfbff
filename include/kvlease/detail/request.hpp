#pragma once

#include <kvlease/detail/reply.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease::detail {

/// Lua, mostly a file of `lua/`. Most of those take the keys and arguments of any number of requests, one request
/// after the other, and return an array with one result for each.
struct Script {
    std::string_view source;
    std::string_view sha1;
    /// It publishes, and so is told when to use `SPUBLISH`.
    bool announces = false;
};

/// A script that is not one of `lua/`.
[[nodiscard]] std::shared_ptr<const Script> makeScript(std::string source);

/// Command words in their wire form, so that joining requests is a plain copy.
class Words {
public:
    template <class... Arguments>
    [[nodiscard]] static Words of(const Arguments&... arguments) {
        Words words;
        (words.add(arguments), ...);
        return words;
    }

    Words& add(std::string_view word);
    Words& add(std::int64_t number);
    Words& add(const Words& words);

    [[nodiscard]] std::string_view encoded() const noexcept { return encoded_; }
    /// Empty if there is no word.
    [[nodiscard]] std::string_view front() const noexcept;
    [[nodiscard]] std::uint32_t count() const noexcept { return count_; }

    bool operator==(const Words&) const = default;

private:
    std::string encoded_;
    std::uint32_t count_ = 0;
};

/// What to do with a request that may have run but was not answered. An unsafe one fails with `errc::outcomeUnknown`,
/// and once it is sent a cancellation waits for its reply.
enum class Resend : std::uint8_t { harmless, unsafe };

/// Both ends count.
struct ReplyRange {
    constexpr ReplyRange(std::int64_t only) noexcept : least{only}, most{only} {}
    constexpr ReplyRange(std::int64_t from, std::int64_t to) noexcept : least{from}, most{to} {}

    std::int64_t least;
    std::int64_t most;
};

/// One command, one call of a script, or one item of a script that takes a list.
struct Request {
    Request() = default;

    /// A command that names no key.
    template <class... Arguments>
    [[nodiscard]] static Request command(Resend resend, const Arguments&... words) {
        Request request;
        request.resend = resend;
        (request.arguments.add(words), ...);
        return request;
    }

    /// The command `name key arguments...`.
    template <class... Arguments>
    [[nodiscard]] static Request onKey(Resend resend, std::string_view name, std::string_view key,
                                       const Arguments&... arguments) {
        Request request = command(resend, name, key, arguments...);
        request.keys.add(key);
        return request;
    }

    /// A call of a script that serves one request and answers as it likes. `keys` is one key, or `Words`.
    template <class Keys, class... Arguments>
    [[nodiscard]] static Request runAlone(const Script& script, Resend resend, const Keys& keys,
                                          const Arguments&... arguments) {
        Request request = command(resend, arguments...);
        request.script = &script;
        request.keys.add(keys);
        return request;
    }

    /// An item for a script that takes a list. It expects an integer.
    template <class Keys, class... Arguments>
    [[nodiscard]] static Request run(const Script& script, Resend resend, const Keys& keys,
                                     const Arguments&... arguments) {
        Request request = runAlone(script, resend, keys, arguments...);
        request.isListItem = true;
        request.expected = Reply::Type::integer;
        return request;
    }

    /// The command `name key`, sent straight after `check`. If that finds the key to be of another type, or the server
    /// to be a replica, its error is the answer. Two commands cost the server much less than one script.
    [[nodiscard]] static Request checkedRead(Words check, std::string_view name, std::string_view key) {
        Request request = onKey(Resend::harmless, name, key);
        request.check = std::move(check);
        request.expected = Reply::Type::integer;
        return request;
    }

    [[nodiscard]] Request expecting(Reply::Type type) && {
        expected = type;
        return std::move(*this);
    }

    [[nodiscard]] Request followingReadMode() && {
        mayUseReplica = true;
        return std::move(*this);
    }

    [[nodiscard]] bool isGrantedBy(const Reply& reply) const noexcept {
        return grantingReply && reply.type == Reply::Type::integer && reply.integer >= grantingReply->least &&
               reply.integer <= grantingReply->most;
    }

    const Script* script = nullptr;
    /// Keeps alive a script that is not one of `lua/`.
    std::shared_ptr<const Script> scriptOwner;
    /// The first decides the cluster slot. Only a script's are sent; a command has its keys among the arguments.
    Words keys;
    Words arguments;
    Words check;
    /// These answers grant or extend a hold, and so count only once the replicas have the write.
    std::optional<ReplyRange> grantingReply;
    Resend resend = Resend::unsafe;
    /// A reply of another type is a protocol error. `nil` accepts any.
    Reply::Type expected = Reply::Type::nil;
    /// It may share a script call with others.
    bool isListItem = false;
    /// A plain read, which goes where `readMode` says.
    bool mayUseReplica = false;
    /// It runs a user's code, which can answer with any error after it has written.
    bool mayForgeErrors = false;
};

}  // namespace kvlease::detail
