#pragma once

#include "config_file/value.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace kvlease::detail::config_file {

/// The documents of a YAML or JSON text, without the empty ones. Refuses duplicate keys and oversized input.
[[nodiscard]] std::vector<Value> parseYaml(std::string_view text, const Place& file);

/// The same for a string that holds YAML. Places are those of the outer file.
[[nodiscard]] std::vector<Value> parseEmbeddedYaml(const Value& string);

/// The same for the file at `path`. If it cannot be read, the error is reported at `namedAt`.
[[nodiscard]] std::vector<Value> parseYamlFile(const std::string& path, const Place& namedAt);

}  // namespace kvlease::detail::config_file
