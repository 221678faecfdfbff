#pragma once

#include "config_file/value.hpp"

#include <kvlease/config.hpp>

#include <span>
#include <string_view>

namespace kvlease::detail::config_file {

/// A set of the mappings that a key may be written in.
using Scope = unsigned;

namespace in {
inline constexpr Scope root = 1;
inline constexpr Scope single = 2;
inline constexpr Scope masterSlave = 4;
inline constexpr Scope sentinel = 8;
inline constexpr Scope cluster = 16;
inline constexpr Scope withReplicas = masterSlave | sentinel | cluster;
inline constexpr Scope sections = single | withReplicas;
inline constexpr Scope anywhere = root | sections;
}  // namespace in

/// The settings read so far.
struct Draft {
    Config config;
    bool storesArePem = false;

    void noteWithoutEffect(std::string_view key);
};

/// A key is honoured if it has `apply`, refused if it has `refusal`, and otherwise has no effect.
struct Key {
    std::string_view name;
    Scope scope;
    /// Gets a value that is set, its placeholders expanded.
    void (*apply)(const Value&, Draft&) = nullptr;
    /// Why, and what to write instead.
    std::string_view refusal;
    /// The class of Redisson's that does nothing. Dumped configurations name it, so it is not refused.
    std::string_view harmlessClass;
    /// For a section, the scope of the keys inside it.
    Scope opens = 0;
};

/// Every key, in the order in which they are applied.
[[nodiscard]] std::span<const Key> allKeys();

}  // namespace kvlease::detail::config_file
