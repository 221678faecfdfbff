#pragma once

// Each reader turns a value, its placeholders already expanded, into a setting's type, or refuses it.

#include "config_file/value.hpp"

#include <kvlease/config.hpp>

#include <chrono>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kvlease::detail::config_file {

[[nodiscard]] int readCount(const Value& value);
[[nodiscard]] std::chrono::milliseconds readMilliseconds(const Value& value);
[[nodiscard]] bool readFlag(const Value& value);
[[nodiscard]] std::vector<std::string> readTexts(const Value& value);
[[nodiscard]] std::string readPassword(const Value& value);
/// The position of the value among the upper-case `names`.
[[nodiscard]] std::size_t readChoice(const Value& value, std::initializer_list<std::string_view> names);
/// A plain path or a `file:` URL, as a path.
[[nodiscard]] std::string readPath(const Value& value);

struct FileAddress {
    /// Means to `parseServerUrl` what the file's address means to Redisson.
    std::string url;
    bool hadDatabase = false;
};

[[nodiscard]] FileAddress readAddress(const Value& value);

/// The class that a tag or JSON's `class` selects: without its package if it is Redisson's own, otherwise empty.
[[nodiscard]] std::string readRedissonClass(const Value& value);
/// Empty for a class that this library does not have.
[[nodiscard]] std::optional<Delay> readDelay(const Value& value);
[[nodiscard]] NameMapper readNameMapper(const Value& value);
[[nodiscard]] NatMapper readNatMapper(const Value& value);
[[nodiscard]] std::map<std::string, std::string> readHostsPortMap(const Value& value);

}  // namespace kvlease::detail::config_file
