#pragma once

#include "harness/options.hpp"
#include "harness/processes.hpp"
#include "harness/run.hpp"

#include <functional>
#include <map>
#include <string>
#include <utility>

namespace kvlease::bench {

using Counters = std::map<std::string, double>;

/// Registers benchmarks with Google Benchmark. Each is one iteration of a set length, whose figures are its counters,
/// so that it is measured exactly as the peers in other languages are. One that throws is reported as failed.
class Suite {
public:
    /// The whole of a benchmark program. Returns its exit status.
    [[nodiscard]] static int main(int argc, char** argv, const std::function<void(Suite&)>& addBenchmarks);

    /// Counts `rate` (cycles per second), `p50_us`, `p99_us`, `max_us`, `cpu_us` (all client threads, per cycle) and
    /// either `peak_bytes` of memory or, for several processes, each one's `share_N` of the cycles.
    void addOperation(const std::string& name, const Operation& operation);

    /// A benchmark with counters of its own.
    void add(const std::string& name, const std::function<Counters(const Run&)>& body);

private:
    explicit Suite(Options options) : options_{std::move(options)} {}

    Options options_;
    bool failed_ = false;
};

/// Keeps a wrong answer from being timed as a right one.
void require(bool expected, const char* otherwise);

}  // namespace kvlease::bench
