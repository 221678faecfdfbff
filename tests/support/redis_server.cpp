#include "support/redis_server.hpp"

#include "support/waiting.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>

namespace kvlease::test {
namespace {

/// Through a file, replicas are in sync within milliseconds; without one it takes a second or more.
constexpr std::string_view dataNodeSettings = "save \"\"\nrepl-diskless-sync no\nhz 50\n";

std::string serverProgram() {
    const char* const chosen = std::getenv("KVLEASE_REDIS_SERVER");
    return chosen != nullptr ? chosen : "redis-server";
}

}  // namespace

RedisServer::RedisServer(Socket reservedPort, ServerSetup setup)
    : port_{std::move(reservedPort)}, setup_{std::move(setup)} {
    start();
}

void RedisServer::start() {
    kill();
    if (!setup_.clusterNodes.empty()) directory_.write("nodes.conf", setup_.clusterNodes);
    restart({});
}

void RedisServer::restart(const std::string& moreSettings) {
    kill();
    const Endpoint address = endpoint();
    std::string settings =
        fmt::format("bind {}\nport {}\ndir \"{}\"\nlogfile /dev/null\n{}{}\n", address.host, address.port,
                    directory_.pathOf(""), setup_.isSentinel ? "" : dataNodeSettings, setup_.settings);
    if (!setup_.clusterNodes.empty()) settings += "cluster-enabled yes\ncluster-allow-replica-migration no\n";
    settings += moreSettings;
    std::filesystem::remove(directory_.pathOf("dump.rdb"));
    Command command{serverProgram(), directory_.write("server.conf", settings)};
    if (setup_.isSentinel) command.emplace_back("--sentinel");
    process_ = std::make_unique<ChildProcess>(command);
    if (!eventually([&] { return static_cast<bool>(Socket::connect(address)); })) {
        throw std::runtime_error{"cannot start " + serverProgram() + "; install it, or set KVLEASE_REDIS_SERVER"};
    }
    reconnect();
    admin().run({"ROLE"});  // once it answers, it also listens on its other ports
}

void RedisServer::configure(const std::string& setting, const std::string& value) {
    admin().run({"CONFIG", "SET", setting, value});
}

void RedisServer::replicate(const Endpoint& master) {
    admin().run({"REPLICAOF", master.host, std::to_string(master.port)});
}

void RedisServer::awaitReplicas(int count, const std::string& spareKey) {
    await("the replicas of " + endpoint().text(), [&] {
        admin().run({"SET", spareKey, ""});
        admin().run({"DEL", spareKey});
        return admin().number({"WAIT", std::to_string(count), "20"}) >= count;
    });
}

}  // namespace kvlease::test
