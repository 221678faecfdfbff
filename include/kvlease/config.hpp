#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace spdlog {
class logger;
}

namespace kvlease {

/// Returns the IP addresses of `host`, to be tried in order. It may block or throw.
using Resolver = std::function<std::vector<std::string>(const std::string& host)>;

struct SingleServerConfig {
    /// `redis://[[user]:password@]host[:port][/database]`. What the URL gives overrides the settings.
    std::string address = "redis://127.0.0.1:6379";
    /// The most connections for calls. Renewals and subscriptions have one more each.
    std::size_t connectionPoolSize = 64;
    /// How many of them stay open however long they are idle.
    std::size_t connectionMinimumIdleSize = 1;
};

/// A client's settings. `Client::create` checks them, and names the one that is wrong.
struct Config {
    /// Default settings for one server. Throws `Error` if `url` is malformed.
    [[nodiscard]] static Config fromUrl(std::string_view url);

    SingleServerConfig& useSingleServer() { return servers; }

    SingleServerConfig servers;

    /// The ACL user; empty for the default user.
    std::string username;
    std::string password;
    int database = 0;
    /// Shown by `CLIENT LIST`.
    std::string clientName;

    /// The time one attempt of a request gets. A connection that owes a reply and is silent this long is replaced.
    std::chrono::milliseconds timeout{3'000};
    /// The time to resolve, connect and log in.
    std::chrono::milliseconds connectTimeout{10'000};
    /// How often a call that does not wait is tried again after its first attempt fails.
    int retryAttempts = 3;
    /// The pause between attempts. A reconnect cuts it short.
    std::chrono::milliseconds retryInterval{1'500};
    /// Connections above the minimum are closed once unused for this long.
    std::chrono::milliseconds idleConnectionTimeout{10'000};
    /// A connection that has been quiet this long is checked with PING. Zero turns that off.
    std::chrono::milliseconds pingConnectionInterval{5'000};
    /// The lease of a renewed hold: how long a crashed holder blocks others. Renewed every third of it.
    std::chrono::milliseconds lockWatchdogTimeout{30'000};

    /// The most threads for completion handlers that have no executor. They are started when needed.
    std::size_t threads = 4;
    /// Event loop threads (Redisson's `nettyThreads`).
    std::size_t ioThreads = 1;
    /// Further calls fail with `errc::queueFull`. Waiters count; releases and renewals are never refused.
    std::size_t maxPendingCalls = 200'000;

    /// Where messages go, from a thread of their own. Without one, warnings go to standard error.
    std::shared_ptr<spdlog::logger> logger;
    /// Replaces the system's name resolution. Asked at every connect.
    Resolver resolver;
};

}  // namespace kvlease
