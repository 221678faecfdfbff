#include "loading.hpp"

namespace kvlease::test {
namespace {

using SpringFile = Sandbox;

/// A property whose configuration chooses `database`.
std::string property(const std::string& name, const std::string& database) {
    return name + ": |\n  singleServerConfig:\n    database: " + database + "\n";
}

std::string springConfig(const std::string& database) { return property("spring.redis.redisson.config", database); }

int databaseOf(const std::string& yaml, std::string_view profile = {}) {
    return Config::fromYaml(yaml, profile).database;
}

TEST_F(SpringFile, ConfigIsAStringOrAMappingNestedOrDotted) {
    EXPECT_EQ(databaseOf("other: ${KVLEASE_UNSET}\n" + springConfig("1")), 1);
    EXPECT_EQ(databaseOf("spring: {redis.redisson: {config: {singleServerConfig: {database: 2}}}}"), 2);
    EXPECT_EQ(databaseOf("spring: {redis: null}\n" + property("redisson.config", "3")), 3);
    EXPECT_TRUE(refused("spring: {redis.redisson.config: x}\n" + springConfig("1"), "given twice"));
    EXPECT_TRUE(refused("spring.data.redis.host: a", "sets neither"));
}

TEST_F(SpringFile, ErrorsInsideAStringHaveTheFilesLines) {
    const std::string start =
        "\xEF\xBB\xBFspring:\r\n  redis.redisson.config: |- # 'note'\r\n\r\n    singleServerConfig:\r\n";
    EXPECT_TRUE(refused(start + "      timeuot: 1\r\n", ":5: timeuot"));
    EXPECT_TRUE(refused(start + "      timeout: a: b\r\n", ":5: not valid YAML"));
    EXPECT_TRUE(refused("\nredisson.config: \"singleServerConfig:\\n  password: a|b\\n  timeuot: 1\"", ":2: timeuot"));
}

TEST_F(SpringFile, ProfilesDocumentAppliesOnlyWhenNamed) {
    const std::string yaml = "spring.profiles.active: staging\n" + springConfig("1") +
                             "---\nspring.config.activate.on-profile: test, staging\n" + springConfig("2") +
                             "---\nspring.profiles: [old]\n" + springConfig("3") + "---\nspring.profiles: quiet\n";
    EXPECT_EQ(databaseOf(yaml), 1);
    EXPECT_EQ(databaseOf(yaml, "staging"), 2);
    EXPECT_EQ(databaseOf(yaml, "old"), 3);
    EXPECT_EQ(databaseOf(yaml, "quiet"), 1);
    EXPECT_TRUE(refused(yaml, "no document is for the profile stag", "stag"));
    EXPECT_TRUE(refused(single(""), "not a Spring file", "staging"));
}

TEST_F(SpringFile, ProfileExpressionIsRefusedOnlyIfItMatters) {
    const std::string start = springConfig("1") + "---\nspring.config.activate.on-profile: ";
    EXPECT_TRUE(refused(start + "'!prod'\n" + springConfig("2"), "is an expression"));
    EXPECT_EQ(databaseOf(start + "'!prod'\nother: 1"), 1);
    EXPECT_EQ(databaseOf(start + "prod & eu\n" + springConfig("2")), 1);
}

TEST_F(SpringFile, PlaceholdersFindVariablesThenProperties) {
    const std::string yaml = "kvlease: {db-index: '${KVLEASE_UNSET:4}'}\n" + springConfig("${kvlease.db-index}");
    EXPECT_EQ(databaseOf(yaml), 4);
    setVariable("KVLEASE_DB_INDEX", "5");
    EXPECT_EQ(databaseOf(yaml), 5);
    EXPECT_TRUE(refused("kvlease.a: ${kvlease.a}\n" + springConfig("${kvlease.a}"), "refers to itself"));
}

TEST_F(SpringFile, DefaultThatSpringReadsDifferentlyIsRefused) {
    EXPECT_TRUE(refused(springConfig("${KVLEASE_UNSET:-1}"), ":3: the variable KVLEASE_UNSET is not set, and Spring"));
    EXPECT_EQ(databaseOf(property("redisson.config", "${KVLEASE_UNSET:-1}")), 1);
}

TEST_F(SpringFile, NamedFileIsReadUnlessThereIsAConfig) {
    write("redisson.yaml", single("database: 6"));
    write("application.yml", "spring.redis.redisson.file: redisson.yaml");
    EXPECT_EQ(Config::fromFile(pathOf("application.yml")).database, 6);
    EXPECT_EQ(databaseOf("redisson.file: file:" + pathOf("redisson.yaml")), 6);
    EXPECT_EQ(databaseOf("spring.redis.redisson.file: absent.yaml\n" + springConfig("1")), 1);
    write("redisson.yaml", single("database: x"));
    EXPECT_TRUE(fileRefused("application.yml", "redisson.yaml:2: database"));
}

TEST_F(SpringFile, NamedFileThatCannotBeUsedIsRefusedWhereItIsNamed) {
    write("loop.yml", "redisson.file: loop.yml");
    EXPECT_TRUE(fileRefused("loop.yml", "loop.yml:1: redisson.file must name a Redisson configuration"));
    EXPECT_TRUE(refused("redisson.file: absent.yaml", ":1: cannot read absent.yaml"));
    EXPECT_TRUE(refused("redisson.file: classpath:redisson.yaml", "write the file's path"));
}

}  // namespace
}  // namespace kvlease::test
