#include "torture/client_process.hpp"

#include "support/java_command.hpp"
#include "support/waiting.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>

namespace kvlease::torture {
namespace {

using test::Effect;
using test::FaultProxy;
using test::Flow;

/// Both libraries read this. Times are short, so that a run sees many leases end.
std::string settingsYaml(const Options& options) {
    return fmt::format(
        "  timeout: 700\n  connectTimeout: 1000\n  pingConnectionInterval: 1000\n  retryAttempts: {}\n"
        "  retryDelay: !<org.redisson.config.ConstantDelay> {{delay: PT{}S}}\n"
        "  reconnectionDelay: !<org.redisson.config.EqualJitterDelay> {{baseDelay: PT0.05S, maxDelay: PT0.2S}}\n"
        "lockWatchdogTimeout: {}\nslavesSyncTimeout: 300\ncheckLockSyncedSlaves: {}\nthreads: 2\nnettyThreads: 2\n",
        retryAttempts, retryMillis / 1000.0, leaseMillis, options.without != "replica-wait");
}

test::Command programFor(const std::string& style, const std::string& without) {
    if (style != "java") {
        const bool isPatched = without == "resend-check" || without == "local-deadline";
        return {KVLEASE_TORTURE_WORKER + (isPatched ? "_without_" + without : ""), style};
    }
    return test::javaCommand("kvlease.TortureWorker");
}

std::ptrdiff_t entriesIn(const std::string& directory) {
    return std::distance(std::filesystem::directory_iterator{directory}, {});
}

}  // namespace

ClientProcess::ClientProcess(const Options& options, std::size_t index, Arena& arena,
                             const std::filesystem::path& directory, const Journal& journal)
    : options_{options},
      style_{options.clients.at(index)},
      name_{style_ + std::to_string(index + 1)},
      seed_{options.seed % 1'000'000'000 * 100 + index},
      directory_{directory},
      journal_{journal},
      routes_{arena.addRoutes()} {
    std::ofstream{directory / (name_ + ".yaml")} << arena.serversYaml(routes_) << settingsYaml(options);
    start();
}

std::vector<FaultKind<ClientProcess>> ClientProcess::faults() {
    const auto kill = [](const Strike& /*strike*/, ClientProcess& client) -> Cure {
        client.kill();
        return [&client] { client.start(); };
    };
    const auto pause = [](const Strike& /*strike*/, ClientProcess& client) -> Cure {
        client.process_->pause();
        return [&client] { client.process_->resume(); };
    };
    const auto onRoutes = [](auto afflict) {
        return [afflict](const Strike& strike, ClientProcess& client) -> Cure {
            for (FaultProxy& proxy : client.routes_) afflict(proxy, strike.dice);
            return [&client] {
                for (FaultProxy& proxy : client.routes_) {
                    proxy.disarm();
                    proxy.heal();
                }
            };
        };
    };
    const auto everywhere = [&](Flow flow, Effect effect) {
        return onRoutes([=](FaultProxy& proxy, Dice& dice) {
            proxy.injectEverywhere({flow, effect, effect == Effect::delay ? dice.millis(10, 400) : dice.millis(0, 0)});
        });
    };
    const auto dropReplies = [](FaultProxy& proxy, Dice& /*dice*/) {
        proxy.injectIntoOpenConnections({Flow::replies, Effect::drop});
    };
    // The server runs a request on each object, and its reply resets the connection.
    const auto cutReplies = [](FaultProxy& proxy, Dice& /*dice*/) {
        for (const char* name : lockNames) proxy.injectAt(name, {Flow::replies, Effect::cut});
        for (const char* name : otherNames) proxy.injectAt(name, {Flow::replies, Effect::cut});
        for (const char* kind : passingKinds) proxy.injectAt(kind, {Flow::replies, Effect::cut});
    };
    return {{"killClient", kill},
            {"pauseClient", pause},
            {"resetConnections", onRoutes([](FaultProxy& proxy, Dice& /*dice*/) { proxy.cutOpenConnections(); })},
            {"refuseConnections", everywhere(Flow::both, Effect::cut)},
            {"silence", everywhere(Flow::both, Effect::hold)},
            {"holdRequests", everywhere(Flow::requests, Effect::hold)},
            {"holdReplies", everywhere(Flow::replies, Effect::hold)},
            {"delay", everywhere(Flow::both, Effect::delay)},
            {"dropReplies", onRoutes(dropReplies)},
            {"cutReplies", onRoutes(cutReplies)}};
}

void ClientProcess::start() {
    ++incarnation_;
    test::Command command = programFor(style_, options_.without);
    command.insert(command.end(), {directory_ / (name_ + ".yaml"), directory_ / worker(), std::to_string(options_.rest),
                                   std::to_string(seed_ * 10'000 + static_cast<std::uint64_t>(incarnation_))});
    process_.emplace(command);
}

void ClientProcess::kill() {
    if (const auto status = process_->exitStatus()) journal_.write("trouble", worker(), "ended with status", *status);
    process_->kill();
    journal_.write("killed", worker());
}

void ClientProcess::awaitLine(const std::string& line) {
    try {
        while (process_->readLine() != line) continue;
    } catch (const std::runtime_error& error) {
        journal_.write("trouble", worker(), "never became", line + ':', error.what());
    }
}

void ClientProcess::recordUsage() const {
    if (style_ == "java" || process_->exitStatus()) return;
    const std::string process = "/proc/" + std::to_string(process_->pid());
    std::int64_t pages = 0;
    std::int64_t residentPages = 0;
    std::ifstream{process + "/statm"} >> pages >> residentPages;
    journal_.write("usage", worker(), residentPages * ::getpagesize() / 1024, entriesIn(process + "/fd"),
                   entriesIn(process + "/task"));
}

void ClientProcess::finish() {
    process_->send("exit");
    if (!test::eventually([&] { return process_->exitStatus().has_value(); })) {
        journal_.write("trouble", worker(), "does not exit");
    } else if (process_->exitStatus() != 0) {
        journal_.write("trouble", worker(), "ended with status", *process_->exitStatus());
    }
}

}  // namespace kvlease::torture
