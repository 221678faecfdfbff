#include "core/check_config.hpp"

#include "core/server_url.hpp"

#include <kvlease/duration.hpp>
#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace kvlease {

namespace detail {

namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostThreads = 1024;
/// Room for the replies that the client needs for itself, such as INFO's.
constexpr std::size_t leastReplyBytes = std::size_t{64} * 1024;

void require(bool condition, const std::string& complaint) {
    if (!condition) throw Error{errc::invalidConfig, complaint};
}

void checkTime(std::string_view name, std::chrono::milliseconds& value, std::chrono::milliseconds least) {
    require(value >= least, fmt::format("{} must be at least {} ms, not {}", name, least.count(), value.count()));
    value = std::chrono::duration_cast<std::chrono::milliseconds>(Duration{value}.value());
}

template <class Number>
void checkCount(std::string_view name, Number value, std::type_identity_t<Number> least,
                std::type_identity_t<Number> most = std::numeric_limits<Number>::max()) {
    require(value >= least, fmt::format("{} must be at least {}, not {}", name, least, value));
    require(value <= most, fmt::format("{} must be at most {}, not {}", name, most, value));
}

void checkDelay(std::string_view name, Delay& delay, std::chrono::milliseconds least) {
    checkTime(fmt::format("the baseDelay of {}", name), delay.baseDelay, least);
    if (delay.kind == Delay::Kind::constant) delay.maxDelay = delay.baseDelay;
    checkTime(fmt::format("the maxDelay of {}", name), delay.maxDelay, delay.baseDelay);
}

void checkPool(std::string_view sizeName, std::size_t size, std::string_view idleName, std::size_t minimumIdle) {
    checkCount(sizeName, size, 1);
    require(minimumIdle <= size, fmt::format("{} must not be above {}", idleName, sizeName));
}

/// Moves the login and the database out of the addresses of one group of servers, which must agree on them.
class AddressCleaner {
public:
    AddressCleaner(std::string& username, std::string& password, int& database) noexcept
        : username_{username}, password_{password}, database_{database} {}

    Address clean(std::string& text) {
        const ServerUrl url = parseServerUrl(text);
        text = url.address.toUrl();
        if (url.password) {
            require(!sawLogin_ || (username_ == url.username && password_ == *url.password),
                    "the addresses give different users or passwords");
            username_ = url.username;
            password_ = *url.password;
            sawLogin_ = true;
        }
        if (url.database) {
            require(!sawDatabase_ || database_ == *url.database, "the addresses give different databases");
            database_ = *url.database;
            sawDatabase_ = true;
        }
        return url.address;
    }

    void cleanSeeds(std::string_view name, std::vector<std::string>& addresses) {
        require(!addresses.empty(), fmt::format("{} must not be empty", name));
        for (std::string& address : addresses) {
            require(!clean(address).isUnixSocket(), fmt::format("{} cannot be Unix sockets", name));
        }
    }

private:
    std::string& username_;
    std::string& password_;
    int& database_;
    bool sawLogin_ = false;
    bool sawDatabase_ = false;
};

AddressCleaner dataNodeCleaner(Config& config) { return {config.username, config.password, config.database}; }

void checkNatMapper(NatMapper& mapper) {
    std::map<std::string, std::string> normalised;
    try {
        for (const auto& [announced, reachable] : mapper.hostsPortMap) {
            normalised.emplace(parseAddress(announced).toString(), parseAddress(reachable).toString());
        }
    } catch (const Error&) {
        require(false, "natMapper's hostsPortMap must map host:port to host:port");
    }
    mapper.hostsPortMap = std::move(normalised);
}

void checkReplicated(ReplicatedServersConfig& servers) {
    checkPool("masterConnectionPoolSize", servers.masterConnectionPoolSize, "masterConnectionMinimumIdleSize",
              servers.masterConnectionMinimumIdleSize);
    checkPool("slaveConnectionPoolSize", servers.slaveConnectionPoolSize, "slaveConnectionMinimumIdleSize",
              servers.slaveConnectionMinimumIdleSize);
    checkTime("failedSlaveReconnectionInterval", servers.failedSlaveReconnectionInterval, 0ms);
}

void checkServers(SingleServerConfig& servers, Config& config) {
    dataNodeCleaner(config).clean(servers.address);
    checkPool("connectionPoolSize", servers.connectionPoolSize, "connectionMinimumIdleSize",
              servers.connectionMinimumIdleSize);
}

void checkServers(MasterSlaveServersConfig& servers, Config& config) {
    require(!servers.masterAddress.empty(), "masterAddress must be set");
    AddressCleaner cleaner = dataNodeCleaner(config);
    cleaner.clean(servers.masterAddress);
    for (std::string& address : servers.slaveAddresses) cleaner.clean(address);
    checkReplicated(servers);
}

void checkServers(SentinelServersConfig& servers, Config& config) {
    require(!servers.masterName.empty(), "masterName must be set");
    AddressCleaner{servers.sentinelUsername, servers.sentinelPassword, config.database}.cleanSeeds(
        "sentinelAddresses", servers.sentinelAddresses);
    checkTime("scanInterval", servers.scanInterval, 1ms);
    checkNatMapper(servers.natMapper);
    checkReplicated(servers);
}

void checkServers(ClusterServersConfig& servers, Config& config) {
    dataNodeCleaner(config).cleanSeeds("nodeAddresses", servers.nodeAddresses);
    checkTime("scanInterval", servers.scanInterval, 1ms);
    checkNatMapper(servers.natMapper);
    checkReplicated(servers);
}

}  // namespace

Config checkConfig(Config config) {
    std::visit([&](auto& servers) { checkServers(servers, config); }, config.servers);
    checkCount("database", config.database, 0);
    require(std::ranges::all_of(config.clientName, [](char character) { return character > ' ' && character <= '~'; }),
            "clientName must be ASCII without spaces");
    checkTime("timeout", config.timeout, 1ms);
    checkTime("connectTimeout", config.connectTimeout, 1ms);
    checkCount("retryAttempts", config.retryAttempts, 0);
    checkTime("retryInterval", config.retryInterval, 0ms);
    if (config.retryDelay) checkDelay("retryDelay", *config.retryDelay, 0ms);
    checkDelay("reconnectionDelay", config.reconnectionDelay, 1ms);
    checkTime("idleConnectionTimeout", config.idleConnectionTimeout, 1ms);
    checkTime("pingConnectionInterval", config.pingConnectionInterval, 0ms);
    checkTime("lockWatchdogTimeout", config.lockWatchdogTimeout, 100ms);
    checkTime("slavesSyncTimeout", config.slavesSyncTimeout, 1ms);
    checkCount("minSyncedSlaves", config.minSyncedSlaves, 0, std::numeric_limits<int>::max());
    require(config.checkLockSyncedSlaves || config.minSyncedSlaves == 0, "minSyncedSlaves needs checkLockSyncedSlaves");
    require(config.sslKeyFile.empty() || !config.sslCertificateFile.empty(), "sslKeyFile needs sslCertificateFile");
    checkCount("threads", config.threads, 1, mostThreads);
    checkCount("ioThreads", config.ioThreads, 1, mostThreads);
    checkCount("maxPendingCalls", config.maxPendingCalls, 1);
    checkCount("maxReplyBytes", config.maxReplyBytes, leastReplyBytes);
    return config;
}

}  // namespace detail

Config Config::fromUrl(std::string_view url) {
    Config config;
    config.useSingleServer().address = url;
    detail::checkServers(config.useSingleServer(), config);
    return config;
}

}  // namespace kvlease
