// Exclusion while replies are lost, masters die and slots move.

#include "live_topology/fixture.hpp"

#include <algorithm>
#include <sstream>

namespace kvlease::test {
namespace {

using ResentAcquire = ContractTest;
KVLEASE_ON_EVERY_TOPOLOGY(ResentAcquire);

TEST_P(ResentAcquire, AddsOneHoldAndSoDoesAResentReentry) {
    RedisServer& master = deployment().masterOf(lockName);
    FaultProxy& proxy = proxyTo(master);
    const RLock lock = newLock(withDetour(defaults(), master.endpoint(), proxy.endpoint()));
    int holds = 0;
    for (const detail::Script& script : {detail::scripts::lockAcquire, detail::scripts::lockRenew}) {
        proxy.injectAt(script.sha1, {Flow::replies, Effect::cut});
        lock.lock();
        EXPECT_EQ(proxy.timesSent(script.sha1), 2);
        EXPECT_EQ(storedHoldCount(), ++holds);
    }
    for (; holds > 0; --holds) EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_FALSE(isStored());
}

/// Processes that contend for `lockName`; see `contender_main.cpp`.
class Contenders {
public:
    explicit Contenders(Command arguments) {
        arguments.insert(arguments.begin(), {KVLEASE_CONTENDER, lockName});
        while (processes_.size() < 3) processes_.emplace_back(arguments);
    }

    [[nodiscard]] bool allProgress() {
        return std::ranges::all_of(processes_,
                                   [](ChildProcess& process) { return grows([&] { return holdsOf(process); }); });
    }

    [[nodiscard]] bool anyProgresses() {
        return grows([&] {
            int holds = 0;
            for (ChildProcess& process : processes_) holds += holdsOf(process);
            return holds;
        });
    }

    void stopAndExpectNoOverlapOrUnreportedLoss() {
        std::vector<std::pair<std::int64_t, std::int64_t>> holds;
        for (ChildProcess& process : processes_) {
            std::string line = process.ask("stop");
            for (; !line.starts_with("end"); line = process.readLine()) {
                auto& [from, until] = holds.emplace_back();
                std::istringstream{line} >> from >> until;
            }
            EXPECT_EQ(line, "end");
        }
        std::ranges::sort(holds);
        const auto overlaps = [](const auto& earlier, const auto& later) { return later.first < earlier.second; };
        EXPECT_TRUE(std::ranges::adjacent_find(holds, overlaps) == holds.end());
    }

private:
    [[nodiscard]] static int holdsOf(ChildProcess& process) { return std::stoi(process.ask("holds")); }

    /// The limit is far below the lease, so a stray key would not expire in time.
    [[nodiscard]] static bool grows(const std::function<int()>& holds) {
        return eventually([&, wanted = holds() + 10] { return holds() >= wanted; }, 3 * promptly);
    }

    std::deque<ChildProcess> processes_;
};

template <class Servers>
class UnderContention : public TopologyTest<Servers> {
protected:
    /// Besides the contenders' brief holds, two in the same slot last through the upheaval. One has a lease that is
    /// long enough to survive it, and one may well not.
    void expectExclusionThrough(Contenders& contenders, const std::function<void()>& upheaval) {
        const std::string tag = "{" + lockName + "}";
        const Client& client = this->connect(this->defaults());
        Lease lasting = client.getLock(tag + "lasting").acquire();
        const Lease fragile = this->connect(this->withShortLease()).getLock(tag + "fragile").acquire();
        ASSERT_TRUE(contenders.allProgress());

        upheaval();
        EXPECT_TRUE(contenders.allProgress());
        const Lease usurper = client.getLock(tag + "fragile").tryAcquire(shortLease);
        if (usurper) {
            EXPECT_FALSE(fragile);
            EXPECT_TRUE(becomesLost(fragile.view(), promptly));
        }
        EXPECT_TRUE(lasting && this->isStored(tag + "lasting"));
        lasting.release();
        contenders.stopAndExpectNoOverlapOrUnreportedLoss();
    }
};

using SentinelUnderContention = UnderContention<SentinelDeployment>;
using ClusterUnderContention = UnderContention<ClusterDeployment>;

TEST_F(SentinelUnderContention, KilledMasterAdmitsNoSecondHolderAndCallsResume) {
    Contenders contenders{{servers().sentinel(0).endpoint().url(), SentinelDeployment::masterName}};
    expectExclusionThrough(contenders, [&] { servers().killMasterAndAwaitElection(); });
}

TEST_F(ClusterUnderContention, KilledMasterAdmitsNoSecondHolderAndCallsResume) {
    Contenders contenders{{servers().masterOf(lockName).endpoint().url()}};
    expectExclusionThrough(contenders, [&] { servers().killMasterAndAwaitElection(lockName); });
}

TEST_F(ClusterUnderContention, MigratingSlotAdmitsNoSecondHolderAndCallsGoOn) {
    Contenders contenders{{servers().masterOf(lockName).endpoint().url()}};
    expectExclusionThrough(contenders, [&] {
        for (std::size_t move = 0; move < ClusterDeployment::shardCount; ++move) {
            servers().startMigration(lockName);
            servers().migrateKey(lockName);
            EXPECT_TRUE(contenders.anyProgresses()) << move;  // wake-ups do not cross a half-moved slot
            servers().finishMigration(lockName);
            EXPECT_TRUE(contenders.allProgress()) << move;
        }
    });
}

}  // namespace
}  // namespace kvlease::test
