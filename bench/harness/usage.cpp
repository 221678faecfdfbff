#include "harness/usage.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

namespace kvlease::bench {
namespace {

Seconds toSeconds(const timeval& time) {
    return std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
}

double statusBytes(const std::string& field) {
    std::ifstream status{"/proc/self/status"};
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(field)) return std::stod(line.substr(field.size())) * 1024;
    }
    throw std::runtime_error{"/proc/self/status has no " + field};
}

}  // namespace

Seconds processCpu() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return toSeconds(usage.ru_utime) + toSeconds(usage.ru_stime);
}

double cpuPercentOver(Seconds period) {
    const Seconds before = processCpu();
    std::this_thread::sleep_for(period);
    return 100 * ((processCpu() - before) / period);
}

double residentBytes() { return statusBytes("VmRSS:"); }

double peakResidentBytes() { return statusBytes("VmHWM:"); }

void resetMemoryBaseline() {
    constexpr int resetPeak = 5;  // see proc(5)
    malloc_trim(0);
    std::ofstream{"/proc/self/clear_refs"} << resetPeak;
}

}  // namespace kvlease::bench
