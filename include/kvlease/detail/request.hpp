#pragma once

#include <kvlease/detail/reply.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease::detail {

/// A file of `lua/`. Every script takes the keys and arguments of any number of requests, one request after the
/// other, and returns an array with one result for each.
struct Script {
    std::string_view source;
    std::string_view sha1;
};

/// Command words in their wire form, so that joining requests is a plain copy.
class Words {
public:
    Words& add(std::string_view word);
    Words& add(std::int64_t number);

    [[nodiscard]] std::string_view encoded() const noexcept { return encoded_; }
    /// Empty if there is no word.
    [[nodiscard]] std::string_view front() const noexcept;
    [[nodiscard]] std::uint32_t count() const noexcept { return count_; }

private:
    std::string encoded_;
    std::uint32_t count_ = 0;
};

/// What to do with a request that may have run but was not answered.
enum class Resend : std::uint8_t { harmless, unsafe };

/// One command, or one item of a script.
struct Request {
    Request() = default;

    template <class... Arguments>
    [[nodiscard]] static Request command(Resend resend, const Arguments&... words) {
        Request request;
        request.resend = resend;
        (request.arguments.add(words), ...);
        return request;
    }

    template <class... Arguments>
    [[nodiscard]] static Request run(const Script& script, Resend resend, std::string_view key,
                                     const Arguments&... arguments) {
        Request request = command(resend, arguments...);
        request.script = &script;
        request.keys.add(key);
        request.expected = Reply::Type::integer;
        return request;
    }

    /// The command `name key`, sent straight after `check`. If that finds the key to be of another type, or the server
    /// to be a replica, its error is the answer. Two commands cost the server much less than one script.
    [[nodiscard]] static Request checkedRead(Words check, std::string_view name, std::string_view key) {
        Request request = command(Resend::harmless, name, key);
        request.check = std::move(check);
        request.keys.add(key);
        request.expected = Reply::Type::integer;
        return request;
    }

    const Script* script = nullptr;
    /// The first decides the cluster slot. Only a script's are sent; a command has its keys among the arguments.
    Words keys;
    Words arguments;
    Words check;
    Resend resend = Resend::unsafe;
    /// A reply of another type is a protocol error. `nil` accepts any.
    Reply::Type expected = Reply::Type::nil;
    /// This answer grants or extends a hold, and so counts only once the replicas have the write.
    std::optional<std::int64_t> grantingReply;
    /// A plain read, which goes where `readMode` says.
    bool mayUseReplica = false;
};

}  // namespace kvlease::detail
