#pragma once

#include <kvlease/metrics.hpp>
#include <kvlease/servers_config.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace spdlog {
class logger;
}

namespace kvlease {

/// Returns the IP addresses of `host`, to be tried in order. It may block or throw.
using Resolver = std::function<std::vector<std::string>(const std::string& host)>;

struct Credentials {
    std::string username;
    std::string password;
};

/// Returns the login for the server at `address` (`host:port`). It may block or throw.
using CredentialsResolver = std::function<Credentials(const std::string& address)>;

/// Turns an object's name into its key. It must agree with the Java side's `nameMapper`.
using NameMapper = std::function<std::string(std::string_view name)>;

/// The name mapper that Redisson has under the same name.
struct PrefixNameMapper {
    std::string prefix;

    std::string operator()(std::string_view name) const { return prefix + std::string{name}; }
};

/// A pause that may grow with each failure in a row. Its ceiling starts at `baseDelay` and doubles up to `maxDelay`.
struct Delay {
    enum class Kind {
        constant,            ///< Always `baseDelay`.
        equalJitter,         ///< Between half the ceiling and the ceiling.
        fullJitter,          ///< Between zero and the ceiling.
        decorrelatedJitter,  ///< `baseDelay` plus up to three times the pause before, but at most `maxDelay`.
    };

    Kind kind = Kind::equalJitter;
    std::chrono::milliseconds baseDelay{100};
    std::chrono::milliseconds maxDelay{1'000};

    bool operator==(const Delay&) const = default;
};

enum class SslVerificationMode {
    strict,  ///< The certificate must be from a trusted issuer and name the host.
    caOnly,  ///< Any name will do.
    none,
};

/// A client's settings. `Client::create` checks them, and names the one that is wrong.
struct Config {
    /// Default settings for one server. Throws `Error` if `url` is malformed.
    [[nodiscard]] static Config fromUrl(std::string_view url);
    /// Reads a Redisson configuration (3.x or 4.x, YAML or JSON), on its own or inside a Spring `application.yml`,
    /// whose document for `profile` is applied if one is named. Throws `Error` with the file, the line and the cause.
    [[nodiscard]] static Config fromFile(const std::string& path, std::string_view profile = {});
    [[nodiscard]] static Config fromYaml(std::string_view text, std::string_view profile = {});

    /// Each chooses that kind of deployment, and keeps its settings if it was chosen already.
    SingleServerConfig& useSingleServer() { return use<SingleServerConfig>(); }
    MasterSlaveServersConfig& useMasterSlaveServers() { return use<MasterSlaveServersConfig>(); }
    SentinelServersConfig& useSentinelServers() { return use<SentinelServersConfig>(); }
    ClusterServersConfig& useClusterServers() { return use<ClusterServersConfig>(); }

    std::variant<SingleServerConfig, MasterSlaveServersConfig, SentinelServersConfig, ClusterServersConfig> servers;

    /// The ACL user; empty for the default user.
    std::string username;
    std::string password;
    /// Replaces those two. Asked at every connect, so that a password can be rotated.
    CredentialsResolver credentialsResolver;
    int database = 0;
    /// Shown by `CLIENT LIST`.
    std::string clientName;
    NameMapper nameMapper;
    /// Lets `Client::create` return without waiting for the server, so that only calls fail while it is down.
    bool lazyInitialization = false;

    // For `rediss://` addresses. Files are PEM.
    SslVerificationMode sslVerificationMode = SslVerificationMode::strict;
    /// The trusted issuers; empty for the system's.
    std::string sslCaFile;
    /// The client's certificate chain, for servers that ask for one.
    std::string sslCertificateFile;
    /// Its private key; empty if the certificate's file holds that too.
    std::string sslKeyFile;
    std::string sslKeyPassword;
    /// `TLSv1.2`, `TLSv1.3`; empty for both.
    std::vector<std::string> sslProtocols;
    /// Standard (Java's) or OpenSSL's names; empty for OpenSSL's defaults.
    std::vector<std::string> sslCiphers;

    /// The time one attempt of a request gets. A connection that owes a reply and is silent this long is replaced.
    std::chrono::milliseconds timeout{3'000};
    /// The time to resolve, connect and log in.
    std::chrono::milliseconds connectTimeout{10'000};
    /// How often a call that does not wait is tried again after its first attempt fails.
    int retryAttempts = 3;
    /// The pause between attempts. A reconnect or a change of master cuts it short.
    std::chrono::milliseconds retryInterval{1'500};
    /// Replaces `retryInterval`.
    std::optional<Delay> retryDelay;
    /// The pause between attempts to connect; never more than a tenth of `lockWatchdogTimeout`.
    Delay reconnectionDelay{Delay::Kind::equalJitter, std::chrono::milliseconds{10}, std::chrono::seconds{1}};
    /// Connections above the minimum are closed once unused for this long.
    std::chrono::milliseconds idleConnectionTimeout{10'000};
    /// A connection that has been quiet this long is checked with PING. Zero turns that off.
    std::chrono::milliseconds pingConnectionInterval{5'000};
    /// The lease of a renewed hold: how long a crashed holder blocks others. Renewed every third of it.
    std::chrono::milliseconds lockWatchdogTimeout{30'000};

    /// Whether a grant or renewal counts only once a replica has it, wherever the master has one online.
    bool checkLockSyncedSlaves = true;
    /// Above 0: this many replicas must have it, however many are online.
    std::size_t minSyncedSlaves = 0;
    /// How long one attempt waits for them.
    std::chrono::milliseconds slavesSyncTimeout{1'000};

    /// The most threads for completion handlers that have no executor. They are started when needed.
    std::size_t threads = 4;
    /// Event loop threads (Redisson's `nettyThreads`).
    std::size_t ioThreads = 1;
    /// Further calls fail with `errc::queueFull`. Waiters count; releases and renewals are never refused.
    std::size_t maxPendingCalls = 200'000;
    /// The most memory that one reply may take; a larger one fails with `errc::protocolError`. The default has room for
    /// the largest string that Redis accepts by default.
    std::size_t maxReplyBytes = std::size_t{513} << 20;

    /// Where messages go, from a thread of their own. Without one, warnings go to standard error.
    std::shared_ptr<spdlog::logger> logger;
    /// Told of every grant, release, loss, renewal, retry and reconnection.
    Observer observer;
    /// Replaces the system's name resolution. Asked at every connect.
    Resolver resolver;

    /// The keys of a loaded file that have no effect in this library. `Client::create` lists them in one log line.
    std::vector<std::string> keysWithoutEffect;

private:
    template <class Servers>
    Servers& use() {
        if (!std::holds_alternative<Servers>(servers)) servers.emplace<Servers>();
        return std::get<Servers>(servers);
    }
};

}  // namespace kvlease
