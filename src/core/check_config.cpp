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

void moveUrlIntoSettings(Config& config) {
    const ServerUrl url = parseServerUrl(config.servers.address);
    config.servers.address = "redis://" + url.address.toString();
    if (url.password) {
        config.username = url.username;
        config.password = *url.password;
    }
    config.database = url.database.value_or(config.database);
}

}  // namespace

Config checkConfig(Config config) {
    moveUrlIntoSettings(config);
    checkCount("connectionPoolSize", config.servers.connectionPoolSize, 1);
    require(config.servers.connectionMinimumIdleSize <= config.servers.connectionPoolSize,
            "connectionMinimumIdleSize must not be above connectionPoolSize");
    checkCount("database", config.database, 0);
    require(std::ranges::all_of(config.clientName, [](char character) { return character > ' ' && character <= '~'; }),
            "clientName must be ASCII without spaces");
    checkTime("timeout", config.timeout, 1ms);
    checkTime("connectTimeout", config.connectTimeout, 1ms);
    checkCount("retryAttempts", config.retryAttempts, 0);
    checkTime("retryInterval", config.retryInterval, 0ms);
    checkTime("idleConnectionTimeout", config.idleConnectionTimeout, 1ms);
    checkTime("pingConnectionInterval", config.pingConnectionInterval, 0ms);
    checkTime("lockWatchdogTimeout", config.lockWatchdogTimeout, 100ms);
    checkCount("threads", config.threads, 1, mostThreads);
    checkCount("ioThreads", config.ioThreads, 1, mostThreads);
    checkCount("maxPendingCalls", config.maxPendingCalls, 1);
    return config;
}

}  // namespace detail

Config Config::fromUrl(std::string_view url) {
    Config config;
    config.useSingleServer().address = url;
    detail::moveUrlIntoSettings(config);
    return config;
}

}  // namespace kvlease
