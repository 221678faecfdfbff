#include "config_file/keys.hpp"

#include "config_file/readers.hpp"
#include "config_file/strings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <type_traits>

namespace kvlease::detail::config_file {

namespace {

using Single = SingleServerConfig;
using Replicated = ReplicatedServersConfig;
using MasterSlave = MasterSlaveServersConfig;
using Sentinel = SentinelServersConfig;
using Cluster = ClusterServersConfig;

/// A member of `Config`, or of the chosen section, which the key's scope ensures is an `Owner`.
template <class Type, class Owner>
Type& field(Draft& draft, Type Owner::* member) {
    if constexpr (std::is_same_v<Owner, Config>) {
        return draft.config.*member;
    } else {
        const auto asOwner = []<class Servers>(Servers& servers) -> Owner& {
            if constexpr (std::is_base_of_v<Owner, Servers>) return servers;
            throw std::logic_error{"a configuration key was applied outside its scope"};
        };
        return std::visit(asOwner, draft.config.servers).*member;
    }
}

/// The same for a member that the sentinel and cluster sections each declare.
template <class Type>
Type& field(Draft& draft, Type Sentinel::* ofSentinel, Type Cluster::* ofCluster) {
    return std::holds_alternative<Sentinel>(draft.config.servers) ? field(draft, ofSentinel) : field(draft, ofCluster);
}

template <auto Read, auto... Member>
void set(const Value& value, Draft& draft) {
    auto& target = field(draft, Member...);
    target = static_cast<std::remove_reference_t<decltype(target)>>(Read(value));
}

template <class Servers>
void chooseSection(const Value& /*value*/, Draft& draft) {
    draft.config.servers.emplace<Servers>();
}

std::string readText(const Value& value) { return value.text(); }

SslVerificationMode readVerificationMode(const Value& value) {
    constexpr std::array modes{SslVerificationMode::strict, SslVerificationMode::caOnly, SslVerificationMode::none};
    return modes.at(readChoice(value, {"STRICT", "CA_ONLY", "NONE"}));
}

SslVerificationMode readEndpointIdentification(const Value& value) {
    return readFlag(value) ? SslVerificationMode::strict : SslVerificationMode::none;
}

ShardedSubscriptionMode readShardedMode(const Value& value) {
    using enum ShardedSubscriptionMode;
    return std::array{automatic, on, off}.at(readChoice(value, {"AUTO", "ON", "OFF"}));
}

NatMapper readNatMap(const Value& value) { return {.hostsPortMap = readHostsPortMap(value)}; }

template <auto Member>
void setThreads(const Value& value, Draft& draft) {
    if (readCount(value) != 0) set<readCount, Member>(value, draft);
}

template <auto Minimum, auto Size>
void setMinimumIdle(const Value& value, Draft& draft) {
    set<readCount, Minimum>(value, draft);
    field(draft, Size) = std::max(field(draft, Size), field(draft, Minimum));
}

template <auto Minimum, auto Size>
void setPoolSize(const Value& value, Draft& draft) {
    set<readCount, Size>(value, draft);
    if (field(draft, Size) == 0) value.refuse("must be at least 1");
    if (field(draft, Size) < field(draft, Minimum)) value.refuse("must not be below the pool's minimum idle size");
}

template <auto Member>
void setDelay(const Value& value, Draft& draft) {
    if (const auto delay = readDelay(value)) {
        field(draft, Member) = *delay;
    } else {
        draft.noteWithoutEffect(value.key);
    }
}

std::string takeAddress(const Value& value, Draft& draft) {
    FileAddress address = readAddress(value);
    if (address.hadDatabase) draft.noteWithoutEffect(fmt::format("{} (its /database path)", value.key));
    return std::move(address.url);
}

template <auto Member>
void setAddress(const Value& value, Draft& draft) {
    field(draft, Member) = takeAddress(value, draft);
}

template <auto Member>
void setAddresses(const Value& value, Draft& draft) {
    for (const Value& item : value.items()) field(draft, Member).push_back(takeAddress(item, draft));
}

void setReadMode(const Value& value, Draft& draft) {
    constexpr std::array modes{ReadMode::master, ReadMode::slave, ReadMode::masterSlave};
    const std::size_t choice = readChoice(value, {"MASTER", "SLAVE", "MASTER_SLAVE", "AZ_AFFINITY",
                                                  "AZ_AFFINITY_SLAVES_AND_MASTER", "AZ_AFFINITY_MASTER_SLAVE"});
    if (choice < modes.size()) {
        field(draft, &Replicated::readMode) = modes.at(choice);
    } else {
        draft.noteWithoutEffect(value.key);
    }
}

void setLoadBalancer(const Value& value, Draft& draft) {
    const std::string name = readRedissonClass(value);
    if (name == "RandomLoadBalancer") {
        field(draft, &Replicated::loadBalancer) = LoadBalancer::random;
    } else if (name != "RoundRobinLoadBalancer") {
        draft.noteWithoutEffect(value.key);
    }
}

void setStoreType(const Value& value, Draft& draft) {
    draft.storesArePem = upperCase(value.text()) == "PEM";
    if (!draft.storesArePem) draft.noteWithoutEffect(value.key);
}

std::string pemStore(const Value& value, const Draft& draft, std::string_view options, std::string_view ourKey) {
    std::string path = readPath(value);
    const std::string upper = upperCase(path);
    if (path.empty() || draft.storesArePem || upper.ends_with(".PEM") || upper.ends_with(".CRT")) return path;
    value.refuse(fmt::format(
        "names the Java key store {0}, and only PEM can be read here. Convert it with `keytool -importkeystore "
        "-srckeystore {0} -destkeystore store.p12 -deststoretype PKCS12` and `openssl pkcs12 -in store.p12 {1} -out "
        "store.pem`, then write `{2}: store.pem` instead",
        path, options, ourKey));
}

void setTruststore(const Value& value, Draft& draft) {
    draft.config.sslCaFile = pemStore(value, draft, "-nokeys", "sslCaFile");
}

void setKeystore(const Value& value, Draft& draft) {
    draft.config.sslCertificateFile = pemStore(value, draft, "-nodes", "sslCertificateFile");
}

constexpr std::string_view otherTopology =
    "is not supported; write singleServerConfig, masterSlaveServersConfig, sentinelServersConfig or "
    "clusterServersConfig";

// Order matters: a section comes before its keys, a minimum before its pool's size, the store type before the stores,
// and of two keys for one setting, the later wins.
constexpr auto keys = std::to_array<Key>({
    {.name = "singleServerConfig", .scope = in::root, .apply = chooseSection<Single>, .opens = in::single},
    {.name = "masterSlaveServersConfig",
     .scope = in::root,
     .apply = chooseSection<MasterSlave>,
     .opens = in::masterSlave},
    {.name = "sentinelServersConfig", .scope = in::root, .apply = chooseSection<Sentinel>, .opens = in::sentinel},
    {.name = "clusterServersConfig", .scope = in::root, .apply = chooseSection<Cluster>, .opens = in::cluster},

    {"username", in::anywhere, set<readText, &Config::username>},
    {"password", in::anywhere, set<readPassword, &Config::password>},
    {"nameMapper", in::anywhere, set<readNameMapper, &Config::nameMapper>},
    {"lazyInitialization", in::root, set<readFlag, &Config::lazyInitialization>},
    {"lockWatchdogTimeout", in::anywhere, set<readMilliseconds, &Config::lockWatchdogTimeout>},
    {"checkLockSyncedSlaves", in::root, set<readFlag, &Config::checkLockSyncedSlaves>},
    {"slavesSyncTimeout", in::root, set<readMilliseconds, &Config::slavesSyncTimeout>},
    {"minSyncedSlaves", in::anywhere, set<readCount, &Config::minSyncedSlaves>},
    {"threads", in::anywhere, setThreads<&Config::threads>},
    {"nettyThreads", in::anywhere, setThreads<&Config::ioThreads>},
    {"ioThreads", in::anywhere, setThreads<&Config::ioThreads>},
    {"maxPendingCalls", in::anywhere, set<readCount, &Config::maxPendingCalls>},
    {"maxReplyBytes", in::anywhere, set<readCount, &Config::maxReplyBytes>},

    {"sslEnableEndpointIdentification", in::sections, set<readEndpointIdentification, &Config::sslVerificationMode>},
    {"sslVerificationMode", in::anywhere, set<readVerificationMode, &Config::sslVerificationMode>},
    {"sslProtocols", in::anywhere, set<readTexts, &Config::sslProtocols>},
    {"sslCiphers", in::anywhere, set<readTexts, &Config::sslCiphers>},
    {"sslKeystoreType", in::anywhere, setStoreType},
    {"sslTruststore", in::anywhere, setTruststore},
    {"sslKeystore", in::anywhere, setKeystore},
    {"sslKeystorePassword", in::anywhere, set<readPassword, &Config::sslKeyPassword>},
    {"sslCaFile", in::anywhere, set<readPath, &Config::sslCaFile>},
    {"sslCertificateFile", in::anywhere, set<readPath, &Config::sslCertificateFile>},
    {"sslKeyFile", in::anywhere, set<readPath, &Config::sslKeyFile>},
    {"sslKeyPassword", in::anywhere, set<readPassword, &Config::sslKeyPassword>},

    {"database", in::sections, set<readCount, &Config::database>},
    {"clientName", in::sections, set<readText, &Config::clientName>},
    {"timeout", in::sections, set<readMilliseconds, &Config::timeout>},
    {"connectTimeout", in::sections, set<readMilliseconds, &Config::connectTimeout>},
    {"idleConnectionTimeout", in::sections, set<readMilliseconds, &Config::idleConnectionTimeout>},
    {"pingConnectionInterval", in::sections, set<readMilliseconds, &Config::pingConnectionInterval>},
    {"retryAttempts", in::sections, set<readCount, &Config::retryAttempts>},
    {"retryInterval", in::sections, set<readMilliseconds, &Config::retryInterval>},
    {"retryDelay", in::sections, setDelay<&Config::retryDelay>},
    {"reconnectionDelay", in::sections, setDelay<&Config::reconnectionDelay>},

    {"address", in::single, setAddress<&Single::address>},
    {"connectionMinimumIdleSize", in::single,
     setMinimumIdle<&Single::connectionMinimumIdleSize, &Single::connectionPoolSize>},
    {"connectionPoolSize", in::single, setPoolSize<&Single::connectionMinimumIdleSize, &Single::connectionPoolSize>},

    {"readMode", in::withReplicas, setReadMode},
    {"loadBalancer", in::withReplicas, setLoadBalancer},
    {"masterConnectionMinimumIdleSize", in::withReplicas,
     setMinimumIdle<&Replicated::masterConnectionMinimumIdleSize, &Replicated::masterConnectionPoolSize>},
    {"masterConnectionPoolSize", in::withReplicas,
     setPoolSize<&Replicated::masterConnectionMinimumIdleSize, &Replicated::masterConnectionPoolSize>},
    {"slaveConnectionMinimumIdleSize", in::withReplicas,
     setMinimumIdle<&Replicated::slaveConnectionMinimumIdleSize, &Replicated::slaveConnectionPoolSize>},
    {"slaveConnectionPoolSize", in::withReplicas,
     setPoolSize<&Replicated::slaveConnectionMinimumIdleSize, &Replicated::slaveConnectionPoolSize>},
    {"failedSlaveReconnectionInterval", in::withReplicas,
     set<readMilliseconds, &Replicated::failedSlaveReconnectionInterval>},

    {"masterAddress", in::masterSlave, setAddress<&MasterSlave::masterAddress>},
    {"slaveAddresses", in::masterSlave, setAddresses<&MasterSlave::slaveAddresses>},

    {"masterName", in::sentinel, set<readText, &Sentinel::masterName>},
    {"sentinelAddresses", in::sentinel, setAddresses<&Sentinel::sentinelAddresses>},
    {"sentinelUsername", in::sentinel, set<readText, &Sentinel::sentinelUsername>},
    {"sentinelPassword", in::sentinel, set<readPassword, &Sentinel::sentinelPassword>},
    {"sentinelsDiscovery", in::sentinel, set<readFlag, &Sentinel::sentinelsDiscovery>},
    {"dataNodesUseTls", in::sentinel, set<readFlag, &Sentinel::dataNodesUseTls>},

    {"nodeAddresses", in::cluster, setAddresses<&Cluster::nodeAddresses>},
    {"checkSlotsCoverage", in::cluster, set<readFlag, &Cluster::checkSlotsCoverage>},
    {"shardedSubscriptionMode", in::cluster, set<readShardedMode, &Cluster::shardedSubscriptionMode>},

    {"scanInterval", in::sentinel | in::cluster,
     set<readMilliseconds, &Sentinel::scanInterval, &Cluster::scanInterval>},
    {"natMap", in::sentinel | in::cluster, set<readNatMap, &Sentinel::natMapper, &Cluster::natMapper>},
    {"natMapper", in::sentinel | in::cluster, set<readNatMapper, &Sentinel::natMapper, &Cluster::natMapper>},

    // Refused.
    {"replicatedServersConfig", in::root, nullptr, otherTopology},
    {"proxyServersConfig", in::root, nullptr, otherTopology},
    {"multiClusterServersConfig", in::root, nullptr, otherTopology},
    {"multiSentinelServersConfig", in::root, nullptr, otherTopology},
    {"monitorIPChanges", in::sections, nullptr,
     "belongs to replicatedServersConfig, which is not supported; remove it"},
    {"commandMapper", in::anywhere, nullptr,
     "is not supported: commands are sent under their standard names; remove it, and use ACLs instead of renaming",
     "DefaultCommandMapper"},
    {"credentialsResolver", in::anywhere, nullptr,
     "is a Java class that cannot run here; write username and password, or remove it and set "
     "Config::credentialsResolver",
     "DefaultCredentialsResolver"},
    {"sslTrustManagerFactory", in::anywhere, nullptr, "is a Java class that cannot run here; write sslCaFile"},
    {"sslKeyManagerFactory", in::anywhere, nullptr,
     "is a Java class that cannot run here; write sslCertificateFile and sslKeyFile"},

    // Without effect.
    {"codec", in::root},
    {"protocol", in::root},
    {"valkeyCapabilities", in::root},
    {"useScriptCache", in::root},
    {"keepPubSubOrder", in::root},
    {"lockWatchdogBatchSize", in::root},
    {"fairLockWaitTimeout", in::root},
    {"transportMode", in::root},
    {"executor", in::root},
    {"nettyExecutor", in::root},
    {"eventLoopGroup", in::root},
    {"nettyHook", in::root},
    {"connectionListener", in::root},
    {"addressResolverGroupFactory", in::root},
    {"referenceEnabled", in::root},
    {"useThreadClassLoader", in::root},
    {"minCleanUpDelay", in::root},
    {"maxCleanUpDelay", in::root},
    {"cleanUpKeysAmount", in::root},
    {"reliableTopicWatchdogTimeout", in::root},
    {"storageStatisticsInterval", in::root},
    {"storageMemoryUsageListener", in::root},
    {"sslProvider", in::anywhere},
    {"sslTruststorePassword", in::anywhere},
    {"tcpNoDelay", in::anywhere},
    {"tcpKeepAlive", in::anywhere},
    {"tcpKeepAliveCount", in::anywhere},
    {"tcpKeepAliveIdle", in::anywhere},
    {"tcpKeepAliveInterval", in::anywhere},
    {"tcpUserTimeout", in::anywhere},
    {"keepAlive", in::sections},
    {"subscriptionTimeout", in::sections},
    {"subscriptionsPerConnection", in::sections},
    {"subscriptionConnectionMinimumIdleSize", in::sections},
    {"subscriptionConnectionPoolSize", in::sections},
    {"dnsMonitoringInterval", in::sections},
    {"dnsMonitoringTimes", in::sections},
    {"subscriptionMode", in::withReplicas},
    {"clientAvailabilityZone", in::withReplicas},
    {"failedSlaveNodeDetector", in::withReplicas},
    {"failedSlaveCheckInterval", in::withReplicas},
    {"fallbackLoadingToMaster", in::withReplicas},
    {"checkSentinelsList", in::sentinel},
    {"checkSlaveStatusWithSyncing", in::sentinel},
    {"checkMasterLinkStatus", in::cluster},
});

}  // namespace

void Draft::noteWithoutEffect(std::string_view key) {
    std::vector<std::string>& noted = config.keysWithoutEffect;
    if (std::ranges::find(noted, key) == noted.end()) noted.emplace_back(key);
}

std::span<const Key> allKeys() { return keys; }

}  // namespace kvlease::detail::config_file
