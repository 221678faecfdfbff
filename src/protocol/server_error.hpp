#pragma once

#include <kvlease/detail/failure.hpp>

#include <string_view>

namespace kvlease::detail {

/// Sorts an error reply by its cause. The failure keeps the server's own words.
[[nodiscard]] Failure classifyServerError(std::string_view text);

}  // namespace kvlease::detail
