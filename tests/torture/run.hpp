#pragma once

#include "torture/options.hpp"

#include <functional>

namespace kvlease::torture {

/// Runs the clients under faults, and leaves the history in `directory`. Throws once `isInterrupted`.
/// Whichever way it ends, no process of its own is left.
void run(const Options& options, const std::string& topology, const std::filesystem::path& directory,
         const std::function<bool()>& isInterrupted);

}  // namespace kvlease::torture
