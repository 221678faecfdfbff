#pragma once

#include "support/temporary_directory.hpp"

#include <kvlease/config.hpp>
#include <kvlease/error.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace kvlease::test {

using Texts = std::vector<std::string>;

/// A configuration with `keys` in its section, on line 2.
inline std::string single(const std::string& keys) { return "singleServerConfig:\n  {" + keys + "}\n"; }
inline std::string cluster(const std::string& keys) { return "clusterServersConfig:\n  {" + keys + "}\n"; }

/// Whether `load` throws `invalidConfig` with `part` in the message, and without the tests' password, hunter2.
template <class Load>
testing::AssertionResult throwsWith(const Load& load, std::string_view part) {
    try {
        (void)load();
    } catch (const Error& error) {
        const std::string message = error.what();
        const bool right = error.code() == errc::invalidConfig && message.find(part) != std::string::npos &&
                           message.find("hunter2") == std::string::npos;
        return testing::AssertionResult{right} << message;
    }
    return testing::AssertionFailure() << "it loaded";
}

inline testing::AssertionResult refused(const std::string& yaml, std::string_view part, std::string_view profile = {}) {
    return throwsWith([&] { return Config::fromYaml(yaml, profile); }, part);
}

/// Gives a test variables and a folder of its own.
class Sandbox : public testing::Test {
protected:
    // NOLINTBEGIN(concurrency-mt-unsafe): these tests have one thread
    void TearDown() override {
        for (const std::string& name : variables_) ::unsetenv(name.c_str());
    }

    void setVariable(const std::string& name, const std::string& value) {
        ::setenv(name.c_str(), value.c_str(), 1);
        variables_.push_back(name);
    }
    // NOLINTEND(concurrency-mt-unsafe)

    [[nodiscard]] std::string pathOf(const std::string& name) const { return folder_.pathOf(name); }

    void write(const std::string& name, const std::string& text) const { folder_.write(name, text); }

    [[nodiscard]] testing::AssertionResult fileRefused(const std::string& name, std::string_view part) const {
        return throwsWith([&] { return Config::fromFile(pathOf(name)); }, part);
    }

private:
    TemporaryDirectory folder_;
    Texts variables_;
};

}  // namespace kvlease::test
