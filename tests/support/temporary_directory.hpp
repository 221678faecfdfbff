#pragma once

#include "support/socket.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace kvlease::test {

/// A fresh directory, removed with its files when this object is destroyed.
class TemporaryDirectory {
public:
    TemporaryDirectory() { checked(::mkdtemp(path_.data()) != nullptr ? 0 : -1, "mkdtemp"); }
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory(TemporaryDirectory&&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(TemporaryDirectory&&) = delete;
    ~TemporaryDirectory() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] std::string pathOf(const std::string& file) const { return path_ + "/" + file; }

    /// Returns the file's path.
    std::string write(const std::string& file, std::string_view text) const {  // NOLINT(modernize-use-nodiscard)
        std::ofstream{pathOf(file)} << text;
        return pathOf(file);
    }

private:
    std::string path_ = std::filesystem::temp_directory_path() / "kvlease-XXXXXX";
};

}  // namespace kvlease::test
