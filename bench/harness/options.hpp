#pragma once

#include <chrono>
#include <cstddef>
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
    std::size_t valueBytes = 16;
    /// Of a collection; or how many tenants, held locks or waiters there are.
    std::size_t elements = 10;
    /// All callers use one object, rather than one each.
    bool shared = false;
    /// The callers share one event loop, rather than having a thread each.
    bool asynchronous = false;
    /// For one caller's long cycles: there is no lead-in, and the measured time lasts until a cycle ends.
    bool wholeCycles = false;
};

struct Options {
    /// Reads KVLEASE_BENCH_URL, then the flags that Google Benchmark left. Throws if one is unknown or malformed.
    [[nodiscard]] static Options parse(std::span<char* const> flags);

    /// Describes our flags, then Google Benchmark's.
    static void printHelp();

    std::string url = "redis://127.0.0.1:6379";
    /// A file in Redisson's format, which takes the place of the URL.
    std::string configFile;
    Seconds leadIn{0.25};
    Seconds measured{1.0};
    Shape shape;
    /// Empty for a random one. Runs with the same prefix fill a large collection only once.
    std::string keyPrefix;
    /// Measure a bare socket that repeats the library's requests.
    bool floor = false;
};

}  // namespace kvlease::bench
