#include "live/java_peer.hpp"

#include "support/redis_connection.hpp"
#include "support/temporary_directory.hpp"

#include <fstream>
#include <stdexcept>

namespace kvlease::test {

std::unique_ptr<ChildProcess> startJava(const std::string& redissonYaml) {
    std::string classPath;
    std::getline(std::ifstream{KVLEASE_JAVA_CLASS_PATH_FILE}, classPath);
    const TemporaryDirectory directory;
    const std::string yaml = directory.write("redisson.yaml", redissonYaml);

    auto java = std::make_unique<ChildProcess>(Command{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                                                       "-XX:-UsePerfData", "-cp", classPath, "kvlease.Peer", yaml});
    const std::string greeting = java->readLine();
    if (greeting != "ready") throw std::runtime_error{"the Java peer said: " + greeting};
    return java;
}

}  // namespace kvlease::test
