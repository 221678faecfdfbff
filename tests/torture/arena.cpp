#include "torture/arena.hpp"

#include "support/waiting.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace kvlease::torture {
namespace {

/// Every name that may be in use around now.
std::vector<std::string> currentObjects() {
    std::vector<std::string> objects{lockNames.begin(), lockNames.end()};
    objects.insert(objects.end(), otherNames.begin(), otherNames.end());
    const Millis time = now();
    for (const char* kind : passingKinds) {
        for (int epoch = -6; epoch <= 3; ++epoch) objects.push_back(nameAt(kind, time + epoch * epochMillis));
    }
    return objects;
}

}  // namespace

Routes& Arena::addRoutes() {
    Routes& routes = routes_.emplace_back();
    for (const test::RedisServer* server : servers())
        routes.emplace_back(server->endpoint(), test::FaultProxy::Run::lengthy);
    return routes;
}

std::vector<FaultKind<>> Arena::faults() {
    const auto pause = [this](const Strike& strike) -> Cure {
        test::RedisServer* const server = strike.dice.pick(servers());
        server->pause();
        return [server] { server->resume(); };
    };
    const auto tellAll = [this](const test::Command& command) {
        return [this, command](const Strike& /*strike*/) -> Cure {
            for (const test::RedisServer* server : servers()) ask(*server, command);
            return {};
        };
    };
    const auto withAdmins = [this](const FaultKind<>& kind) {
        return FaultKind<>{kind.name, [this, kind](const Strike& strike) {
                               for (test::RedisServer* server : servers()) server->reconnect();
                               return kind.inject(strike);
                           }};
    };
    std::vector<FaultKind<>> kinds{{"pauseServer", pause},
                                   {"flushScripts", tellAll({"SCRIPT", "FLUSH"})},
                                   {"closeSubscriptions", tellAll({"CLIENT", "KILL", "TYPE", "pubsub"})}};
    for (const FaultKind<>& kind : ownFaults()) kinds.push_back(withAdmins(kind));
    return kinds;
}

std::vector<std::string> Arena::heldObjects() {
    const auto wallClock = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1};
    std::vector<std::string> held;
    for (const std::string& object : currentObjects()) {
        const std::string kind = kindOf(object);
        const test::RedisServer& master = deployment().masterOf(object);
        std::vector<std::string> owners;
        if (kind == "permits" || kind == "sharedPermits") {
            const std::string leases = "{" + object + "}:timeout";
            owners.resize(ask(master, {"ZRANGEBYSCORE", leases, std::to_string(wallClock), "+inf"}).size(), "a permit");
        } else if (kind == "sharedFair" || std::ranges::find(lockNames, kind) != lockNames.end()) {
            owners = ask(master, {"HKEYS", object});
        }
        if (!owners.empty()) held.push_back(fmt::format("{} ({})", object, fmt::join(owners, ", ")));
    }
    return held;
}

void Arena::Handover::record(const Strike& strike) const {
    for (const std::string& object : objects)
        strike.journal.write("loss", strike.id, object, from, split, takesConfirmed ? 1 : 0);
}

std::vector<std::string> Arena::objectsOn(const test::RedisServer& master) {
    std::vector<std::string> objects = currentObjects();
    std::erase_if(objects, [&](const std::string& object) { return &deployment().masterOf(object) != &master; });
    return objects;
}

std::vector<std::string> Arena::ask(const test::RedisServer& server, const test::Command& command) {
    return test::RedisConnection{server.endpoint()}.run(command);
}

void Arena::awaitRedundancy(test::RedisServer& master, int replicas, const std::string& object) {
    master.reconnect();
    master.awaitReplicas(replicas, "{" + object + "}:in-sync");
    std::this_thread::sleep_for(std::chrono::milliseconds{1200});  // a client counts them once a second
}

std::string Arena::natMapperYaml(const Routes& routes) {
    std::string yaml = "  natMapper: !<org.redisson.config.HostPortNatMapper>\n    hostsPortMap:\n";
    auto proxy = routes.begin();
    for (const test::RedisServer* server : servers())
        yaml += fmt::format("      \"{}\": \"{}\"\n", server->endpoint().text(), (proxy++)->endpoint().text());
    return yaml;
}

void Arena::redirect(std::size_t route, const test::RedisServer& server) {
    for (Routes& routes : routes_) routes.at(route).redirectTo(server.endpoint());
}

}  // namespace kvlease::torture
