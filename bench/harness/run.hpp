#pragma once

#include "harness/options.hpp"

#include <kvlease/config.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace kvlease::bench {

/// One execution of one benchmark, as one of its processes sees it.
struct Run {
    [[nodiscard]] Config config() const {
        return options.configFile.empty() ? Config::fromUrl(options.url) : Config::fromFile(options.configFile);
    }

    /// The name that all callers of all processes share.
    [[nodiscard]] std::string sharedName() const { return padded(keyPrefix + "shared"); }

    /// A name that no other process uses.
    [[nodiscard]] std::string ownName(std::size_t index) const {
        return padded(keyPrefix + std::to_string(process) + ':' + std::to_string(index));
    }

    /// The object that a caller works on.
    [[nodiscard]] std::string nameFor(std::size_t caller) const {
        return shape.shared ? sharedName() : ownName(caller);
    }

    Options options;
    Shape shape;
    std::string keyPrefix;
    std::size_t process = 0;

private:
    [[nodiscard]] std::string padded(std::string name) const {
        name.resize(std::max(name.size(), shape.nameBytes), '.');
        return name;
    }
};

}  // namespace kvlease::bench
