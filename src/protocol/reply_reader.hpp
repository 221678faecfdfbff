#pragma once

#include "core/pinned.hpp"

#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/reply.hpp>

#include <string_view>
#include <vector>

struct redisReader;

namespace kvlease::detail {

/// Turns the bytes of one connection into replies, with hiredis's parser.
class ReplyReader : Pinned {
public:
    static constexpr int maxDepth = 7;

    ReplyReader();
    ~ReplyReader();

    /// Appends the replies that `bytes` complete. After a failure the stream cannot be read any further.
    [[nodiscard]] Failure feed(std::string_view bytes, std::vector<Reply>& replies);

private:
    redisReader* reader_;
    Reply partial_;
};

}  // namespace kvlease::detail
