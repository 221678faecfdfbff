#include "config_file/readers.hpp"

#include "config_file/strings.hpp"
#include "core/server_url.hpp"
#include "core/text.hpp"

#include <kvlease/error.hpp>

#include <fmt/core.h>

#include <cstdint>
#include <limits>

namespace kvlease::detail::config_file {

namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

template <class Number>
Number readWholeNumber(const Value& value, std::string_view what) {
    std::string digits = replaceAll(trim(value.text()), "_", "");
    if (digits.starts_with('+')) digits.erase(0, 1);
    if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
    const Number number = parseNumber<Number>(digits).value_or(-1);
    if (number < 0) value.refuse(fmt::format("must be {} from 0 to {}", what, std::numeric_limits<Number>::max()));
    if (number > 7 && digits.starts_with('0')) value.refuse("must not start with 0, which can mean octal");
    return number;
}

std::string listOf(std::initializer_list<std::string_view> names) {
    std::string list;
    for (const std::string_view name : names) list.append(list.empty() ? "" : ", ").append(name);
    return list;
}

void refuseIfEncrypted(const Value& value, std::string_view password) {
    if (password.starts_with("{aes}")) {
        value.refuse("is encrypted for Redisson PRO; pass the plain password in a variable, as in ${REDIS_PASSWORD}");
    }
}

ServerUrl parseUrlOf(const Value& value, std::string_view url) {
    try {
        return parseServerUrl(url);
    } catch (const Error& error) {
        value.refuse(fmt::format("has a {}", splitOnce(error.what(), ": " + error.code().message()).first));
    }
}

/// Takes `<number><letter>` off the front of `text` if it is there. A fraction counts to three digits.
milliseconds takeDurationPart(std::string_view& text, char letter, milliseconds unit) {
    const std::size_t end = text.find(letter);
    const auto [wholeDigits, fraction] = splitOnce(text.substr(0, end), ".");
    const auto whole = parseNumber<std::uint32_t>(wholeDigits);
    const auto thousandths = parseNumber<std::uint32_t>(fmt::format("{:0<3.3}", fraction));
    if (end == std::string_view::npos || !whole || !thousandths || (!fraction.empty() && !parseNumber<int>(fraction))) {
        return 0ms;
    }
    text.remove_prefix(end + 1);
    return unit * *whole + unit * *thousandths / 1000;
}

milliseconds readIsoDuration(const Value& value) {
    const std::string upper = upperCase(trim(value.text()));
    auto [date, time] = splitOnce(upper, "T");
    const bool framed = date.starts_with('P') && upper != "P" && !upper.ends_with('T');
    date.remove_prefix(framed ? 1 : 0);
    milliseconds total = takeDurationPart(date, 'D', 24h);
    total += takeDurationPart(time, 'H', 1h);
    total += takeDurationPart(time, 'M', 1min);
    total += takeDurationPart(time, 'S', 1s);
    if (!framed || !date.empty() || !time.empty()) value.refuse("must be an ISO-8601 duration, such as PT0.5S");
    return total;
}

void allowOnly(const Value& object, std::initializer_list<std::string_view> properties) {
    for (const Value& entry : object.entries()) {
        if (entry.key != "class" && std::ranges::find(properties, entry.key) == properties.end()) {
            entry.refuse(fmt::format("is not a key of this {}, which takes {}", object.key,
                                     properties.size() == 0 ? "none" : listOf(properties)));
        }
    }
}

const Value& onlyProperty(const Value& object, std::string_view name) {
    allowOnly(object, {name});
    const Value* const property = object.find(name);
    if (property == nullptr) object.refuse(fmt::format("needs the key {}", name));
    return *property;
}

milliseconds durationOr(const Value& object, std::string_view name, milliseconds fallback) {
    const Value* const property = object.find(name);
    return property == nullptr ? fallback : readIsoDuration(*property);
}

std::map<std::string, std::string> readTextMap(const Value& value) {
    std::map<std::string, std::string> map;
    for (const Value& entry : value.entries()) {
        if (!map.emplace(entry.key, entry.text()).second) entry.refuse("is given twice");
    }
    return map;
}

bool endsWithPort(std::string_view address) {
    return contains(address, ":") && parseNumber<std::uint16_t>(address.substr(address.rfind(':') + 1));
}

}  // namespace

int readCount(const Value& value) { return readWholeNumber<int>(value, "a whole number"); }

milliseconds readMilliseconds(const Value& value) {
    return milliseconds{readWholeNumber<milliseconds::rep>(value, "a whole number of milliseconds, without a unit,")};
}

bool readFlag(const Value& value) { return readChoice(value, {"TRUE", "FALSE", "YES", "NO", "ON", "OFF"}) % 2 == 0; }

std::vector<std::string> readTexts(const Value& value) {
    std::vector<std::string> texts;
    for (const Value& item : value.items()) texts.push_back(item.text());
    return texts;
}

std::string readPassword(const Value& value) {
    refuseIfEncrypted(value, value.text());
    return value.text();
}

std::size_t readChoice(const Value& value, std::initializer_list<std::string_view> names) {
    const auto* const name = std::ranges::find(names, upperCase(trim(value.text())));
    if (name == names.end()) value.refuse(fmt::format("must be one of {}", listOf(names)));
    return static_cast<std::size_t>(name - names.begin());
}

std::string readPath(const Value& value) {
    const std::string& location = value.text();
    if (location.starts_with("classpath") && contains(location, ":")) {
        value.refuse("is on Java's class path, which cannot be read here; write the file's path");
    }
    if (!location.starts_with("file:") && !contains(location, "://")) return location;
    const bool local = location.starts_with("file:///") || !contains(location, "://");
    if (!local || contains(location, "%")) value.refuse("must be a path, or a file: URL with no host and no % escapes");
    return location.substr(std::string_view{location.starts_with("file:///") ? "file://" : "file:"}.size());
}

FileAddress readAddress(const Value& value) {
    const std::string_view written = trim(value.text());
    const auto [scheme, rest] = splitOnce(written, "://");
    if (scheme.ends_with("+uds")) {
        parseUrlOf(value, written);
        return {std::string{written}};
    }
    const std::size_t hostStart = rest.rfind('@') + 1;
    const std::string beforeHost = fmt::format("{}://{}", scheme, replaceAll(rest.substr(0, hostStart), "+", "%20"));
    const ServerUrl parsed = parseUrlOf(value, beforeHost + std::string{rest.substr(hostStart)});
    refuseIfEncrypted(value, parsed.password.value_or(""));
    return {beforeHost + std::string{splitOnce(rest.substr(hostStart), "/").first}, parsed.database.has_value()};
}

std::string readRedissonClass(const Value& value) {
    const Value* const property = value.kind == Value::Kind::mapping ? value.find("class") : nullptr;
    const std::string& name = property == nullptr ? value.tag : property->text();
    if (name.empty()) value.refuse("must name a class, as in !<org.redisson.config.ClassName> {}");
    return name.starts_with("org.redisson.") ? name.substr(name.rfind('.') + 1) : "";
}

std::optional<Delay> readDelay(const Value& value) {
    static const std::map<std::string, Delay::Kind> kinds{{"ConstantDelay", Delay::Kind::constant},
                                                          {"EqualJitterDelay", Delay::Kind::equalJitter},
                                                          {"FullJitterDelay", Delay::Kind::fullJitter},
                                                          {"DecorrelatedJitterDelay", Delay::Kind::decorrelatedJitter}};
    const auto kind = kinds.find(readRedissonClass(value));
    if (kind == kinds.end()) return std::nullopt;
    Delay delay{kind->second};
    if (delay.kind == Delay::Kind::constant) {
        allowOnly(value, {"delay"});
        delay.baseDelay = delay.maxDelay = durationOr(value, "delay", delay.baseDelay);
    } else {
        allowOnly(value, {"baseDelay", "maxDelay"});
        delay.maxDelay = durationOr(value, "maxDelay", delay.maxDelay);
        delay.baseDelay = std::min(durationOr(value, "baseDelay", delay.baseDelay), delay.maxDelay);
    }
    return delay;
}

NameMapper readNameMapper(const Value& value) {
    const std::string name = readRedissonClass(value);
    if (name == "PrefixNameMapper") return PrefixNameMapper{onlyProperty(value, "prefix").text()};
    if (name != "DefaultNameMapper") {
        value.refuse(
            "is a Java class that cannot run here; write !<org.redisson.config.PrefixNameMapper> {prefix: ...}, or "
            "remove it and set Config::nameMapper to the same rule");
    }
    allowOnly(value, {});
    return {};
}

NatMapper readNatMapper(const Value& value) {
    const std::string name = readRedissonClass(value);
    if (name == "HostPortNatMapper") return {.hostsPortMap = readHostsPortMap(onlyProperty(value, "hostsPortMap"))};
    if (name == "HostNatMapper") return {.hostsMap = readTextMap(onlyProperty(value, "hostsMap"))};
    if (name != "DefaultNatMapper") {
        value.refuse(
            "is a Java class that cannot run here; write !<org.redisson.config.HostPortNatMapper> with hostsPortMap, "
            "or HostNatMapper with hostsMap");
    }
    allowOnly(value, {});
    return {};
}

std::map<std::string, std::string> readHostsPortMap(const Value& value) {
    for (const Value& entry : value.entries()) {
        if (!endsWithPort(entry.key) || !endsWithPort(entry.text()) || contains(entry.key + entry.text(), "/")) {
            entry.place.refuse(fmt::format("{} must map host:port to host:port", value.key));
        }
    }
    return readTextMap(value);
}

}  // namespace kvlease::detail::config_file
