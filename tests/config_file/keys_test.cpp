#include "config_file/keys.hpp"

#include "config_file/strings.hpp"
#include "core/text.hpp"
#include "loading.hpp"

#include <map>

namespace kvlease::test {
namespace {

using namespace detail::config_file;

/// Each key's scope and treatment.
using KeyTable = std::map<std::string, std::pair<Scope, std::string>>;

Texts split(std::string_view text, std::string_view separator) {
    Texts parts;
    for (; !text.empty(); text = detail::splitOnce(text, separator).second) {
        parts.emplace_back(trim(detail::splitOnce(text, separator).first));
    }
    return parts;
}

KeyTable documentedKeys() {
    const std::map<std::string, Scope> scopes{
        {"root", in::root},         {"single", in::single},   {"master-slave", in::masterSlave},
        {"sentinel", in::sentinel}, {"cluster", in::cluster}, {"any section", in::sections},
        {"anywhere", in::anywhere}};
    KeyTable table;
    std::ifstream page{KVLEASE_CONFIG_FILE_DOCS};
    for (std::string line; std::getline(page, line);) {
        if (!line.starts_with("| `")) continue;
        const Texts cells = split(line, "|");
        Scope scope = 0;
        for (const std::string& where : split(cells.at(2), ",")) scope |= scopes.at(where);
        for (const std::string& key : split(replaceAll(cells.at(1), "`", ""), ",")) {
            EXPECT_TRUE(table.try_emplace(key, scope, cells.at(3)).second) << key << " is documented twice";
        }
    }
    return table;
}

std::string treatmentOf(const Key& key) {
    if (key.apply != nullptr) return "honoured";
    return key.refusal.empty() ? "no effect" : "refused";
}

TEST(ConfigKeys, DocumentedTableAgreesWithTheLoader) {
    KeyTable documented = documentedKeys();
    for (const Key& key : allKeys()) {
        const auto row = documented.extract(std::string{key.name});
        ASSERT_FALSE(row.empty()) << key.name << " is not documented";
        EXPECT_EQ(row.mapped(), std::pair(key.scope, treatmentOf(key))) << key.name;
    }
    EXPECT_EQ(documented, KeyTable{});
}

TEST(ConfigKeys, UnknownKeyIsRefusedWithItsLineAndTheNearestSpelling) {
    EXPECT_TRUE(refused(single("conectionPoolSize: 1"),
                        ":2: conectionPoolSize is not a known key; the nearest is connectionPoolSize"));
    EXPECT_TRUE(refused("single-server-config: {}", "the nearest is singleServerConfig"));
}

TEST(ConfigKeys, MisplacedKeyIsToldWhereItBelongs) {
    EXPECT_TRUE(refused(single("codec: x"), ":2: codec belongs at the root"));
    EXPECT_TRUE(refused(single("scanInterval: 1"), "belongs in sentinelServersConfig or clusterServersConfig"));
    EXPECT_TRUE(refused(single("") + "database: 1", ":3: database belongs in singleServerConfig"));
}

TEST(ConfigKeys, ThereMustBeExactlyOneSupportedSection) {
    EXPECT_TRUE(refused("threads: 1", "there is no section"));
    EXPECT_TRUE(refused(single("") + cluster(""), ":3: clusterServersConfig is a second section"));
    EXPECT_TRUE(
        refused("replicatedServersConfig: {monitorIPChanges: true}", ":1: replicatedServersConfig is not supp"));
    EXPECT_EQ(Config::fromYaml(single("database: 2") + "clusterServersConfig: null").database, 2);
}

TEST(ConfigKeys, KeysWithoutEffectAreListedUnlessNull) {
    const Config config = Config::fromYaml(single("keepAlive: false, tcpNoDelay: null, dnsMonitoringInterval: -1") +
                                           "codec: !<org.redisson.client.codec.StringCodec> {}");
    EXPECT_EQ(config.keysWithoutEffect, (Texts{"codec", "keepAlive", "dnsMonitoringInterval"}));
}

TEST(ConfigKeys, RootWinsOverTheSection) {
    const Config config = Config::fromYaml("password: root\n" + single("password: section, username: app"));
    EXPECT_EQ(config.password, "root");
    EXPECT_EQ(config.username, "app");
    EXPECT_EQ(config.keysWithoutEffect, Texts{"singleServerConfig.password"});
    EXPECT_EQ(Config::fromYaml("password: ${KVLEASE_UNSET:-null}\n" + single("password: section")).password, "section");
}

TEST(ConfigKeys, WhatAffectsSafetyAndCannotBeHonouredSaysWhatToWriteInstead) {
    EXPECT_TRUE(refused(single("nameMapper: !<com.acme.PrefixNameMapper> {prefix: a}"), "Config::nameMapper"));
    EXPECT_TRUE(refused(cluster("natMapper: !<com.acme.Nat> {}"), "HostPortNatMapper"));
    EXPECT_TRUE(refused(single("credentialsResolver: !<com.acme.Vault> {}"), "Config::credentialsResolver"));
    EXPECT_TRUE(refused(single("commandMapper: !<com.acme.Renamer> {}"), "standard names"));
    EXPECT_TRUE(refused(single("sslTruststore: 'file:trust.jks'"), "-srckeystore trust.jks"));
    EXPECT_TRUE(refused(single("sslKeystore: me.p12, sslKeystorePassword: hunter2"), "sslCertificateFile: store.pem"));
    EXPECT_TRUE(refused(single("password: '{aes}hunter2'"), "plain password"));
    EXPECT_TRUE(refused(single("address: 'redis://:{aes}hunter2@host:1'"), "plain password"));
}

TEST(ConfigKeys, DefaultClassesOfADumpedConfigurationPass) {
    const Config config = Config::fromYaml(cluster(R"(
        nameMapper: !<org.redisson.api.DefaultNameMapper> {}, natMapper: !<org.redisson.api.DefaultNatMapper> {},
        commandMapper: !<org.redisson.config.DefaultCommandMapper> {},
        credentialsResolver: !<org.redisson.client.DefaultCredentialsResolver> {})"));
    EXPECT_FALSE(config.nameMapper);
    EXPECT_EQ(config.keysWithoutEffect, (Texts{"commandMapper", "credentialsResolver"}));
}

}  // namespace
}  // namespace kvlease::test
