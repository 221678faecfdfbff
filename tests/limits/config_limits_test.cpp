#include "config_file/loading.hpp"
#include "limits/capped.hpp"

namespace kvlease::test {
namespace {

using ConfigLimits = Sandbox;

constexpr std::size_t configCap = 64 * mebibyte;

/// Just under the largest size of a file.
std::string filledWith(std::string_view text) { return repeated(text, (mebibyte - 100) / text.size()); }

TEST_F(ConfigLimits, HugeFileIsRefusedWithoutBeingRead) {
    write("huge.yaml", single(""));
    std::filesystem::resize_file(pathOf("huge.yaml"), 1024 * mebibyte);
    underCap(configCap, [&] { EXPECT_TRUE(fileRefused("huge.yaml", "larger than 1 MiB")); });
}

TEST_F(ConfigLimits, AliasBombsAreRefused) {
    underCap(configCap, [] {
        std::string lists = "- &0 [x]\n";
        std::string merges = "- &0 {k: x}\n";
        for (int level = 1; level < 40; ++level) {
            const std::string anchor = "- &" + std::to_string(level);
            const std::string alias = "*" + std::to_string(level - 1) + " ";
            lists.append(anchor).append(" [").append(repeated(alias + ",", 9)).append("]\n");
            merges.append(anchor).append(" {<<: ").append(alias).append(", k").append(std::to_string(level));
            merges.append(": ").append(alias).append("}\n");
        }
        EXPECT_TRUE(refused(lists, "too much data"));
        EXPECT_TRUE(refused(merges, "too much data"));
        EXPECT_TRUE(refused("- &a " + std::string(100'000, 'x') + "\n" + repeated("- *a\n", 40'000), "too much data"));
    });
}

TEST_F(ConfigLimits, PlaceholderBombsAreRefused) {
    underCap(configCap, [] {
        const auto bomb = [](const std::string& seed) {
            std::string text = "redisson.config: " + std::string{"{singleServerConfig: {clientName: '${kv9}'}}\n"};
            text += "kv0: " + seed + "\n";
            for (int level = 1; level < 10; ++level) {
                text += "kv" + std::to_string(level) + ": " + repeated("${kv" + std::to_string(level - 1) + "}", 9);
                text += '\n';
            }
            return text;
        };
        EXPECT_TRUE(refused(bomb("x"), "too many placeholders"));
        EXPECT_TRUE(refused(bomb(std::string(100'000, 'x')), "expand to more than 1 MiB"));
    });
}

TEST_F(ConfigLimits, DeepNestingIsRefused) {
    underCap(configCap, [] {
        for (const char* level : {"[", "{a: ", "- ", "? "}) {
            EXPECT_TRUE(refused(repeated(level, 1000), "nested too deeply")) << level;
        }
    });
}

TEST_F(ConfigLimits, FileOfNothingButStructureIsRefusedBeforeItIsAllScanned) {
    underCap(configCap, [] {
        for (const char* unit : {"[", "{", "[]", "a,", "? ", ": ", "''\"\"", "&a ", "! ", "- "}) {
            EXPECT_TRUE(refused("[\n---\n]" + filledWith(unit), "too much punctuation")) << unit;
            EXPECT_TRUE(refused("[" + filledWith(unit), "too much punctuation")) << unit;
        }
        EXPECT_TRUE(refused(std::string(149'000, '['), "nested too deeply"));
        EXPECT_TRUE(refused(repeated("- a\n", 60'000), "too much data"));
    });
}

TEST_F(ConfigLimits, ManyTaggedValuesOnOneLongLineTakeLinearTime) {
    underCap(configCap, [] {
        const std::string text = "codec: [" + repeated("!a x,", 45'000) + std::string(700'000, 'x') + "]\n";
        EXPECT_EQ(Config::fromYaml(text + single("")).keysWithoutEffect, Texts{"codec"});
    });
}

}  // namespace
}  // namespace kvlease::test
