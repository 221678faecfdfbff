#pragma once

#include <kvlease/config.hpp>
#include <kvlease/detail/failure.hpp>

#include <string>
#include <string_view>

namespace kvlease::detail {

/// `name` after `Config::nameMapper`.
[[nodiscard]] std::string keyFor(const Config& config, std::string_view name);

/// Whether one request can name both, which it always can unless the servers are a cluster.
[[nodiscard]] bool shareSlot(const Config& config, std::string_view key, std::string_view other) noexcept;
/// The refusal for keys that do not.
[[nodiscard]] Failure checkSharedSlot(const Config& config, std::string_view key, std::string_view other);

}  // namespace kvlease::detail
