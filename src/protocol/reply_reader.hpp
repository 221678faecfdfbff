#pragma once

#include "core/pinned.hpp"

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/reply.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

struct redisReader;

namespace kvlease::detail {

/// Turns the bytes of one connection into replies, with hiredis's parser, in time linear in their size.
/// Between replies it keeps no more memory than one line needs.
class ReplyReader : Pinned {
public:
    static constexpr int maxDepth = 7;
    /// The longest status or error.
    static constexpr std::size_t maxLineBytes = std::size_t{64} * 1024;
    /// What each element of an array counts towards a reply's size, besides its text.
    static constexpr std::size_t bytesPerElement = sizeof(Reply);

    /// A string or array that would take a reply past `maxReplyBytes` is refused at its header.
    explicit ReplyReader(std::size_t maxReplyBytes = std::numeric_limits<std::size_t>::max());
    ~ReplyReader();

    /// Appends the replies that `bytes` complete. After a failure the stream cannot be read any further.
    [[nodiscard]] Failure feed(std::string_view bytes, std::vector<Reply>& replies);

private:
    struct Builders;

    void parse(std::string_view bytes, std::vector<Reply>& replies);
    void inspectUnparsed();
    void gather(std::string_view bytes, std::vector<Reply>& replies);
    [[nodiscard]] bool charge(std::size_t count, std::size_t bytesEach);
    [[nodiscard]] bool allowsLine(std::size_t length);
    void refuse(std::string_view reason);

    const std::size_t maxReplyBytes_;
    redisReader* reader_;
    Reply partial_;
    std::size_t partialBytes_ = 0;
    /// A string that spans several reads, and how much of it and its line end is still to come.
    std::string gathered_;
    std::size_t missing_ = 0;
    Failure failure_;
};

}  // namespace kvlease::detail
