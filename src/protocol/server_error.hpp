#pragma once

#include <kvlease/detail/failure.hpp>

#include <string_view>

namespace kvlease::detail {

/// Sorts an error reply by its cause. The failure keeps the server's own words.
[[nodiscard]] Failure classifyServerError(std::string_view text);

/// For a command that the configuration asked for: a refusal of no known kind is the configuration's fault.
[[nodiscard]] Failure blameConfig(const Failure& refusal, std::string_view context);

/// Whether `text` has the code of a refusal after which a request is resent, but not the server's wording of it.
[[nodiscard]] bool mimicsPassingRefusal(std::string_view text);

}  // namespace kvlease::detail
