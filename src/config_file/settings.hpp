#pragma once

#include "config_file/placeholders.hpp"
#include "config_file/value.hpp"

#include <kvlease/config.hpp>

#include <vector>

namespace kvlease::detail::config_file {

/// Reads a Redisson configuration proper: one document, with root settings and one section. `origin` is where the
/// documents came from.
[[nodiscard]] Config readSettings(const std::vector<Value>& documents, const Place& origin, Placeholders placeholders);

}  // namespace kvlease::detail::config_file
