// libFuzzer's entry points. `--target=NAME` chooses the parser; libFuzzer ignores options that start with two dashes.

#include "targets.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace {

void (*runTarget)(std::string_view input) = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
    const std::span arguments{*words, static_cast<std::size_t>(*count)};
    for (const auto& target : kvlease::detail::fuzz::targets) {
        const std::string option = "--target=" + std::string{target.name};
        if (std::ranges::find(arguments, option) != arguments.end()) runTarget = target.run;
    }
    if (runTarget == nullptr) throw std::invalid_argument{"give --target=NAME, the name of a folder of the corpus"};
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    runTarget({reinterpret_cast<const char*>(data), size});
    return 0;
}

// NOLINTEND(readability-identifier-naming)
