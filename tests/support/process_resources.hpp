#pragma once

#include <cstddef>
#include <set>
#include <string>

namespace kvlease::test {

/// Remembers this process's threads and file descriptors, to count those that came later and are still there.
class ProcessResources {
public:
    ProcessResources();

    [[nodiscard]] std::size_t newThreads() const;
    [[nodiscard]] std::size_t newDescriptors() const;

private:
    std::set<std::string> threads_;
    std::set<std::string> descriptors_;
};

}  // namespace kvlease::test
