#pragma once

#include "support/child_process.hpp"
#include "support/deployment.hpp"

#include <kvlease/lock.hpp>

#include <memory>
#include <string>

namespace kvlease::test {

/// `tests/java`'s peer, connected. Its classes list the commands.
[[nodiscard]] std::unique_ptr<ChildProcess> startJava(const std::string& redissonYaml);

/// Both sides add to one counter under `lock`, in two steps, until each of Java's threads has had its turns. Expects an
/// exact total, and returns how many of our turns fell between Java's first and last.
[[nodiscard]] int countBesideJava(ChildProcess& java, const std::string& verb, const RLock& lock, Deployment& servers,
                                  int threads, int javaTurnsEach);

}  // namespace kvlease::test
