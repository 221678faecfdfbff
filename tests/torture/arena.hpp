#pragma once

#include "support/deployment.hpp"
#include "support/fault_proxy.hpp"
#include "torture/dice.hpp"
#include "torture/journal.hpp"

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kvlease::torture {

/// What a fault is given as it strikes.
struct Strike {
    int id;
    Dice& dice;
    const Journal& journal;
};

/// Ends a fault, and returns once all is as redundant as before. Empty if nothing is left to do.
using Cure = std::function<void()>;

template <class... Target>
struct FaultKind {
    std::string name;
    std::function<Cure(const Strike&, Target&...)> inject;
};

/// One client's proxies, one for each server.
using Routes = std::deque<test::FaultProxy>;

/// The servers of one topology, the ways to reach them, and the faults that can befall them, one at a time.
class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena(Arena&&) = delete;
    Arena& operator=(const Arena&) = delete;
    Arena& operator=(Arena&&) = delete;
    virtual ~Arena() = default;

    [[nodiscard]] Routes& addRoutes();
    /// The start of a Redisson configuration that uses `routes`. More keys of its section may follow.
    [[nodiscard]] virtual std::string serversYaml(const Routes& routes) = 0;
    [[nodiscard]] std::vector<FaultKind<>> faults();
    /// Describes the locks and leased permits that the servers hold.
    [[nodiscard]] std::vector<std::string> heldObjects();

protected:
    [[nodiscard]] virtual test::Deployment& deployment() = 0;
    /// Those that hold data.
    [[nodiscard]] virtual std::vector<test::RedisServer*> servers() = 0;
    [[nodiscard]] virtual std::vector<FaultKind<>> ownFaults() = 0;

    /// A `Loss` for each of `objects`, to be recorded once their old master takes no more writes.
    struct Handover {
        std::vector<std::string> objects;
        Millis from = 0;
        Millis split = 0;
        bool takesConfirmed = false;

        void record(const Strike& strike) const;
    };
    [[nodiscard]] std::vector<std::string> objectsOn(const test::RedisServer& master);

    /// On a connection of its own, because sentinels and faults close the usual one.
    static std::vector<std::string> ask(const test::RedisServer& server, const test::Command& command);
    /// Returns once the replicas are in sync, and every client has had time to notice them.
    static void awaitRedundancy(test::RedisServer& master, int replicas, const std::string& object);
    /// Until `CLIENT UNPAUSE`, the replica stays online but applies nothing.
    static void stall(const test::RedisServer& replica) { ask(replica, {"CLIENT", "PAUSE", "60000", "WRITE"}); }

    [[nodiscard]] std::string natMapperYaml(const Routes& routes);
    void redirect(std::size_t route, const test::RedisServer& server);

    /// How far behind its master a replica on the same machine is taken to be, at most.
    static constexpr Millis replicationLag = 100;

private:
    std::deque<Routes> routes_;
};

[[nodiscard]] std::unique_ptr<Arena> makeArena(const std::string& topology);

}  // namespace kvlease::torture
