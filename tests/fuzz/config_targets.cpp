// What users write: URLs and configuration files.

#include "config_file/strings.hpp"
#include "config_file/yaml.hpp"
#include "core/check_config.hpp"
#include "core/server_url.hpp"
#include "core/text.hpp"
#include "targets.hpp"

#include <kvlease/config.hpp>
#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace kvlease::detail::fuzz {

namespace {

using config_file::Value;

/// Put where a password goes. Inputs that hold it already are skipped.
constexpr std::string_view secret = "hunter2";

void checkRefusal(const Error& error) {
    promise(error.code() == errc::invalidConfig, "bad input is refused as invalidConfig");
    // That one message repeats a value, which is a path whatever it looks like.
    promise(!contains(error.what(), secret) || contains(error.what(), "names the Java key store"),
            "an error never holds a password");
}

std::optional<ServerUrl> tryUrl(const std::string& url) {
    try {
        return parseServerUrl(url);
    } catch (const Error& error) {
        checkRefusal(error);
        return std::nullopt;
    }
}

/// Such a file could have the loader open any path on this machine.
bool mayNameAFile(const Value& value) {  // NOLINT(misc-no-recursion): the parser bounds the depth
    bool found = value.key == "file" || value.key.ends_with(".file");
    for (const Value& child : value.children) found = found || mayNameAFile(child);
    return found;
}

}  // namespace

void serverUrl(std::string_view input) {
    if (contains(input, secret)) return;
    if (const auto url = tryUrl(std::string{input})) {
        const auto again = tryUrl(url->address.toUrl());
        promise(again && again->address == url->address, "an address reads back as itself");
        promise(!again->password && !again->database, "an address is printed without its login and database");
        promise(url->database.value_or(0) >= 0, "a database is not negative");
        promise(!url->address.host.empty() && url->address.host.find('\0') == std::string::npos,
                "the system is given the whole host or path");
    }
    if (const auto url = tryUrl(fmt::format("redis://:{}{}@host", secret, input))) {
        promise(url->address == Address{"host", 6379}, "no password changes the address");
    }

    std::string encoded;
    for (const char byte : input) encoded += fmt::format("%{:02x}", static_cast<unsigned char>(byte));
    const auto url = tryUrl(fmt::format("rediss://{0}:{0}@host", encoded));
    promise(url && url->username == input && url->password == input, "any login can be percent-encoded");
}

/// An input that starts with `#prod` is read for that profile.
void configFile(std::string_view input) {
    if (contains(input, secret)) return;
    std::string text{input};
    for (const std::string_view lead : {"password: ", "redis://:"}) {
        text = config_file::replaceAll(text, lead, fmt::format("{}{}", lead, secret));
    }
    try {
        const config_file::Place place{std::make_shared<const std::string>("input")};
        if (std::ranges::any_of(config_file::parseYaml(text, place), mayNameAFile)) return;
        const Config config = checkConfig(Config::fromYaml(text, input.starts_with("#prod") ? "prod" : ""));
        for (const std::string& key : config.keysWithoutEffect) {
            promise(!contains(key, secret), "what is logged never holds a password");
        }
    } catch (const Error& error) {
        checkRefusal(error);
        promise(!contains(error.what(), "too much data") || contains(input, "*") || contains(input, "&"),
                "without aliases, a small file is not called too large");
    }
}

}  // namespace kvlease::detail::fuzz
