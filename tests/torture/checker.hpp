#pragma once

#include "torture/history.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kvlease::torture {

/// Why an anomaly is not this library's doing.
struct Excuse {
    std::string reason;
    /// 0 if it takes none.
    int fault = 0;
};

struct Anomaly {
    std::string promise;
    std::string evidence;
    /// Without one, it is a violation.
    std::optional<Excuse> excuse;
};

struct Verdict {
    [[nodiscard]] std::size_t violations() const;

    std::vector<Anomaly> anomalies;
    /// How often each promise was put to the test.
    std::map<std::string, std::size_t> checks;
};

[[nodiscard]] Verdict check(const History& history);

/// The median of each figure over one quarter (0 to 3) of the samples.
[[nodiscard]] Usage medianOfQuarter(const std::vector<Usage>& samples, std::size_t quarter);

}  // namespace kvlease::torture
