#include "targets.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace kvlease::detail::fuzz {
namespace {

TEST(FuzzCorpus, EveryTargetHasSeedsAndKeepsItsPromisesOnThem) {
    for (const Target& target : targets) {
        int seeds = 0;
        for (const auto& seed :
             std::filesystem::directory_iterator{std::filesystem::path{KVLEASE_CORPUS} / target.name}) {
            std::ostringstream bytes;
            bytes << std::ifstream{seed.path(), std::ios::binary}.rdbuf();
            EXPECT_NO_THROW(target.run(bytes.view())) << seed.path();
            ++seeds;
        }
        EXPECT_GT(seeds, 0) << target.name;
    }
}

}  // namespace
}  // namespace kvlease::detail::fuzz
