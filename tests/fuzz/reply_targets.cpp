// What any server sends: RESP, INFO and errors.

#include "core/text.hpp"
#include "protocol/info_reply.hpp"
#include "protocol/reply_reader.hpp"
#include "protocol/server_error.hpp"
#include "targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>

namespace kvlease::detail::fuzz {

namespace {

constexpr std::size_t roomyLimit = std::size_t{1} << 20;
constexpr std::size_t tightLimit = 500;

// NOLINTBEGIN(misc-no-recursion): the reader bounds the depth

/// An error that holds a line end cannot be written, but cannot have been read either.
std::string encode(const Reply& reply) {
    switch (reply.type) {
        case Reply::Type::nil: return "$-1\r\n";
        case Reply::Type::integer: return fmt::format(":{}\r\n", reply.integer);
        case Reply::Type::text: return fmt::format("${}\r\n{}\r\n", reply.text.size(), reply.text);
        case Reply::Type::error: return fmt::format("-{}\r\n", reply.text);
        case Reply::Type::array: break;
    }
    std::string bytes = fmt::format("*{}\r\n", reply.elements.size());
    for (const Reply& element : reply.elements) bytes += encode(element);
    return bytes;
}

std::size_t measure(const Reply& reply, int depth) {
    promise(depth <= ReplyReader::maxDepth, "no reply is nested past the limit");
    std::size_t bytes = reply.text.size();
    for (const Reply& element : reply.elements) bytes += ReplyReader::bytesPerElement + measure(element, depth + 1);
    return bytes;
}

// NOLINTEND(misc-no-recursion)

struct Reading {
    /// The replies, encoded again.
    std::string replies;
    errc failure{};

    bool operator==(const Reading&) const = default;
};

Reading readInPieces(std::string_view bytes, std::size_t piece, std::size_t limit) {
    ReplyReader reader{limit};
    std::vector<Reply> replies;
    Reading reading;
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
        const errc failure = reader.feed(bytes.substr(at, piece), replies).code;
        promise(failure == errc::protocolError || (failure == errc{} && reading.failure == errc{}),
                "a failure is a protocol error, and final");
        reading.failure = failure;
    }
    for (const Reply& reply : replies) {
        promise(measure(reply, 0) <= limit, "no reply is larger than the limit");
        reading.replies += encode(reply);
    }
    return reading;
}

}  // namespace

std::vector<Reply> repliesIn(std::string_view bytes) {
    std::vector<Reply> replies;
    std::ignore = ReplyReader{roomyLimit}.feed(bytes, replies);
    return replies;
}

void replyReader(std::string_view input) {
    for (const std::size_t limit : {tightLimit, roomyLimit}) {
        const Reading whole = readInPieces(input, input.size(), limit);
        for (const std::size_t piece : {std::size_t{1}, 2 + input.size() % 13}) {
            promise(readInPieces(input, piece, limit) == whole, "any split of the bytes gives the same replies");
        }
        promise(readInPieces(whole.replies, whole.replies.size(), limit) == Reading{whole.replies},
                "a reply reads back as itself");
    }
}

/// The first line is the name to look for, and the rest is the reply.
void infoFields(std::string_view input) {
    const auto [name, info] = splitOnce(input, "\r\n");
    const std::string_view value = infoField(info, name);
    promise(!contains(value, "\r\n"), "a value ends with its line");
    promise(value.empty() || contains(fmt::format("\r\n{}\r\n", info), fmt::format("\r\n{}:{}\r\n", name, value)),
            "a value is the whole rest of a line that starts with the name");
    if (contains(name, ":")) return;
    promise(infoField(fmt::format("{}:first\r\n{}", name, info), name) == "first",
            "the first line with the name counts");
}

void serverError(std::string_view input) {
    const Failure failure = classifyServerError(input);
    constexpr std::array causes{errc::wrongType,   errc::outOfMemory, errc::permissionDenied,
                                errc::unavailable, errc::serverError, errc::authenticationFailed};
    constexpr std::array ofOurScripts{errc::invalidArgument, errc::notConfigured, errc::lost};
    if (std::ranges::count(ofOurScripts, failure.code) == 1) {
        promise(input.ends_with(failure.cause), "a script's refusal loses only its start");
    } else {
        promise(std::ranges::count(causes, failure.code) == 1, "an error reply is one of the server's failures");
        promise(failure.cause == input, "the server's words are kept");
    }
    promise(classifyServerError(fmt::format("WRONGTYPE {}", input)).code == errc::wrongType,
            "an error's own code counts, whatever text it goes on to quote");
}

}  // namespace kvlease::detail::fuzz
