#include "support/process_resources.hpp"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace kvlease::test {
namespace {

constexpr const char* threadDirectory = "/proc/self/task";
constexpr const char* descriptorDirectory = "/proc/self/fd";

std::set<std::string> namesIn(const char* directory) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator{directory}) names.insert(entry.path().filename());
    return names;
}

std::size_t countNew(const char* directory, const std::set<std::string>& known) {
    const auto isNew = [&](const std::string& name) { return !known.contains(name); };
    return static_cast<std::size_t>(std::ranges::count_if(namesIn(directory), isNew));
}

}  // namespace

ProcessResources::ProcessResources() {
    std::thread{[] {}}.join();  // ThreadSanitizer starts a thread of its own along with the first one
    threads_ = namesIn(threadDirectory);
    descriptors_ = namesIn(descriptorDirectory);
}

std::size_t ProcessResources::newThreads() const { return countNew(threadDirectory, threads_); }

std::size_t ProcessResources::newDescriptors() const { return countNew(descriptorDirectory, descriptors_); }

}  // namespace kvlease::test
