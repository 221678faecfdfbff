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

template <class Number>
bool readNumber(const std::string& text, Number& number) {
    std::istringstream word{text};
    return !text.starts_with('-') && word >> number && word.eof();
}

Seconds parseSeconds(const std::string& flag, const std::string& text) {
    double seconds = 0;
    if (!readNumber(text, seconds) || seconds <= 0) throw std::invalid_argument{flag + " needs a positive number"};
    return Seconds{seconds};
}

bool readField(const std::string& name, const std::string& value, Shape& shape) {
    if (name == "callers") return readNumber(value, shape.callers) && shape.callers > 0;
    if (name == "processes") return readNumber(value, shape.processes) && shape.processes > 0;
    if (name == "name_bytes") return readNumber(value, shape.nameBytes);
    if (name == "work_us") return readNumber(value, shape.workMicroseconds);
    if (name == "value_bytes") return readNumber(value, shape.valueBytes);
    if (name == "elements") return readNumber(value, shape.elements) && shape.elements > 0;
    if (name == "shared") return readNumber(value, shape.shared);
    if (name == "async") return readNumber(value, shape.asynchronous);
    return name == "whole_cycles" && readNumber(value, shape.wholeCycles);
}

Shape parseShape(const std::string& text) {
    Shape shape;
    std::istringstream fields{text};
    for (std::string field; std::getline(fields, field, ',');) {
        const std::size_t colon = field.find(':');
        if (!readField(field.substr(0, colon), field.substr(colon + 1), shape)) {
            throw std::invalid_argument{"--shape cannot have '" + field + "'; see --help"};
        }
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
        } else if (name == "--key_prefix") {
            options.keyPrefix = value;
        } else if (flag == "--floor") {
            options.floor = true;
        } else {
            throw std::invalid_argument{"unknown flag; see --help"};
        }
    }
    return options;
}

void Options::printHelp() {
    const Options defaults;
    std::cout
        << "Uses only keys under one prefix, and leaves them behind. It never flushes or reconfigures a server.\n\n"
        << "  --url=URL      the server; also KVLEASE_BENCH_URL (" << defaults.url << ")\n"
        << "  --config=FILE  a Redisson configuration in its place, for any topology\n"
        << "  --seconds=S    how long each rate is measured (" << defaults.measured.count() << ")\n"
        << "  --lead_in=S    unmeasured load before that (" << defaults.leadIn.count() << ")\n"
        << "  --key_prefix=P in place of a random one\n"
        << "  --floor        repeat one caller's requests over bare sockets\n"
        << "  --shape=FIELD:NUMBER,...\n"
        << "                 the load: callers, processes, name_bytes, work_us, value_bytes, elements,\n"
        << "                 and shared, async and whole_cycles, which are 0 or 1\n\n"
        << std::flush;
    benchmark::PrintDefaultHelp();
}

}  // namespace kvlease::bench
