#pragma once

#include "support/redis_connection.hpp"

#include <fstream>
#include <string>

namespace kvlease::test {

/// Runs a class of `tests/java` on a JVM that is quick to start. Needs the target `kvlease_java_peer`.
[[nodiscard]] inline Command javaCommand(const std::string& mainClass) {
    std::string classPath;
    std::getline(std::ifstream{KVLEASE_JAVA_CLASS_PATH_FILE}, classPath);
    return {"java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Xmx256m",
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            classPath,
            mainClass};
}

}  // namespace kvlease::test
