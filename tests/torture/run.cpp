#include "torture/run.hpp"

#include "support/waiting.hpp"
#include "torture/client_process.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace kvlease::torture {
namespace {

/// Injects faults in rounds: one into each of two clients and, mostly, one into the servers, all at the same time.
class Nemesis {
public:
    Nemesis(const Options& options, Arena& arena, std::deque<ClientProcess>& clients, const Journal& journal)
        : dice_{options.seed}, clients_{clients}, journal_{journal}, serverFaults_{arena.faults()} {
        std::vector<std::string> known;
        const auto isLeftOut = [&](const auto& kind) {
            known.push_back(kind.name);
            if (options.isSoak && kind.name == "killClient") return true;
            return !options.faults.empty() && std::ranges::count(options.faults, kind.name) == 0;
        };
        std::erase_if(clientFaults_, isLeftOut);
        std::erase_if(serverFaults_, isLeftOut);
        for (const std::string& name : options.faults) {
            if (std::ranges::count(known, name) > 0) continue;
            throw std::invalid_argument{fmt::format("--faults takes {} here, not '{}'", fmt::join(known, ", "), name)};
        }
    }

    void playRound() {
        std::vector<std::pair<int, Cure>> cures;
        const std::size_t first = dice_.indexBelow(clients_.size());
        for (std::size_t hit = 0; hit < std::min<std::size_t>(2, clients_.size()) && !clientFaults_.empty(); ++hit) {
            ClientProcess& client = clients_[(first + hit) % clients_.size()];
            cures.push_back(strike(dice_.pick(clientFaults_), client.name(), client));
            dice_.sleep(0, 100);
        }
        if (!serverFaults_.empty() && !dice_.oneIn(3)) cures.push_back(strike(dice_.pick(serverFaults_), "servers"));

        const bool outlastsLeases = dice_.oneIn(4);
        dice_.sleep(outlastsLeases ? leaseMillis : 100, outlastsLeases ? leaseMillis + 1000 : 900);
        for (const auto& [id, cure] : cures) {
            if (cure) cure();
            journal_.write("healed", id);
        }
        dice_.sleep(100, 900);
    }

private:
    template <class... Target>
    std::pair<int, Cure> strike(const FaultKind<Target...>& kind, const std::string& name, Target&... target) {
        const int id = ++lastId_;
        journal_.write("fault", id, kind.name, name);
        return {id, kind.inject({id, dice_, journal_}, target...)};
    }

    Dice dice_;
    std::deque<ClientProcess>& clients_;
    const Journal& journal_;
    std::vector<FaultKind<ClientProcess>> clientFaults_ = ClientProcess::faults();
    std::vector<FaultKind<>> serverFaults_;
    int lastId_ = 0;
};

/// The clients are idle but alive, so whatever outlasts a few leases is being renewed.
void awaitExpiry(Arena& arena, const Journal& journal) {
    for (const Millis deadline = now() + 3 * leaseMillis; !arena.heldObjects().empty();) {
        if (now() > deadline) {
            for (const std::string& object : arena.heldObjects()) journal.write("trouble", object, "is still held");
            return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{250});
    }
}

}  // namespace

void run(const Options& options, const std::string& topology, const std::filesystem::path& directory,
         const std::function<bool()>& isInterrupted) {
    const Journal journal{directory / "driver.history"};
    const std::unique_ptr<Arena> arena = makeArena(topology);
    std::deque<ClientProcess> clients;
    Nemesis nemesis{options, *arena, clients, journal};
    while (clients.size() < options.clients.size())
        clients.emplace_back(options, clients.size(), *arena, directory, journal);
    for (ClientProcess& client : clients) client.awaitStart();

    for (const Millis end = now() + 1000.0 * options.seconds; now() < end;) {
        nemesis.playRound();
        if (isInterrupted()) throw std::runtime_error{"interrupted"};
        if (options.isSoak) std::ranges::for_each(clients, &ClientProcess::recordUsage);
    }

    journal.write("calm");
    for (ClientProcess& client : clients) client.announceCalm();
    for (ClientProcess& client : clients) client.awaitIdle();
    awaitExpiry(*arena, journal);
    for (ClientProcess& client : clients) client.finish();
}

}  // namespace kvlease::torture
