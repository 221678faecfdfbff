#include "live/java_peer.hpp"

#include "live/fixture.hpp"
#include "support/java_command.hpp"
#include "support/temporary_directory.hpp"

#include <atomic>
#include <mutex>
#include <stdexcept>

namespace kvlease::test {

std::unique_ptr<ChildProcess> startJava(const std::string& redissonYaml) {
    const TemporaryDirectory directory;
    const std::string yaml = directory.write("redisson.yaml", redissonYaml);

    Command command = javaCommand("kvlease.Peer");
    command.push_back(yaml);
    auto java = std::make_unique<ChildProcess>(command);
    const std::string greeting = java->readLine();
    if (greeting != "ready") throw std::runtime_error{"the Java peer said: " + greeting};
    return java;
}

int countBesideJava(ChildProcess& java, const std::string& verb, const RLock& lock, Deployment& servers, int threads,
                    int javaTurnsEach) {
    const std::string counter = "counter";
    RedisServer& master = servers.masterOf(counter);
    master.admin().run({"SET", counter, "0"});
    java.send(verb + " " + lock.getName() + " " + counter + " " + std::to_string(threads) + " " +
              std::to_string(javaTurnsEach));
    const auto answer = std::async(std::launch::async, [&] { return java.readLine(); }).share();

    const std::int64_t javaTurns = std::int64_t{threads} * javaTurnsEach;
    std::atomic<std::int64_t> ourTurns = 0;
    std::atomic<int> turnsAmidJava = 0;
    onThreads(threads, [&, answer](int) {
        RedisConnection connection{master.endpoint()};
        while (answer.wait_for(1ms) != std::future_status::ready) {
            const std::scoped_lock guard{lock};
            const std::int64_t value = connection.number({"GET", counter});
            connection.run({"SET", counter, std::to_string(value + 1)});
            const std::int64_t byJava = value - ourTurns++;
            if (byJava > 0 && byJava < javaTurns) ++turnsAmidJava;
        }
    });
    EXPECT_EQ(answer.get(), "ok");
    EXPECT_EQ(master.admin().number({"GETDEL", counter}), ourTurns + javaTurns);
    return turnsAmidJava;
}

}  // namespace kvlease::test
