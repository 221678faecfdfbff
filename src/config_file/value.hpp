#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kvlease::detail::config_file {

/// The most bytes in a file, and the most that its aliases or its placeholders may add.
inline constexpr std::size_t sizeLimit = std::size_t{1} << 20;

struct Place {
    std::shared_ptr<const std::string> file;
    /// From 1; 0 for the file as a whole.
    int line = 0;

    /// Throws `errc::invalidConfig`. `cause` must not repeat a value: after one slip, any of them can hold a password.
    [[noreturn]] void refuse(std::string_view cause) const;
};

/// A YAML node with its aliases resolved. The readers refuse a value of the wrong form, by its key and line.
struct Value {  // NOLINT(misc-no-recursion): copying a tree
    enum class Kind { null, scalar, list, mapping };

    Kind kind = Kind::null;
    /// Empty outside a mapping.
    std::string key;
    Place place;
    /// Without its `!`, `!!` or `!<>`.
    std::string tag;
    std::string scalar;
    bool unquoted = false;
    /// For a `|` block, the line of the file on which its text starts.
    std::optional<int> blockLine;
    std::vector<Value> children;

    [[nodiscard]] bool isSet() const { return kind != Kind::null; }
    /// The key as far as it looks like a name, since a missing space makes `password:secret` one key.
    [[nodiscard]] std::string_view printableKey() const;
    /// `complaint` continues a sentence that starts with the key.
    [[noreturn]] void refuse(std::string_view complaint) const;

    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const std::vector<Value>& items() const;
    [[nodiscard]] const std::vector<Value>& entries() const;
    /// The mapping's entry for `name`, unless it is absent or null.
    [[nodiscard]] const Value* find(std::string_view name) const;
};

}  // namespace kvlease::detail::config_file
