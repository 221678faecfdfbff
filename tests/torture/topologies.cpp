// Each topology's own faults, and which writes Redis may lose in each.

#include "support/cluster_deployment.hpp"
#include "support/sentinel_deployment.hpp"
#include "support/waiting.hpp"
#include "torture/arena.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace kvlease::torture {
namespace {

using test::RedisServer;

const std::string replicatedYaml{test::Deployment::redissonReplicaSettings};

std::string replicaOfSetting(const RedisServer& master) {
    return fmt::format("replicaof {} {}\n", master.endpoint().host, master.endpoint().port);
}

class SingleArena final : public Arena {
public:
    SingleArena() { persist(); }

    std::string serversYaml(const Routes& routes) override {
        return fmt::format("singleServerConfig:\n  address: \"{}\"\n  connectionMinimumIdleSize: 1\n",
                           routes.front().endpoint().url());
    }

private:
    test::Deployment& deployment() override { return *deployment_; }
    std::vector<RedisServer*> servers() override { return {&server_}; }

    std::vector<FaultKind<>> ownFaults() override {
        return {{"crashServer", [this](const Strike& /*strike*/) { return crash(); }},
                {"wipeServer", [this](const Strike& strike) { return wipe(strike); }}};
    }

    /// The kernel outlives the server, so its append-only file has every write that it answered.
    Cure crash() {
        server_.kill();
        return [this] {
            server_.restart("appendonly yes\nappendfsync no\n");
            awaitPersistence("loading:");
        };
    }

    Cure wipe(const Strike& strike) {
        server_.kill();
        Handover{.objects = objectsOn(server_), .split = now(), .takesConfirmed = true}.record(strike);
        server_.start();
        return [this] { persist(); };
    }

    void persist() {
        server_.configure("appendfsync", "no");
        server_.configure("appendonly", "yes");
        awaitPersistence("aof_rewrite_scheduled:");
        awaitPersistence("aof_rewrite_in_progress:");
    }

    void awaitPersistence(const std::string& flag) {
        test::await(flag + "0", [&] { return server_.admin().statistic({"INFO", "persistence"}, flag) == 0; });
    }

    std::unique_ptr<test::Deployment> deployment_ = test::deploy("single");
    RedisServer& server_ = *deployment_->masters().front();
};

template <class Servers>
class ReplicatedArena : public Arena {
protected:
    test::Deployment& deployment() override { return group; }
    std::vector<RedisServer*> servers() override { return {&group.master(), &group.replica(0), &group.replica(1)}; }

    FaultKind<> replicaCrash() {
        return {"crashReplica", [this](const Strike& strike) -> Cure {
                    RedisServer& replica = group.replica(strike.dice.indexBelow(2));
                    replica.kill();
                    return [this, &replica] { rejoin(replica); };
                }};
    }

    /// It starts as a replica, since an empty master would grant every lock.
    void rejoin(RedisServer& server) {
        server.restart(replicaOfSetting(group.master()));
        awaitRedundancy(group.master(), 2, "any");
    }

    Servers group;
};

/// Failovers are an operator's, who promotes the replica that is furthest ahead and moves the master's name to it.
class MasterSlaveArena final : public ReplicatedArena<test::MasterSlaveDeployment> {
public:
    std::string serversYaml(const Routes& routes) override {
        return fmt::format("masterSlaveServersConfig:\n  masterAddress: \"{}\"\n  slaveAddresses: [\"{}\", \"{}\"]\n{}",
                           routes[0].endpoint().url(), routes[1].endpoint().url(), routes[2].endpoint().url(),
                           replicatedYaml);
    }

private:
    std::vector<FaultKind<>> ownFaults() override {
        return {replicaCrash(), {"laggingFailover", [this](const Strike& strike) { return failOver(strike); }}};
    }

    Cure failOver(const Strike& strike) {
        const Millis from = now() - replicationLag;
        for (std::size_t index = 0; index < 2; ++index) stall(group.replica(index));
        strike.dice.sleep(100, 900);
        const std::size_t best = offsetOf(group.replica(0)) >= offsetOf(group.replica(1)) ? 0 : 1;
        RedisServer& old = group.master();
        old.kill();
        Handover{objectsOn(old), from, now()}.record(strike);

        group.promote(best);
        group.replica(1 - best).replicate(group.master().endpoint());
        for (const RedisServer* server : {&group.master(), &group.replica(1 - best)})
            ask(*server, {"CLIENT", "UNPAUSE"});
        redirect(0, group.master());
        redirect(best + 1, old);
        return [this, &old] { rejoin(old); };
    }

    static std::int64_t offsetOf(RedisServer& replica) {
        return replica.admin().statistic({"INFO", "replication"}, "master_repl_offset:");
    }
};

class SentinelArena final : public ReplicatedArena<test::SentinelDeployment> {
public:
    std::string serversYaml(const Routes& routes) override {
        return group.redissonYaml() + natMapperYaml(routes) + "  scanInterval: 1000\n";
    }

private:
    static constexpr const char* masterName = test::SentinelDeployment::masterName;

    std::vector<FaultKind<>> ownFaults() override {
        const auto pauseSentinel = [this](const Strike& /*strike*/) -> Cure {
            group.sentinel(0).pause();
            return [this] { group.sentinel(0).resume(); };
        };
        return {replicaCrash(),
                {"pauseSentinel", pauseSentinel},
                {"crashMaster", [this](const Strike& strike) { return crashMaster(strike); }},
                {"splitBrain", [this](const Strike& strike) { return splitBrain(strike); }}};
    }

    Cure crashMaster(const Strike& strike) {
        awaitSentinels();
        RedisServer& old = group.master();
        const Millis from = now() - replicationLag;
        old.kill();
        Handover{objectsOn(old), from, now()}.record(strike);
        group.killMasterAndAwaitElection();
        ask(group.sentinel(2), {"SENTINEL", "SET", masterName, "down-after-milliseconds", "30000"});
        return [this, &old] { rejoin(old); };
    }

    /// The old master goes on granting, at first with the other replica's confirmation.
    Cure splitBrain(const Strike& strike) {
        awaitSentinels();
        RedisServer& old = group.master();
        const Handover handover{objectsOn(old), now() - replicationLag, now(), true};
        group.failOverByCommand();
        old.reconnect();
        old.replicate(group.master().endpoint());
        handover.record(strike);
        return [this] { awaitRedundancy(group.master(), 2, "any"); };
    }

    /// Until they agree, and the one that leads failovers has a replica to choose.
    void awaitSentinels() {
        const std::string port = std::to_string(group.master().endpoint().port);
        for (std::size_t index = 0; index < 3; ++index) {
            test::await("the sentinels to settle", [&] {
                const auto fields = ask(group.sentinel(index), {"SENTINEL", "MASTER", masterName});
                return std::ranges::count(fields, port) > 0 && std::ranges::count(fields, "master") == 2;
            });
        }
        test::await("a sentinel to reach the replicas", [&] {
            const auto fields = ask(group.sentinel(2), {"SENTINEL", "REPLICAS", masterName});
            return std::ranges::count(fields, "ok") == 2 && std::ranges::count(fields, "slave") == 4;
        });
    }
};

class ClusterArena final : public Arena {
public:
    std::string serversYaml(const Routes& routes) override {
        return fmt::format("clusterServersConfig:\n  nodeAddresses: [\"{}\", \"{}\"]\n  scanInterval: 1000\n{}{}",
                           routes.front().endpoint().url(), routes.back().endpoint().url(), replicatedYaml,
                           natMapperYaml(routes));
    }

private:
    test::Deployment& deployment() override { return cluster_; }
    std::vector<RedisServer*> servers() override { return cluster_.nodes(); }

    using ShardFault = Cure (ClusterArena::*)(const Strike&, const std::string&);

    std::vector<FaultKind<>> ownFaults() override {
        const auto onSomeObject = [this](ShardFault fault) {
            return [this, fault](const Strike& strike) {
                const std::array<std::string, 4> choices{strike.dice.pick(lockNames), strike.dice.pick(lockNames),
                                                         strike.dice.pick(otherNames),
                                                         nameAt(strike.dice.pick(passingKinds), now())};
                return (this->*fault)(strike, strike.dice.pick(choices));
            };
        };
        return {{"migrateSlot", onSomeObject(&ClusterArena::migrate)},
                {"crashReplica", onSomeObject(&ClusterArena::crashReplica)},
                {"crashMaster", onSomeObject(&ClusterArena::crashMaster)},
                {"laggingFailover", onSomeObject(&ClusterArena::failOverLagging)},
                {"splitBrain", onSomeObject(&ClusterArena::splitBrain)}};
    }

    /// Half the time the object's main key moves ahead of its others.
    Cure migrate(const Strike& strike, const std::string& object) {
        cluster_.startMigration(object);
        if (strike.dice.oneIn(2)) cluster_.migrateKey(object);
        return [this, object] {
            cluster_.finishMigration(object);
            awaitAgreement();
        };
    }

    Cure crashReplica(const Strike& /*strike*/, const std::string& object) {
        cluster_.replicaOf(object).kill();
        return rejoining(object);
    }

    Cure crashMaster(const Strike& strike, const std::string& object) {
        killMasterOf(object, now(), strike);
        cluster_.killMasterAndAwaitElection(object);
        return rejoining(object);
    }

    Cure failOverLagging(const Strike& strike, const std::string& object) {
        const Millis stalledAt = now();
        stall(cluster_.replicaOf(object));
        strike.dice.sleep(100, 900);
        killMasterOf(object, stalledAt, strike);
        cluster_.takeOverFromMasterOf(object);
        ask(cluster_.masterOf(object), {"CLIENT", "UNPAUSE"});
        return rejoining(object);
    }

    /// Until it hears of the takeover, the old master has no replica and grants by itself.
    Cure splitBrain(const Strike& strike, const std::string& object) {
        const RedisServer& old = cluster_.masterOf(object);
        const Handover handover{objectsOn(old), now() - replicationLag, now(), true};
        cluster_.takeOverFromMasterOf(object);
        test::await("the old master to step down", [&] { return ask(old, {"ROLE"}).at(0) == "slave"; });
        handover.record(strike);
        return [this, object] { settle(object); };
    }

    void killMasterOf(const std::string& object, Millis inSyncUntil, const Strike& strike) {
        RedisServer& master = cluster_.masterOf(object);
        master.kill();
        Handover{objectsOn(master), inSyncUntil - replicationLag, now()}.record(strike);
    }

    Cure rejoining(const std::string& object) {
        return [this, object] {
            cluster_.replicaOf(object).restart({});
            settle(object);
        };
    }

    void settle(const std::string& object) {
        awaitAgreement();
        awaitRedundancy(cluster_.masterOf(object), 1, object);
    }

    /// Another change before all nodes know of the last could get an epoch that loses to it.
    void awaitAgreement() {
        const auto agree = [&] {
            std::vector<std::vector<std::string>> views;
            for (const RedisServer* node : servers()) {
                if (!ask(*node, {"CLUSTER", "INFO"}).at(0).starts_with("cluster_state:ok")) return false;
                std::ranges::sort(views.emplace_back(ask(*node, {"CLUSTER", "SLOTS"})));
            }
            return std::ranges::adjacent_find(views, std::not_equal_to{}) == views.end();
        };
        // Some news reaches a node only with its next ping, which can take half the node timeout for each step.
        if (!test::eventually(agree, std::chrono::minutes{1})) throw std::runtime_error{"the cluster's nodes disagree"};
    }

    test::ClusterDeployment cluster_;
};

}  // namespace

std::unique_ptr<Arena> makeArena(const std::string& topology) {
    if (topology == "single") return std::make_unique<SingleArena>();
    if (topology == "masterSlave") return std::make_unique<MasterSlaveArena>();
    if (topology == "sentinel") return std::make_unique<SentinelArena>();
    if (topology == "cluster") return std::make_unique<ClusterArena>();
    throw std::invalid_argument{"unknown topology " + topology};
}

}  // namespace kvlease::torture
