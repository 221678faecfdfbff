// Encrypted connections, and whom they trust.

#include "live_topology/fixture.hpp"
#include "support/certificates.hpp"

#include <csignal>
#include <fstream>

namespace kvlease::test {
namespace {

const std::string serverNames = "DNS:redis.test,IP:127.0.0.1";

std::string tlsUrl(const Endpoint& endpoint) { return "rediss://" + endpoint.text(); }

template <class Servers>
class TlsTest : public TopologyTest<Servers> {
protected:
    void SetUp() override {
        TopologyTest<Servers>::SetUp();
        if (this->redis().run({"CONFIG", "GET", "tls-port"}).empty())
            GTEST_SKIP() << "this server was built without TLS";
    }

    void TearDown() override {
        tlsPorts_.clear();
        TopologyTest<Servers>::TearDown();
    }

    /// Opens a second port, which speaks TLS. Servers go on talking to each other, and to the test, on the first.
    Endpoint serveTls(RedisServer& server, const std::string& names = serverNames) {
        const Endpoint endpoint = tlsPorts_.emplace_back(Socket::reserve()).endpoint();
        server.configure("tls-cert-file", authority.issue(names));
        server.configure("tls-key-file", authority.keyFile());
        server.configure("tls-ca-cert-file", authority.caFile());
        server.configure("tls-auth-clients", "no");
        server.configure("tls-port", std::to_string(endpoint.port));
        return endpoint;
    }

    [[nodiscard]] Config trusting() const {
        Config config = this->defaults();
        config.sslCaFile = authority.caFile();
        config.resolver = resolverOf("redis.test");
        return config;
    }

    CertificateAuthority authority;

private:
    std::vector<Socket> tlsPorts_;
};

class Tls : public TlsTest<MasterSlaveDeployment> {
protected:
    void SetUp() override {
        TlsTest::SetUp();
        if (!IsSkipped()) tlsEndpoint = serveTls(server());
    }

    [[nodiscard]] RedisServer& server() { return servers().master(); }

    [[nodiscard]] Config secure(const Endpoint& endpoint) const {
        Config config = trusting();
        config.useSingleServer().address = tlsUrl(endpoint);
        return config;
    }
    [[nodiscard]] Config secure() const { return secure(tlsEndpoint); }
    [[nodiscard]] Config secureByName() const { return secure({"redis.test", tlsEndpoint.port}); }

    Endpoint tlsEndpoint;
};

TEST_F(Tls, CarriesCallsRenewalsAndWakeUps) {
    Config config = secure();
    config.lockWatchdogTimeout = shortLease;
    const Client& client = connect(config);
    Lease lease = client.getLock(lockName).acquire();
    auto waiter = acquireInBackground(newLock(secureByName()));
    onThreads(3, [&](int thread) {
        const RLock lock = client.getLock(std::string(std::size_t{1} << (7 * thread), 'x'));
        for (int round = 0; round < 50; ++round) EXPECT_TRUE(works(lock));
    });
    EXPECT_TRUE(throughout(shortLease, [&] { return lease && isStored(); }));
    lease.release();
    EXPECT_TRUE(isGranted(waiter));
    EXPECT_FALSE(log().warnedOf(""));
}

TEST_F(Tls, WrongNameIsRefusedUnlessOnlyTheIssuerIsChecked) {
    server().configure("tls-cert-file", authority.issue("DNS:another.test,IP:127.0.0.2"));
    for (Config config : {secure(), secureByName()}) {
        EXPECT_TRUE(createFailsWith(errc::tlsFailed, config, "mismatch"));
        config.sslVerificationMode = SslVerificationMode::caOnly;
        EXPECT_TRUE(works(newLock(config)));
    }
}

TEST_F(Tls, UnknownIssuerIsRefusedBeforeTheLoginUnlessNothingIsChecked) {
    const CertificateAuthority another;
    for (const std::string& trusted : {another.caFile(), std::string{}}) {
        Config config = secure();
        config.sslCaFile = trusted;
        config.password = "secret";
        EXPECT_TRUE(createFailsWith(errc::tlsFailed, config, "certificate is refused"));
        config.sslVerificationMode = SslVerificationMode::caOnly;
        EXPECT_TRUE(createFailsWith(errc::tlsFailed, config, "certificate is refused"));
        EXPECT_EQ(redis().callsOf("auth"), 0);
        config.password.clear();
        config.sslVerificationMode = SslVerificationMode::none;
        EXPECT_TRUE(works(newLock(config)));
    }
}

TEST_F(Tls, SendsAHostNameButNoAddressAsTheServerNameAndNothingElseInTheClear) {
    const FaultProxy proxy{tlsEndpoint};
    EXPECT_TRUE(works(Client::create(secure(proxy.endpoint())).getLock(lockName)));
    EXPECT_EQ(proxy.timesSent("127.0.0.1") + proxy.timesSent(lockName), 0);
    EXPECT_TRUE(works(Client::create(secure({"redis.test", proxy.endpoint().port})).getLock(lockName)));
    EXPECT_GT(proxy.timesSent("redis.test"), 0);
}

TEST_F(Tls, ClientCertificateIsOfferedFromOneFileOrTwoAndItsKeyMayHaveAPassword) {
    server().configure("tls-auth-clients", "yes");
    Config config = secure();
    EXPECT_THROW(connect(config), Error);
    config.sslCertificateFile = authority.issue("DNS:client.test");
    config.sslKeyFile = authority.keyFile();
    EXPECT_TRUE(works(newLock(config)));

    config.sslKeyFile = authority.keyFile("key-secret");
    for (const char* wrong : {"", "guess"}) {
        config.sslKeyPassword = wrong;
        EXPECT_TRUE(createFailsWith(errc::invalidConfig, config, "sslKeyFile"));
    }
    config.sslKeyPassword = "key-secret";
    EXPECT_TRUE(works(newLock(config)));

    std::ofstream{config.sslCertificateFile, std::ios::app} << std::ifstream{config.sslKeyFile}.rdbuf();
    config.sslKeyFile.clear();
    EXPECT_TRUE(works(newLock(config)));
}

TEST_F(Tls, OffersOnlyTheListedProtocols) {
    for (const char* served : {"TLSv1.2", "TLSv1.3"}) {
        server().configure("tls-protocols", served);
        Config config = secure();
        EXPECT_TRUE(works(newLock(config)));
        config.sslProtocols = {served};
        EXPECT_TRUE(works(newLock(config)));
        config.sslProtocols = {config.sslProtocols.front() == "TLSv1.2" ? "TLSv1.3" : "TLSv1.2"};
        EXPECT_TRUE(createFailsWith(errc::tlsFailed, config)) << served;
    }
}

TEST_F(Tls, OffersOnlyTheListedCiphersUnderJavasOrOpenSslsNames) {
    server().configure("tls-ciphers", "ECDHE-ECDSA-AES128-GCM-SHA256");
    server().configure("tls-ciphersuites", "TLS_AES_128_GCM_SHA256");
    Config config = secure();
    for (const char* served :
         {"TLS_AES_128_GCM_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256"}) {
        config.sslCiphers = {served};
        EXPECT_TRUE(works(newLock(config))) << served;
    }
    for (const char* other : {"TLS_AES_256_GCM_SHA384", "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"}) {
        config.sslCiphers = {other};
        EXPECT_TRUE(createFailsWith(errc::tlsFailed, config)) << other;
    }
}

TEST_F(Tls, SettingThatCannotBeLoadedIsNamed) {
    const TemporaryDirectory directory;
    const auto expectRefused = [&](std::string_view setting, const std::function<void(Config&)>& spoil) {
        Config config = secure();
        config.sslCertificateFile = authority.issue("DNS:client.test");
        config.sslKeyFile = authority.keyFile();
        spoil(config);
        EXPECT_TRUE(createFailsWith(errc::invalidConfig, config, setting)) << setting;
    };
    for (const std::string& file : {directory.pathOf("missing.pem"), directory.write("junk.pem", "not PEM")}) {
        expectRefused("sslCaFile", [&](Config& config) { config.sslCaFile = file; });
        expectRefused("sslCertificateFile", [&](Config& config) { config.sslCertificateFile = file; });
        expectRefused("sslKeyFile", [&](Config& config) { config.sslKeyFile = file; });
    }
    const CertificateAuthority another;
    expectRefused("sslKeyFile", [&](Config& config) { config.sslKeyFile = another.keyFile(); });
    expectRefused("sslProtocols", [](Config& config) { config.sslProtocols = {"TLSv1.1"}; });
    expectRefused("sslCiphers", [](Config& config) { config.sslCiphers = {"TLS_AES_128_GCM_SHA256", "MISSPELT"}; });
    expectRefused("sslCiphers", [](Config& config) {
        config.sslProtocols = {"TLSv1.2"};
        config.sslCiphers = {"TLS_AES_128_GCM_SHA256"};
    });
}

TEST_F(Tls, WrongSchemeForThePortFailsCreateAndUnusedFilesAreWarnedOf) {
    Config config = secure(server().endpoint());
    config.connectTimeout = aWhile;
    EXPECT_THROW(connect(config), Error);
    config.useSingleServer().address = tlsEndpoint.url();
    EXPECT_THROW(connect(config), Error);
    EXPECT_TRUE(eventually([&] { return log().warnedOf("nothing is encrypted"); }));
}

TEST_F(Tls, ResetDuringALargeWriteIsAnErrorAndNotASignal) {
    ASSERT_NE(std::signal(SIGPIPE, SIG_DFL), SIG_ERR);
    FaultProxy proxy{tlsEndpoint};
    Config config = secure(proxy.endpoint());
    config.retryAttempts = 0;
    const Client client = Client::create(config);
    for (int round = 0; round < 3; ++round) {
        ASSERT_TRUE(eventually([&] { return !!works(client.getLock(lockName)); }));
        proxy.injectEverywhere({Flow::requests, Effect::cut});
        EXPECT_THROW(std::ignore = client.getLock(std::string(std::size_t{4} << 20U, 'x')).isLocked(), Error);
        proxy.heal();
    }
    EXPECT_EQ(std::signal(SIGPIPE, SIG_DFL), SIG_DFL);
}

using SentinelTls = TlsTest<MasterSlaveDeployment>;

TEST_F(SentinelTls, DataNodesFollowTheSentinelsUnlessToldOtherwiseAndAreVerifiedToo) {
    const Endpoint master = servers().master().endpoint();
    const Endpoint secureMaster = serveTls(servers().master());
    const Socket port = Socket::reserve();
    const std::string settings = "tls-port " + std::to_string(port.endpoint().port) + "\ntls-auth-clients no" +
                                 "\ntls-cert-file " + authority.issue(serverNames) + "\ntls-key-file " +
                                 authority.keyFile() + "\nsentinel monitor " + SentinelDeployment::masterName + " " +
                                 master.host + " " + std::to_string(master.port) + " 1\n";
    const RedisServer secureSentinel{Socket::reserve(), {.settings = settings, .isSentinel = true}};

    Config both = withSentinels(trusting(), {});
    both.useSentinelServers().sentinelAddresses = {tlsUrl(port.endpoint())};
    Config onlySentinels = both;
    onlySentinels.useSentinelServers().dataNodesUseTls = false;
    both = withDetour(both, master, secureMaster);
    const MockSentinel plainSentinel{secureMaster};
    Config onlyData = withSentinels(trusting(), {plainSentinel.endpoint()});
    onlyData.useSentinelServers().dataNodesUseTls = true;
    for (const Config& config : {both, onlySentinels, onlyData}) {
        EXPECT_TRUE(works(Client::create(config).getLock(lockName)));
    }

    servers().master().configure("tls-cert-file", authority.issue("DNS:another.test"));
    EXPECT_TRUE(createFailsWith(errc::tlsFailed, both, "mismatch"));
}

using ClusterTls = TlsTest<ClusterDeployment>;

TEST_F(ClusterTls, ReachesDiscoveredNodesAndVerifiesEachOfThem) {
    RedisServer& impostor = servers().masterOf("c");
    ASSERT_NE(&impostor, &servers().masterOf("b"));
    Config config = trusting();
    config.retryAttempts = 0;
    for (RedisServer* master : servers().masters()) {
        const Endpoint endpoint = serveTls(*master, master == &impostor ? "DNS:another.test" : serverNames);
        config = withDetour(config, master->endpoint(), endpoint);  // before Redis 7.2, the plain port is announced
        master->configure("cluster-node-timeout", "3000");          // quickens the gossip
        if (master == &servers().masterOf("b")) config.useClusterServers().nodeAddresses = {tlsUrl(endpoint)};
    }
    await("the new ports to spread", [&] { return !createFailsWith(errc::protocolError, config); });
    const Client& client = connect(config);
    EXPECT_TRUE(works(client.getLock("b")));
    EXPECT_TRUE(works(client.getLock("a")));
    EXPECT_TRUE(failsWith(errc::tlsFailed, [&] { return client.getLock("c").tryLock(); }, "mismatch"));
}

}  // namespace
}  // namespace kvlease::test
