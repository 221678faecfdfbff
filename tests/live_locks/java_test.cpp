// Sharing each kind of lock with a real Java Redisson client. A JVM is slow to start, so one test checks them all.

#include "live/java_peer.hpp"
#include "live_locks/fixture.hpp"

namespace kvlease::test {
namespace {

class JavaLockKinds : public KindContractTest {
protected:
    /// `verb` has the kind's prefix.
    std::string java(const std::string& verb, const std::string& name = lockName) {
        return peer->ask(verb + " " + name);
    }
    void awaitQuiet() {
        await("no subscriber", [&] { return !isAwaited(); });
    }

    /// Java's lock `kind` is refused while we hold `ours`, and woken by our release.
    template <class Lock>
    void expectJavaToWait(const std::string& kind, const Lock& ours, const std::string& name = lockName) {
        SCOPED_TRACE("Java waits for " + kind);
        Lease lease = ours.acquire();
        EXPECT_EQ(java(kind + ".tryLock", name), "false");
        awaitQuiet();
        peer->send(kind + ".lock " + name);
        awaitSleeper();
        const Stopwatch watch;
        lease.release();
        EXPECT_EQ(peer->readLine(), "ok");
        EXPECT_LT(watch.elapsed(), promptly);
        EXPECT_EQ(java(kind + ".unlock", name), "ok");
    }

    template <class Lock>
    void expectToWaitForJava(const std::string& kind, const Lock& ours, const std::string& name = lockName) {
        SCOPED_TRACE("Java holds " + kind);
        EXPECT_EQ(java(kind + ".lock", name), "ok");
        EXPECT_EQ(java(kind + ".lock", name), "ok");
        EXPECT_EQ(java(kind + ".unlock", name), "ok");
        EXPECT_FALSE(ours.tryAcquire());
        awaitQuiet();
        auto waiter = acquireInBackground(ours);
        awaitSleeper();
        EXPECT_EQ(java(kind + ".unlock", name), "ok");
        EXPECT_TRUE(isGranted(waiter, beforeAnyPoll));
    }

    template <class Lock>
    void expectExclusion(const std::string& kind, const Lock& ours, const std::string& name = lockName) {
        expectJavaToWait(kind, ours, name);
        expectToWaitForJava(kind, ours, name);
    }

    void expectOneFairOrder(const RLock& lock, const RLock& ofAnotherClient) {
        Lease lease = lock.acquire();
        const Command order{"java1", "java2", "ours1", "java3", "java4", "java5", "other", "ours2", "java6", "ours3"};
        for (std::size_t place = 0; place < order.size(); ++place) {
            const std::string& label = order[place];
            if (label.starts_with("java")) {
                EXPECT_EQ(java("fair.takeTurn", (lockName + " ").append(turnsKey).append(" ").append(label)), "ok");
                awaitQueued(place + 1);
            } else {
                queueUp(label == "other" ? ofAnotherClient : lock, label);
            }
        }
        EXPECT_EQ(java("fair.tryLock", lockName + " 100"), "false");
        lease.release();
        EXPECT_EQ(takeTurns(10), order);
    }

    void expectReadersToShare(const RReadWriteLock& lock) {
        Lease reading = lock.readLock().acquire();
        EXPECT_EQ(java("read.isLocked"), "true");
        EXPECT_EQ(java("read.tryLock"), "true");
        EXPECT_EQ(java("read.unlock"), "ok");
        EXPECT_EQ(java("write.tryLock"), "false") << "Java's release took our reader for dead";
        EXPECT_EQ(java("read.lock"), "ok");
        EXPECT_EQ(java("read.lock"), "ok");
        Lease lasting = lock.readLock().acquire(FixedLease{10min});
        reading.release();
        lasting.release();
        EXPECT_TRUE(storedTimeToLive() > 15s && storedTimeToLive() < 31s) << "the lease is that of Java's reader";
        EXPECT_EQ(java("read.unlock"), "ok");
        EXPECT_EQ(java("read.unlock"), "ok");
        EXPECT_FALSE(isStored());
    }

    void expectDowngradesToBeSeen(const RReadWriteLock& lock) {
        Lease lease = lock.writeLock().acquire();
        awaitQuiet();
        peer->send("read.lock " + lockName);
        awaitSleeper();
        const Stopwatch watch;
        lease = lease.downgrade();
        EXPECT_EQ(peer->readLine(), "ok");
        EXPECT_LT(watch.elapsed(), promptly);
        EXPECT_EQ(java("read.unlock"), "ok");
        EXPECT_EQ(java("write.tryLock"), "false");
        lease.release();

        EXPECT_EQ(java("write.lock"), "ok");
        EXPECT_EQ(java("read.lock"), "ok");
        EXPECT_TRUE(lock.readLock().isLocked() && lock.writeLock().isLocked());
        EXPECT_EQ(java("write.unlock"), "ok");
        EXPECT_TRUE(lock.readLock().tryAcquire());
        EXPECT_FALSE(lock.writeLock().tryAcquire());
        EXPECT_EQ(java("read.unlock"), "ok");
    }

    void expectOneSeriesOfTokens(const Client& client) {
        const RFencedLock lock = client.getFencedLock(lockName);
        Lease lease = lock.acquire();
        const std::int64_t ours = lease.fencingToken().value();
        lease.release();
        EXPECT_EQ(java("fenced.getToken"), std::to_string(ours));
        EXPECT_EQ(java("fenced.lockAndGetToken"), std::to_string(ours + 1));
        const RLeaderElection election = client.getLeaderElection(lockName, "ours");
        EXPECT_EQ(election.getLeader(), (Leader{storedOwner(), ours + 1}));
        EXPECT_EQ(java("fenced.unlock"), "ok");
        lease = election.campaign();
        EXPECT_EQ(lease.fencingToken(), ours + 2);
        EXPECT_EQ(java("fenced.tryLock"), "false");
        lease.release();
    }

    void expectExactCount(const std::string& kind, const RLock& lock) {
        SCOPED_TRACE(kind);
        std::ignore = countBesideJava(*peer, kind + ".count", lock, deployment(), 3, 15);
    }

    std::unique_ptr<ChildProcess> peer;
};
KVLEASE_ON_EVERY_TOPOLOGY(JavaLockKinds);

TEST_P(JavaLockKinds, ExcludeWakeAndTakeTurnsInBothDirections) {
    peer = startJava(deployment().redissonYaml());
    const Client& client = newClient();

    const RLock fair = client.getFairLock(lockName);
    expectExclusion("fair", fair);
    expectExactCount("fair", fair);

    const RReadWriteLock both = client.getReadWriteLock(lockName);
    expectExclusion("write", both.writeLock());
    expectExclusion("write", both.readLock());
    expectExclusion("read", both.writeLock());
    expectReadersToShare(both);
    expectDowngradesToBeSeen(both);
    expectExactCount("write", both.writeLock());

    expectExclusion("fenced", client.getFencedLock(lockName));
    expectOneSeriesOfTokens(client);

    expectExclusion("multi", client.getMultiLock(client.getLock(lockName), client.getLock("x")), lockName + ",x");

    // Last, because Java can stay subscribed after a wait that has timed out.
    expectOneFairOrder(fair, newClient().getFairLock(lockName));
    peer.reset();
}

}  // namespace
}  // namespace kvlease::test
