#pragma once

#include "support/redis_connection.hpp"

#include <fstream>
#include <string>

namespace kvlease::test {

/// Runs a class of `tests/java` on a JVM that is quick to start. Needs the target `kvlease_java_peer`.
[[nodiscard]] inline Command javaCommand(const std::string& mainClass) {
    std::string classPath;
    std::getline(std::ifstream{KVLEASE_JAVA_CLASS_PATH_FILE}, classPath);
    Command command{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m"};
    command.insert(command.end(), {"--enable-native-access=ALL-UNNAMED", "-cp", classPath, mainClass});
    return command;
}

}  // namespace kvlease::test
