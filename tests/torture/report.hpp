#pragma once

#include <cstddef>
#include <filesystem>

namespace kvlease::torture {

/// Checks the history in `directory`, prints a summary, and lists every anomaly in `anomalies.txt` there.
/// Returns the number of violations.
[[nodiscard]] std::size_t reportOn(const std::filesystem::path& directory);

}  // namespace kvlease::torture
