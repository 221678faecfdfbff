#pragma once

#include "live/fixture.hpp"
#include "support/cluster_deployment.hpp"
#include "support/mock_server.hpp"
#include "support/sentinel_deployment.hpp"

#include <variant>

namespace kvlease::test {

/// A test with servers of its own, which it may rearrange and kill.
template <class Servers>
class TopologyTest : public LiveTest {
protected:
    void SetUp() override { start(std::make_shared<Servers>()); }

    [[nodiscard]] Servers& servers() { return static_cast<Servers&>(deployment()); }
};

/// So long that only an event or a failure can make the client look at the topology again.
inline constexpr std::chrono::milliseconds neverScan = 1h;

[[nodiscard]] inline std::string bulkString(const std::string& text) {
    return "$" + std::to_string(text.size()) + "\r\n" + text + "\r\n";
}

/// A sentinel that names whichever master the test likes, at epoch 0, and announces no event.
class MockSentinel : public MockServer {
public:
    explicit MockSentinel(const Endpoint& master) { name(master); }

    void name(const Endpoint& master) {
        replyAlways("SENTINEL", "*2\r\n" + bulkString(master.host) + bulkString(std::to_string(master.port)));
    }
};

[[nodiscard]] inline Config withSentinels(Config config, const std::vector<Endpoint>& sentinels) {
    SentinelServersConfig& servers = config.useSentinelServers();
    servers.masterName = SentinelDeployment::masterName;
    servers.sentinelAddresses.clear();
    for (const Endpoint& sentinel : sentinels) servers.sentinelAddresses.push_back(sentinel.url());
    return config;
}

/// Makes the client dial `detour` in place of the master at `master`.
[[nodiscard]] inline Config withDetour(Config config, const Endpoint& master, const Endpoint& detour) {
    std::visit(
        [&](auto& servers) {
            if constexpr (requires { servers.natMapper; }) {
                servers.natMapper.hostsPortMap[master.text()] = detour.text();
            } else if constexpr (requires { servers.masterAddress; }) {
                servers.masterAddress = detour.url();
            } else {
                servers.address = detour.url();
            }
        },
        config.servers);
    return config;
}

/// Knows one host name, which it resolves to the loopback address.
[[nodiscard]] inline Resolver resolverOf(const std::string& known) {
    return [known](const std::string& host) {
        return host == known ? std::vector<std::string>{"127.0.0.1"} : std::vector<std::string>{};
    };
}

/// Whether `lock` can be taken and released, with the server's confirmation.
[[nodiscard]] inline testing::AssertionResult works(const RLock& lock, Duration wait = promptly) {
    try {
        if (!lock.tryLock(wait)) return testing::AssertionFailure() << "busy";
    } catch (const Error& error) {
        return testing::AssertionFailure() << error.what();
    }
    return succeeded(lock.unlock());
}

/// Whether `server` comes to run a read of `lock` within `limit`.
[[nodiscard]] inline bool getsReads(RedisServer& server, const RLock& lock,
                                    std::chrono::milliseconds limit = patience) {
    const std::int64_t before = server.admin().callsOf("hlen");
    return eventually(
        [&] {
            std::ignore = lock.remainTimeToLive();
            return server.admin().callsOf("hlen") > before;
        },
        limit);
}

[[nodiscard]] inline bool losesAllClients(RedisServer& server) {
    return eventually([&] { return server.admin().otherClients().empty(); }, promptly);
}

}  // namespace kvlease::test
