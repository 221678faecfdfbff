// The torture driver. `scripts/torture` describes its options.

#include "torture/report.hpp"
#include "torture/run.hpp"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <tuple>

namespace {

using namespace kvlease::torture;

std::atomic<bool> interrupted = false;

/// Removes the files of an earlier run, and no others.
void prepare(const std::filesystem::path& directory) {
    std::filesystem::create_directories(directory);
    for (const auto& file : std::filesystem::directory_iterator{directory}) {
        if (file.path().extension() == ".history" || file.path().extension() == ".warnings")
            std::filesystem::remove(file);
    }
}

std::size_t countViolations(const Options& options) {
    if (options.onlyChecks) return reportOn(options.history);
    std::size_t violations = 0;
    for (const std::string& topology : options.topologies) {
        const std::filesystem::path directory = options.history / fmt::format("{}-{}", topology, options.seed);
        prepare(directory);
        fmt::print("== {}, seed {}, {} s; the history is in {}\n", topology, options.seed, options.seconds,
                   directory.string());
        std::ignore = std::fflush(stdout);
        run(options, topology, directory, [] { return interrupted.load(); });
        violations += reportOn(directory);
    }
    return violations;
}

}  // namespace

int main(int count, char** arguments) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        std::ignore = std::signal(signal, [](int /*signal*/) { interrupted = true; });
    try {
        const std::span all{arguments, static_cast<std::size_t>(count)};
        return countViolations(parseOptions(all.subspan(1))) == 0 ? 0 : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "torture: {}\n", interrupted ? "interrupted" : error.what());
        return 2;
    }
}
