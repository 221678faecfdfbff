#include "torture/report.hpp"

#include "torture/checker.hpp"

#include <fmt/ranges.h>

#include <fstream>
#include <stdexcept>

namespace kvlease::torture {
namespace {

constexpr std::size_t mostViolationsShown = 10;

History load(const std::filesystem::path& directory) {
    History history;
    for (const auto& file : std::filesystem::directory_iterator{directory}) {
        if (file.path().extension() != ".history") continue;
        std::ifstream lines{file.path()};
        history.read(file.path().stem(), lines);
    }
    if (history.calls.empty()) throw std::runtime_error{"there are no calls in " + directory.string()};
    return history;
}

void printActivity(const History& history) {
    std::map<std::string, std::size_t> faults;
    for (const auto& [id, fault] : history.faults) ++faults[fault.kind];
    fmt::print("{} faults:", history.faults.size());
    for (const auto& [kind, count] : faults) fmt::print(" {} {}", kind, count);

    std::map<Result, std::size_t> results;
    for (const Call& call : history.calls) ++results[call.result];
    fmt::print("\n{} calls: {} succeeded, {} refused, {} failed, {} of unknown outcome, {} cut off\n",
               history.calls.size(), results[Result::ok], results[Result::no], results[Result::failed],
               results[Result::unknown], results[Result::pending]);

    for (const auto& [worker, samples] : history.usageByWorker) {
        fmt::print("{} by quarter (kB/descriptors/threads):", worker);
        for (std::size_t quarter = 0; quarter < 4; ++quarter) {
            const Usage usage = medianOfQuarter(samples, quarter);
            fmt::print(" {}/{}/{}", usage.kilobytes, usage.descriptors, usage.threads);
        }
        fmt::print("\n");
    }
}

}  // namespace

std::size_t reportOn(const std::filesystem::path& directory) {
    const History history = load(directory);
    const Verdict verdict = check(history);
    printActivity(history);
    for (const auto& [promise, count] : verdict.checks) fmt::print("checked {:7} times: {}\n", count, promise);

    std::ofstream list{directory / "anomalies.txt"};
    std::map<std::string, std::size_t> tally;
    std::size_t shown = 0;
    for (const auto& [promise, evidence, excuse] : verdict.anomalies) {
        if (!excuse) {
            const std::string line = fmt::format("VIOLATION of \"{}\": {}\n", promise, evidence);
            list << line;
            if (++shown <= mostViolationsShown) fmt::print("{}", line);
            ++tally[fmt::format("violations of \"{}\"", promise)];
            continue;
        }
        const std::string kind = excuse->fault == 0 ? "none" : history.faults.at(excuse->fault).kind;
        list << fmt::format("excused by fault {} ({}), as {}: \"{}\": {}\n", excuse->fault, kind, excuse->reason,
                            promise, evidence);
        ++tally[fmt::format("excused, as {} ({}): \"{}\"", excuse->reason, kind, promise)];
    }
    for (const auto& [what, count] : tally) fmt::print("{:5} {}\n", count, what);
    fmt::print("{} violations, {} excused\n", verdict.violations(), verdict.anomalies.size() - verdict.violations());
    return verdict.violations();
}

}  // namespace kvlease::torture
