#include "loading.hpp"

namespace kvlease::test {
namespace {

using ConfigSyntax = Sandbox;
using ConfigVariables = Sandbox;

std::string passwordOf(const std::string& written) { return Config::fromYaml(single("password: " + written)).password; }

TEST_F(ConfigSyntax, WindowsFilesReadLikeCleanOnes) {
    const std::string text = "singleServerConfig:\r\n  password: secret\r\n";
    std::string utf16 = "\xFF\xFE";
    for (const char character : text) utf16 += {character, '\0'};
    for (const std::string& bytes : {"\xEF\xBB\xBF" + text, utf16}) {
        write("a.yaml", bytes);
        EXPECT_EQ(Config::fromFile(pathOf("a.yaml")).password, "secret");
    }
}

TEST_F(ConfigSyntax, ErrorsNameTheFile) {
    write("a.yaml", single("timeout: soon"));
    EXPECT_TRUE(fileRefused("a.yaml", pathOf("a.yaml") + ":2: timeout"));
    EXPECT_TRUE(fileRefused("absent.yaml", "absent.yaml: cannot read the file"));
    EXPECT_TRUE(fileRefused(".", "cannot read the file"));
}

TEST_F(ConfigSyntax, OnlyOneMappingIsAConfiguration) {
    EXPECT_TRUE(refused("# nothing\n", "empty"));
    EXPECT_TRUE(refused("<beans/>", "mapping"));
    EXPECT_TRUE(refused(single("") + "---\nthreads: 1", ":4: a Redisson configuration must be one document"));
    EXPECT_TRUE(refused("singleServerConfig:\n  timeout: 1\n  timeout: 2\n", ":3: timeout is given twice"));
}

TEST_F(ConfigSyntax, UnclosedQuoteDoesNotSwallowTheRest) {
    EXPECT_TRUE(refused(single("") + "password: \"hunter2\nlockWatchdogTimeout: 500\n", "not valid YAML"));
    EXPECT_TRUE(refused(single("") + "password: 'hunter2\n  ", "not valid YAML"));
}

TEST_F(ConfigSyntax, StrayCommaIsNamedAsTheCause) {
    EXPECT_TRUE(refused(",", ":1: not valid YAML (stray punctuation)"));
    EXPECT_TRUE(refused("{\"singleServerConfig\": {}\n},\n", ":2: not valid YAML (stray punctuation)"));
}

TEST_F(ConfigSyntax, SlipsAroundAPasswordDoNotRevealIt) {
    for (const std::string slip :
         {"password:hunter2", "password: a,hunter2", "password: *hunter2", "password: !hunter2 ", "password: {hunter2}",
          "password: {aes}hunter2", "timeout: password hunter2"}) {
        EXPECT_TRUE(refused(single(slip), ":2: ")) << slip;
    }
    EXPECT_TRUE(throwsWith([] { return Config::fromFile("redis://:hunter2@host"); }, "fromUrl"));
}

TEST_F(ConfigSyntax, AliasesAndMergeKeysAreResolved) {
    const Config config = Config::fromYaml(R"(
common: &common {database: 1, retryAttempts: 2}
name: &name orders
redisson:
  config:
    singleServerConfig: {database: 3, <<: *common, clientName: *name}
)");
    EXPECT_EQ(config.database, 3);
    EXPECT_EQ(config.retryAttempts, 2);
    EXPECT_EQ(config.clientName, "orders");
}

TEST_F(ConfigSyntax, InputThatWouldExhaustMemoryIsRefused) {
    write("large.yaml", single("") + std::string(1 << 20, '#'));
    EXPECT_TRUE(fileRefused("large.yaml", "larger than 1 MiB"));
    std::string bomb = "a0: &a0 [x]\n";
    for (int level = 1; level < 60; ++level) {
        const std::string name = std::to_string(level);
        const std::string alias = "*a" + std::to_string(level - 1);
        bomb.append("a").append(name).append(": &a").append(name);
        bomb.append(" [").append(alias).append(", ").append(alias).append("]\n");
    }
    EXPECT_TRUE(refused(bomb, "too much data"));
    EXPECT_TRUE(refused("a: &a [*a]", "alias refers to the value that holds it"));
    EXPECT_TRUE(refused(std::string(1000, '[') + std::string(1000, ']'), "nested too deeply"));
}

TEST_F(ConfigVariables, EnvironmentBeatsTheDefaultEvenWhenEmpty) {
    setVariable("KVLEASE_SET", "value");
    setVariable("KVLEASE_EMPTY", "");
    EXPECT_EQ(passwordOf("a${KVLEASE_SET:-x}b${KVLEASE_EMPTY:-y}c${KVLEASE_UNSET:-z}"), "avaluebcz");
    EXPECT_EQ(passwordOf("${KVLEASE_UNSET:${KVLEASE_SET}}"), "value");
    EXPECT_EQ(passwordOf("'a$b${c d}${'"), "a$b${c d}${");
}

TEST_F(ConfigVariables, UnquotedDefaultCanBeNullOrQuoted) {
    EXPECT_EQ(passwordOf("${KVLEASE_UNSET:-null}"), "");
    EXPECT_EQ(passwordOf("${KVLEASE_UNSET:-'x'}"), "x");
    EXPECT_EQ(passwordOf("'${KVLEASE_UNSET:-null}'"), "null");
}

TEST_F(ConfigVariables, UnsetVariableIsAnErrorOnlyWhereItIsUsed) {
    EXPECT_TRUE(refused(single("password: hunter2${KVLEASE_UNSET}"), ":2: the variable KVLEASE_UNSET is not set"));
    EXPECT_EQ(Config::fromYaml(single("keepAlive: ${KVLEASE_UNSET}") + "# ${KVLEASE_UNSET}").keysWithoutEffect,
              Texts{"keepAlive"});
}

TEST_F(ConfigVariables, ValueIsDataAndNeverStructure) {
    for (const std::string value : {"x\", database: 9}\n#", "${HOME}", "null", "'quoted'"}) {
        setVariable("KVLEASE_SET", value);
        EXPECT_EQ(passwordOf("${KVLEASE_SET}"), value);
        EXPECT_EQ(passwordOf("\"${KVLEASE_SET}\""), value);
    }
}

}  // namespace
}  // namespace kvlease::test
