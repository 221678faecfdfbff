#pragma once

#include <kvlease/detail/request.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace kvlease::detail {

/// Puts `lua/guard.lua` before scripts, and remembers the results. Thread-safe.
class GuardedScripts {
public:
    /// Bounds the memory of a program that keeps making new scripts.
    static constexpr std::size_t mostRemembered = 256;

    [[nodiscard]] std::shared_ptr<const Script> of(const Script& script);

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<const Script>, std::less<>> byDigest_;
};

}  // namespace kvlease::detail
