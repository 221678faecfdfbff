#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace kvlease::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// How an operation is loaded.
struct Shape {
    /// In each process.
    std::size_t callers = 1;
    std::size_t processes = 1;
    /// Shorter lock names are padded to this length.
    std::size_t nameBytes = 0;
    /// Spent inside a hot lock at each turn.
    std::size_t workMicroseconds = 0;
};

struct Options {
    /// Reads KVLEASE_BENCH_URL, then the flags that Google Benchmark left. Throws if one is unknown or malformed.
    [[nodiscard]] static Options parse(std::span<char* const> flags);

    /// Describes our flags, then Google Benchmark's.
    static void printHelp();

    std::string url = "redis://127.0.0.1:6379";
    /// A file in Redisson's format, which takes the place of the URL for all but the bare socket.
    std::string configFile;
    Seconds leadIn{0.25};
    Seconds measured{1.0};
    /// Replaces each operation's usual shapes.
    std::optional<Shape> shape;
};

}  // namespace kvlease::bench
