// Sharing a lock with a real Java Redisson client. A JVM is slow to start, so each test checks several things.

#include "live/fixture.hpp"
#include "live/java_peer.hpp"

namespace kvlease::test {
namespace {

class JavaRedisson : public ContractTest {
protected:
    void expectJavaToWaitFor(const RLock& lock, ChildProcess& java) {
        const std::string& name = lock.getName();
        lock.lock();
        EXPECT_EQ(java.ask("isLocked " + name), "true");
        EXPECT_EQ(java.ask("tryLock " + name), "false");
        EXPECT_TRUE(java.ask("unlock " + name).starts_with("error java.lang.IllegalMonitorStateException"));
        java.send("lock " + name);
        awaitSleepingWaiter(keyPrefix + name);

        const Stopwatch watch;
        EXPECT_TRUE(succeeded(lock.unlock()));
        EXPECT_EQ(java.readLine(), "ok");
        EXPECT_TRUE(watch.elapsed() < promptly);
        EXPECT_EQ(java.ask("unlock " + name), "ok");
    }

    void expectToWaitForJava(const RLock& lock, ChildProcess& java) {
        const std::string& name = lock.getName();
        EXPECT_EQ(java.ask("lock " + name), "ok");
        EXPECT_EQ(java.ask("lock " + name), "ok");
        EXPECT_EQ(storedHoldCount(keyPrefix + name), 2);
        EXPECT_TRUE(lock.remainTimeToLive() > 15s);
        EXPECT_EQ(java.ask("unlock " + name), "ok");
        EXPECT_FALSE(lock.tryLock());

        EXPECT_TRUE(eventually([&] { return subscribers(keyPrefix + name) == 0; }));
        auto waiter = acquireInBackground(lock);
        awaitSleepingWaiter(keyPrefix + name);
        EXPECT_EQ(java.ask("unlock " + name), "ok");
        EXPECT_TRUE(isGranted(waiter));
    }

    /// What both sides' name mappers add.
    std::string keyPrefix;
};
KVLEASE_ON_EVERY_TOPOLOGY(JavaRedisson);

TEST_P(JavaRedisson, ExcludesWakesAndEvictsInBothDirections) {
    const auto java = startJava(deployment().redissonYaml());
    const Client& client = connect(defaults());
    for (const char* name : {"order:42", "{tenant}:job"}) {
        SCOPED_TRACE(name);
        expectJavaToWaitFor(client.getLock(name), *java);
        expectToWaitForJava(client.getLock(name), *java);
    }

    const RLock lock = newLock(withShortLease());
    const Lease lease = lock.acquire();
    EXPECT_EQ(java->ask("forceUnlock " + lockName), "true");
    EXPECT_TRUE(becomesLost(lease.view()));
    EXPECT_EQ(java->ask("lock " + lockName), "ok");
    EXPECT_TRUE(lock.forceUnlock());
    EXPECT_EQ(java->ask("getHoldCount " + lockName), "0");
}

TEST_P(JavaRedisson, CounterStaysExactWhileBothSidesContend) {
    const auto java = startJava(deployment().redissonYaml());
    EXPECT_GT(countBesideJava(*java, "count", newLock(), deployment(), 4, 100), 0);
}

using JavaRedissonSettings = JavaRedisson;
INSTANTIATE_TEST_SUITE_P(, JavaRedissonSettings, testing::Values("cluster"),
                         [](const auto& only) { return only.param; });

TEST_P(JavaRedissonSettings, SameNameMapperAndUnshardedChannelsWakeInBothDirections) {
    keyPrefix = "app:";
    const auto java = startJava(deployment().redissonYaml() +
                                "  shardedSubscriptionMode: \"OFF\"\n"
                                "nameMapper: !<org.redisson.config.PrefixNameMapper> {prefix: \"app:\"}\n");
    Config config = defaults();
    config.nameMapper = PrefixNameMapper{keyPrefix};
    config.useClusterServers().shardedSubscriptionMode = ShardedSubscriptionMode::off;
    const Client& client = connect(config);
    for (const char* name : {"order:42", "{tenant}:job"}) {
        SCOPED_TRACE(name);
        expectJavaToWaitFor(client.getLock(name), *java);
        expectToWaitForJava(client.getLock(name), *java);
    }
}

}  // namespace
}  // namespace kvlease::test
