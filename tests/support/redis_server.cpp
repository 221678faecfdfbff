#include "support/redis_server.hpp"

#include "support/waiting.hpp"

#include <cstdlib>
#include <stdexcept>

namespace kvlease::test {
namespace {

std::string serverProgram() {
    const char* const chosen = std::getenv("KVLEASE_REDIS_SERVER");
    return chosen != nullptr ? chosen : "redis-server";
}

}  // namespace

RedisServer::RedisServer(const Endpoint& endpoint) : port_{Socket::reserve(endpoint)} { start(); }

void RedisServer::start() {
    kill();
    const Endpoint address = endpoint();
    process_ = std::make_unique<ChildProcess>(Command{serverProgram(), "--bind", address.host, "--port",
                                                      std::to_string(address.port), "--save", "", "--dbfilename",
                                                      "kvlease-test-never-written.rdb", "--logfile", "/dev/null"});
    if (!eventually([&] { return static_cast<bool>(Socket::connect(address)); })) {
        throw std::runtime_error{"cannot start " + serverProgram() + "; install it, or set KVLEASE_REDIS_SERVER"};
    }
    admin_ = std::make_unique<RedisConnection>(address);
}

}  // namespace kvlease::test
