#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kvlease::detail {

/// One RESP2 value.
struct Reply {  // NOLINT(misc-no-recursion): the reader bounds the depth
    enum class Type : std::uint8_t { nil, integer, text, error, array };

    Type type = Type::nil;
    std::int64_t integer = 0;
    std::string text;
    std::vector<Reply> elements;
};

}  // namespace kvlease::detail
