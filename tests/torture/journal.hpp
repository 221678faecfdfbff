#pragma once

#include "support/socket.hpp"
#include "torture/objects.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <string>
#include <tuple>

namespace kvlease::torture {

/// Writes one process's part of a `History`. Each line is one system call, so a kill loses none. Thread-safe.
class Journal {
public:
    explicit Journal(const std::string& path)
        : file_{test::checked(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644), "open")} {}
    Journal(const Journal&) = delete;
    Journal(Journal&&) = delete;
    Journal& operator=(const Journal&) = delete;
    Journal& operator=(Journal&&) = delete;
    ~Journal() { ::close(file_); }

    template <class... Words>
    void writeAt(Millis time, const Words&... words) const {
        const std::string line = fmt::format("{:.3f} {}\n", time, fmt::join(std::tie(words...), " "));
        test::checked(static_cast<int>(::write(file_, line.data(), line.size())), "write");
    }
    template <class... Words>
    void write(const Words&... words) const {
        writeAt(now(), words...);
    }

private:
    int file_;
};

}  // namespace kvlease::torture
