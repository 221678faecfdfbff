#include "live_services/fixture.hpp"

#include <map>

namespace kvlease::test {
namespace {

const std::string guardName = "{sale}:lock";

class Guards : public DataContract {
protected:
    [[nodiscard]] RAtomicLong stock() { return client().getAtomicLong("{sale}:stock"); }

    /// `takeAway` ends the hold on the server alone, so that only the server can refuse.
    void expectToGuardUntil(const Lease& lease, const Command& takeAway) {
        stock().set(10);
        const RAtomicLong guarded = stock().guardedBy(lease);
        EXPECT_EQ(guarded.decrementAndGet(), 9);
        raw(takeAway);
        EXPECT_FAILS(lost, guarded.decrementAndGet(), "is gone");
        EXPECT_EQ(stock().get(), 9);
        EXPECT_TRUE(becomesLost(lease, promptly));
    }
};

TEST_P(Guards, EveryKindOfHoldGuardsUntilTheServerLosesIt) {
    const RReadWriteLock readWrite = client().getReadWriteLock("{sale}:document");
    for (const RLock& lock : std::initializer_list<RLock>{
             client().getLock(guardName), client().getFairLock("{sale}:fair"), client().getFencedLock("{sale}:fenced"),
             readWrite.writeLock(), readWrite.readLock()}) {
        SCOPED_TRACE(lock.getName());
        expectToGuardUntil(lock.acquire(), {"DEL", lock.getName()});
    }
    const RMultiLock both = client().getMultiLock(client().getLock("{sale}:a"), client().getLock("{sale}:b"));
    expectToGuardUntil(both.acquire(), {"DEL", "{sale}:b"});
    const auto permits = client().getPermitExpirableSemaphore("{sale}:permits");
    permits.trySetPermits(2);
    expectToGuardUntil(permits.acquire(2), {"ZPOPMAX", "{sale}:permits:timeout"});
}

TEST_P(Guards, GuardedCallsAnswerAsPlainOnesDo) {
    const Lease lease = client().getLock(guardName).acquire();
    const auto bucket = client().getBucket<std::string>("{sale}:note").guardedBy(lease);
    EXPECT_EQ(bucket.get(), std::nullopt);
    EXPECT_TRUE(bucket.setIfAbsent("a", 1min));
    EXPECT_FALSE(bucket.setIfAbsent("b"));
    EXPECT_TRUE(bucket.compareAndSet("a", "é"));
    EXPECT_TRUE(bucket.expire(1h));
    EXPECT_EQ(bucket.getAndDelete(), "é");

    const RAtomicLong counter = stock().guardedBy(lease);
    counter.set(mostLong - 2);
    EXPECT_EQ(counter.incrementAndGet(), mostLong - 1);
    EXPECT_FAILS(serverError, counter.addAndGet(2), "overflow");

    const auto map = client().getMap<std::int64_t, std::int64_t>("{sale}:orders").guardedBy(lease);
    std::map<std::int64_t, std::int64_t> orders;
    for (std::int64_t order = 0; order < 10'000; ++order) orders[order] = -order;
    map.putAll(orders);
    EXPECT_EQ(map.size(), 10'000);
    EXPECT_EQ(map.put(7, leastLong + 2), -7);
    EXPECT_EQ(map.addAndGet(7, -1), leastLong + 1);
    EXPECT_TRUE(map.unlink());
}

TEST_P(Guards, NextHolderDoesNotMakeAnEarlierHoldCount) {
    const RLock lock = client().getLock(guardName);
    const Lease stale = lock.acquire();
    const auto map = client().getMap<std::string, std::string>("{sale}:orders").guardedBy(stale);
    const RScript script = client().getScript("return redis.call('SET', KEYS[1], ARGV[1])").guardedBy(stale);
    deleteKey(guardName);
    const Lease next = connect(defaults()).getLock(guardName).acquire();
    EXPECT_FAILS(lost, map.put("a", "b"), "");
    EXPECT_FAILS(lost, script.eval({"{sale}:note"}, {"a"}), "");
    EXPECT_FALSE(isStored("{sale}:orders") || isStored("{sale}:note"));
}

TEST_P(Guards, ScriptSeesOnlyItsOwnKeysAndArgumentsAndItsOwnLineNumbers) {
    const RLock lock = client().getLock(guardName);
    const std::scoped_lock held{lock};
    const RScript counts = client().getScript("return #KEYS .. ' ' .. #ARGV").guardedBy(lock.currentHold());
    EXPECT_EQ(counts.eval({"{sale}:a"}, {"x", "y"}).text, "1 2");
    EXPECT_EQ(counts.eval({}, {}).text, "0 0");
    EXPECT_FAILS(serverError, client().getScript("\nerror('here')").guardedBy(lock.currentHold()).eval({}, {}),
                 ":2: here");
}

TEST_P(Guards, UnfitLeaseIsRefusedBeforeAnythingIsSent) {
    EXPECT_FAILS(notOwner, stock().guardedBy(LeaseView{}).set(1), "empty");
    const Lease foreign = connect(defaults()).getLock("{sale}:other").acquire();
    EXPECT_FAILS(invalidArgument, stock().guardedBy(foreign).set(1), "another client");
    Lease lease = client().getLock(guardName).acquire();
    const RAtomicLong guarded = stock().guardedBy(lease);
    if (GetParam() == "cluster") {
        EXPECT_FAILS(invalidArgument, client().getAtomicLong("stock").guardedBy(lease).set(1), "hash tag");
    }
    lease.release();
    EXPECT_FAILS(lost, guarded.set(1), "has ended");
    EXPECT_FALSE(stock().isExists());
}

KVLEASE_ON_EVERY_TOPOLOGY(Guards);

using GuardFaults = DataOnOneServer;

TEST_F(GuardFaults, HolderPausedPastItsLeaseCannotOversell) {
    raw({"SET", "stock", "2"});
    ChildProcess holder = startHolder();
    ASSERT_EQ(holder.ask("acquire " + lockName), "ok");
    EXPECT_EQ(holder.ask("guardedDecrement stock"), "1");
    holder.pause();
    const Lease next = client().getLock(lockName).acquire();
    EXPECT_EQ(client().getAtomicLong("stock").guardedBy(next).decrementAndGet(), 0);
    holder.resume();
    EXPECT_EQ(holder.ask("guardedDecrement stock"), "error " + std::to_string(static_cast<int>(errc::lost)));
    EXPECT_EQ(raw({"GET", "stock"}), Texts{"0"});
}

TEST_F(GuardFaults, WriteThatIsDelayedPastTheLeaseIsRefusedByTheServer) {
    Client& slow = connect(viaProxy(defaults(), patience));
    const Lease lease = slow.getLock(lockName).acquire(FixedLease{1s});
    proxy().injectAt("INCRBY", {Flow::requests, Effect::hold});
    auto write = std::async(std::launch::async, [&] {
        return failsWith(
            errc::lost, [&] { slow.getAtomicLong("stock").guardedBy(lease).decrementAndGet(); }, "is gone");
    });
    const Lease next = client().getLock(lockName).acquire();
    proxy().heal();
    EXPECT_TRUE(write.get());
    EXPECT_FALSE(isStored("stock"));
}

}  // namespace
}  // namespace kvlease::test
