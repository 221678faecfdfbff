#pragma once

#include "support/child_process.hpp"

#include <memory>
#include <string>

namespace kvlease::test {

/// `tests/java`'s peer, connected. Its classes list the commands.
[[nodiscard]] std::unique_ptr<ChildProcess> startJava(const std::string& redissonYaml);

}  // namespace kvlease::test
