#pragma once

#include "config_file/value.hpp"

#include <kvlease/config.hpp>

#include <string_view>
#include <vector>

namespace kvlease::detail::config_file {

[[nodiscard]] bool isSpringFile(const std::vector<Value>& documents);

/// Reads the Redisson configuration that an `application.yml` holds or names. Refuses a `profile` that it lacks.
[[nodiscard]] Config readSpringFile(const std::vector<Value>& documents, const Place& file, std::string_view profile);

}  // namespace kvlease::detail::config_file
