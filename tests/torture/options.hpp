#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace kvlease::torture {

struct Options {
    std::uint64_t seed = 1;
    int seconds = 60;
    /// The longest pause between two turns of an activity, in ms. Most holds last under a tenth of it.
    int rest = 900;
    std::vector<std::string> topologies;
    /// `blocking`, `async` or `java`, for each client.
    std::vector<std::string> clients{"blocking", "async", "blocking", "java"};
    /// Empty for all.
    std::vector<std::string> faults;
    /// The promise that is switched off, if any.
    std::string without;
    bool isSoak = false;
    std::filesystem::path history;
    bool onlyChecks = false;
};

/// Throws `std::invalid_argument` that names what is wrong.
[[nodiscard]] Options parseOptions(std::span<char*> arguments);

}  // namespace kvlease::torture
