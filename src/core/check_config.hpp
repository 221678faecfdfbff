#pragma once

#include <kvlease/config.hpp>

namespace kvlease::detail {

/// Returns `config` as the engine uses it: times saturated, and what the URL carries moved into the settings.
/// Throws `errc::invalidConfig`, naming the setting.
[[nodiscard]] Config checkConfig(Config config);

}  // namespace kvlease::detail
