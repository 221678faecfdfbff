#include "harness/options.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace kvlease::bench {
namespace {

/// Whether `text` is exactly one number for each field, separated by commas, none of them negative.
template <class... Numbers>
bool readNumbers(std::string text, Numbers&... fields) {
    if (text.find('-') != std::string::npos) return false;
    std::ranges::replace(text, ',', ' ');
    std::istringstream words{text};
    return (words >> ... >> fields) && words.eof();
}

Seconds parseSeconds(const std::string& flag, const std::string& text) {
    double seconds = 0;
    if (!readNumbers(text, seconds) || seconds <= 0) throw std::invalid_argument{flag + " needs a positive number"};
    return Seconds{seconds};
}

Shape parseShape(const std::string& text) {
    Shape shape;
    if (!readNumbers(text, shape.callers, shape.processes, shape.nameBytes, shape.workMicroseconds) ||
        shape.callers == 0 || shape.processes == 0) {
        throw std::invalid_argument{"--shape needs four whole numbers, the first two above zero"};
    }
    return shape;
}

}  // namespace

Options Options::parse(std::span<char* const> flags) {
    Options options;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists yet
    if (const char* url = std::getenv("KVLEASE_BENCH_URL")) options.url = url;

    for (const std::string_view flag : flags) {
        const std::string name{flag.substr(0, flag.find('='))};
        const std::string value{flag.substr(std::min(name.size() + 1, flag.size()))};
        if (name == "--url") {
            options.url = value;
        } else if (name == "--config") {
            options.configFile = value;
        } else if (name == "--seconds") {
            options.measured = parseSeconds(name, value);
        } else if (name == "--lead_in") {
            options.leadIn = parseSeconds(name, value);
        } else if (name == "--shape") {
            options.shape = parseShape(value);
        } else {
            throw std::invalid_argument{"unknown flag; see --help"};
        }
    }
    return options;
}

void Options::printHelp() {
    const Options defaults;
    std::cout << "Uses only keys under a random prefix, and never flushes or reconfigures the server.\n\n"
              << "  --url=URL      the server; also KVLEASE_BENCH_URL (" << defaults.url << ")\n"
              << "  --config=FILE  a Redisson configuration in its place, for any topology\n"
              << "  --seconds=S    how long each rate is measured (" << defaults.measured.count() << ")\n"
              << "  --lead_in=S    unmeasured load before that (" << defaults.leadIn.count() << ")\n"
              << "  --shape=CALLERS,PROCESSES,NAME_BYTES,WORK_MICROSECONDS\n"
              << "                 run each operation under this load only\n\n"
              << std::flush;
    benchmark::PrintDefaultHelp();
}

}  // namespace kvlease::bench
