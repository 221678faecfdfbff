#include "harness/suite.hpp"

#include "harness/usage.hpp"

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <exception>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace kvlease::bench {
namespace {

std::string randomKeyPrefix() {
    std::random_device random;
    std::ostringstream prefix;
    prefix << "bench:" << std::hex << random() << random() << ':';
    return prefix.str();
}

double inMicroseconds(Seconds time) { return std::chrono::duration<double, std::micro>{time}.count(); }

Counters summarize(const std::vector<Tally>& processes) {
    Histogram latencies;
    Seconds cpu{};
    double rate = 0;
    for (const Tally& process : processes) {
        latencies += process.latencies;
        cpu += process.cpu;
        rate += process.rate();
    }
    require(latencies.count() > 0, "no cycle finished in the measured time");

    Counters counters{{"rate", rate},
                      {"p50_us", inMicroseconds(latencies.quantile(0.50))},
                      {"p99_us", inMicroseconds(latencies.quantile(0.99))},
                      {"max_us", inMicroseconds(latencies.quantile(1))},
                      {"cpu_us", inMicroseconds(cpu) / static_cast<double>(latencies.count())}};
    if (processes.size() == 1) {
        counters["peak_bytes"] = peakResidentBytes();
        return counters;
    }
    for (std::size_t index = 0; index < processes.size(); ++index) {
        counters["share_" + std::to_string(index)] = processes[index].rate() / rate;
    }
    return counters;
}

}  // namespace

int Suite::main(int argc, char** argv, const std::function<void(Suite&)>& addBenchmarks) {
    try {
        benchmark::Initialize(&argc, argv, Options::printHelp);
        Suite suite{Options::parse({argv + 1, argv + argc})};
        addBenchmarks(suite);
        const bool anyRan = benchmark::RunSpecifiedBenchmarks() > 0;
        benchmark::Shutdown();
        return anyRan && !suite.failed_ ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& failure) {
        std::cerr << argv[0] << ": " << failure.what() << '\n';
        return EXIT_FAILURE;
    }
}

void Suite::addOperation(const std::string& name, const Operation& operation) {
    add(name, [operation](const Run& run) { return summarize(inProcesses(run, operation)); });
}

void Suite::add(const std::string& name, const std::function<Counters(const Run&)>& body) {
    const auto runOnce = [this, body](benchmark::State& state) {
        while (state.KeepRunning()) {
            try {
                const std::string keyPrefix = options_.keyPrefix.empty() ? randomKeyPrefix() : options_.keyPrefix;
                for (const auto& [counter, value] : body({options_, options_.shape, keyPrefix})) {
                    state.counters[counter] = value;
                }
            } catch (const std::exception& failure) {
                failed_ = true;
                state.SkipWithError(failure.what());
            }
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), runOnce)
        ->Iterations(1)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kSecond);
}

void require(bool expected, const char* otherwise) {
    if (!expected) throw std::runtime_error{otherwise};
}

}  // namespace kvlease::bench
