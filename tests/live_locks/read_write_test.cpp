// Readers, their leases, and how they take turns with writers.

#include "live_locks/fixture.hpp"

#include <atomic>
#include <shared_mutex>

namespace kvlease::test {
namespace {

class ReadWriteLock : public KindContractTest {
protected:
    [[nodiscard]] RReadWriteLock open(const Config& config) { return connect(config).getReadWriteLock(lockName); }
    [[nodiscard]] RReadWriteLock open() { return open(defaults()); }
};
KVLEASE_ON_EVERY_TOPOLOGY(ReadWriteLock);

TEST_P(ReadWriteLock, ReadersShareAndTheLastOneWakesTheWriter) {
    const RReadWriteLock lock = open();
    const RReadWriteLock other = open();
    std::shared_lock first{lock};
    Lease second = lock.readLock().tryAcquire();
    Lease third = other.readLock().tryAcquire();
    ASSERT_TRUE(second && third);
    EXPECT_TRUE(other.readLock().isLocked() && !other.writeLock().isLocked() && other.isExists());
    EXPECT_FALSE(other.writeLock().forceUnlock());
    EXPECT_FALSE(other.try_lock());
    EXPECT_FALSE(isStored(writerMarkKey)) << "a call that does not wait holds no reader back";

    auto writer = acquireInBackground(other.writeLock());
    awaitSleeper();
    first.unlock();
    third.release();
    EXPECT_TRUE(keepsWaiting(writer, 50ms));
    second.release();
    EXPECT_TRUE(isGranted(writer, beforeAnyPoll));
}

TEST_P(ReadWriteLock, WritersReleaseLetsAllWaitingReadersInTogether) {
    const std::array locks{open(), open()};
    std::unique_lock writing{locks[0]};
    EXPECT_FALSE(std::shared_lock(locks[1], 20ms));
    EXPECT_FALSE(std::shared_lock(locks[1], std::chrono::steady_clock::now() + 20ms));
    EXPECT_FALSE(std::shared_lock(locks[1], std::try_to_lock));
    std::vector<std::future<Lease>> readers;
    readers.reserve(8);
    for (std::size_t index = 0; index < 8; ++index)
        readers.push_back(acquireInBackground(locks.at(index % 2).readLock()));
    awaitSleeper();
    writing.unlock();
    for (const std::future<Lease>& reader : readers) EXPECT_FALSE(keepsWaiting(reader, promptly));
    EXPECT_EQ(redis().number({"HLEN", lockName}), 9);
}

TEST_P(ReadWriteLock, NoReaderEverOverlapsAWriter) {
    const std::array locks{open(), open()};
    std::atomic<int> readers = 0;
    std::atomic<int> writers = 0;
    onThreads(8, [&](int thread) {
        const RReadWriteLock& lock = locks.at(static_cast<std::size_t>(thread % 2));
        for (int turn = 0; turn < 30; ++turn) {
            const bool writes = (turn + thread) % 3 == 0;
            Lease lease = (writes ? lock.writeLock() : lock.readLock()).tryAcquire(2 * promptly);
            ASSERT_TRUE(lease);
            if (writes) {
                EXPECT_TRUE(++writers == 1 && readers == 0);
                std::this_thread::sleep_for(100us);
                --writers;
                if (turn % 2 == 0) continue;
                lease = lease.downgrade();
            }
            ++readers;
            std::this_thread::sleep_for(100us);
            EXPECT_EQ(writers, 0);
            --readers;
        }
    });
}

TEST_P(ReadWriteLock, ReaderNeitherShortensNorOutlastsAnothersLease) {
    const RReadWriteLock lock = open();
    Lease lasting = lock.readLock().acquire(FixedLease{10min});
    lock.readLock().acquire(FixedLease{5s}).release();
    const Lease brief = open().readLock().acquire(FixedLease{500ms});
    EXPECT_GT(storedTimeToLive(), 9min);

    auto writer = acquireInBackground(open().writeLock());
    awaitSleeper();
    lasting.release();
    ASSERT_FALSE(keepsWaiting(writer, promptly));
    EXPECT_FALSE(brief);
    EXPECT_TRUE(writer.get());
}

TEST_P(ReadWriteLock, ThreadThatWritesAndReadsKeepsReadingAfterItsWriteUnlock) {
    const RReadWriteLock lock = open(withShortLease());
    const RReadWriteLock other = open();
    lock.lock();
    ASSERT_TRUE(lock.try_lock_shared());
    ASSERT_TRUE(lock.try_lock()) << "a writer that also reads may re-enter";
    EXPECT_TRUE(succeeded(lock.unlock()));
    EXPECT_TRUE(other.readLock().isLocked() && other.writeLock().isLocked());
    std::array readers{acquireInBackground(other.readLock()), acquireInBackground(other.readLock())};
    awaitSleeper();

    EXPECT_TRUE(succeeded(lock.unlock()));
    for (std::future<Lease>& reader : readers) EXPECT_TRUE(isGranted(reader));
    EXPECT_TRUE(
        throughout(3 * shortLease, [&] { return lock.readLock().isHeldByCurrentThread() && !other.try_lock(); }));
    EXPECT_TRUE(succeeded(lock.unlock_shared()));
    EXPECT_FALSE(isStored());
}

TEST_P(ReadWriteLock, WriterThatStopsReadingKeepsWriting) {
    const RReadWriteLock lock = open();
    const std::scoped_lock writing{lock};
    lock.readLock().lock(FixedLease{1s});
    EXPECT_TRUE(succeeded(lock.unlock_shared()));
    EXPECT_GT(storedTimeToLive(), 15s);
    EXPECT_FALSE(lock.readLock().isLocked());
    EXPECT_FALSE(open().try_lock_shared());
}

TEST_P(ReadWriteLock, DowngradeLetsNoWriterInBetween) {
    const RReadWriteLock lock = open();
    Lease writing = lock.writeLock().acquire(FixedLease{10min});
    const std::stop_token lost = writing.lost();
    std::array writers{acquireInBackground(lock.writeLock()), acquireInBackground(open().writeLock())};
    awaitSleeper();

    Lease reading = writing.downgrade();
    EXPECT_TRUE(reading && !writing);
    EXPECT_TRUE(lock.readLock().isLocked() && !lock.writeLock().isLocked());
    EXPECT_GT(storedTimeToLive(), 9min);
    EXPECT_TRUE(keepsWaiting(writers[0], 100ms) && keepsWaiting(writers[1], 0ms));
    EXPECT_FALSE(lost.stop_requested());
    reading.release();
    onThreads(2, [&](int index) { EXPECT_TRUE(isGranted(writers.at(static_cast<std::size_t>(index)))); });
}

TEST_P(ReadWriteLock, DowngradeOfAnythingButALiveWriteHoldFails) {
    const RReadWriteLock lock = open();
    Lease lease;
    EXPECT_TRUE(failsWith(errc::notOwner, [&] { return lease.downgrade(); }));
    lease = lock.readLock().acquire();
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return lease.downgrade(); }, "write"));
    lease.release();

    lease = lock.writeLock().acquire();
    deleteKey();
    EXPECT_TRUE(failsWith(errc::lost, [&] { return lease.downgrade(); }));
    EXPECT_FALSE(lease);
    EXPECT_TRUE(storedKeys().empty());
}

TEST_P(ReadWriteLock, UpgradeFailsAtOnceAndKeepsTheReadHold) {
    const RReadWriteLock lock = open();
    const std::shared_lock reading{lock};
    EXPECT_TRUE(failsWith(errc::lockUpgrade, [&] { lock.lock(); }, lockName));
    EXPECT_TRUE(failsWith(errc::lockUpgrade, [&] { return lock.try_lock_for(patience); }));
    EXPECT_EQ(lock.unlock(), errc::notOwner);
    EXPECT_EQ(lock.readLock().getHoldCount(), 1);
    EXPECT_FALSE(isStored(writerMarkKey));
}

TEST_P(ReadWriteLock, WaitingWriterHoldsBackNewReadersButNoReentryUntilItGivesUp) {
    const RReadWriteLock lock = open();
    const std::shared_lock reading{lock};
    std::stop_source source;  // NOLINT(misc-const-correctness): request_stop() is const only in libstdc++
    auto writer = acquireInBackground(open().writeLock(), patience, source.get_token());
    awaitWriterMark();
    EXPECT_FALSE(lock.readLock().tryAcquire());
    EXPECT_TRUE(std::shared_lock(lock, std::try_to_lock));

    auto reader = acquireInBackground(open().readLock());
    EXPECT_TRUE(keepsWaiting(reader, 100ms));
    source.request_stop();
    EXPECT_FALSE(writer.get());
    EXPECT_TRUE(isGranted(reader));
}

TEST_P(ReadWriteLock, NeitherSideStarvesTheOtherInItsOwnClientOrAnother) {
    const std::array locks{open(), open()};
    for (const bool crowdWrites : {false, true}) {
        std::vector<std::jthread> crowd;
        crowd.reserve(4);
        for (int thread = 0; thread < 4; ++thread) {
            crowd.emplace_back(
                [side = crowdWrites ? locks[0].writeLock() : locks[0].readLock()](const std::stop_token& stop) {
                    while (const Lease lease = side.tryAcquire(patience, stop)) std::this_thread::sleep_for(3ms);
                });
        }
        for (const RReadWriteLock& lock : locks) {
            std::this_thread::sleep_for(30ms);
            EXPECT_TRUE((crowdWrites ? lock.readLock() : lock.writeLock()).tryAcquire(2 * promptly)) << crowdWrites;
        }
    }
}

using ReadWriteCrash = KindServerTest;

TEST_F(ReadWriteCrash, DeadReaderIsNotKeptAliveByALivingOne) {
    ChildProcess doomed = startHolder();
    EXPECT_EQ(doomed.ask("acquireAs " + lockName + " read"), "0");
    Lease reading = connect(withShortLease()).getReadWriteLock(lockName).readLock().acquire();
    auto writer = acquireInBackground(newClient().getReadWriteLock(lockName).writeLock());
    doomed.kill();
    EXPECT_TRUE(keepsWaiting(writer, 3 * shortLease));
    EXPECT_EQ(redis().run({"KEYS", "*:rwlock_timeout:*"}).size(), 1);
    reading.release();
    EXPECT_NE(redis().run({"HGET", lockName, "mode"}), Command{"read"});
    EXPECT_TRUE(isGranted(writer));
}

TEST_F(ReadWriteCrash, WritersMarkLastsWhileItLivesAndExpiresWhenItDies) {
    const RLock reader = newClient().getReadWriteLock(lockName).readLock();
    const Lease reading = reader.acquire();
    ChildProcess doomed = startHolder();
    EXPECT_EQ(doomed.ask("waitAs " + lockName + " write 1"), "ok");
    awaitWriterMark();
    auto next = acquireInBackground(reader);
    EXPECT_TRUE(keepsWaiting(next, shortLease + aWhile));
    doomed.kill();
    EXPECT_TRUE(isGranted(next, shortLease + promptly));
}

TEST_F(ReadWriteCrash, ReaderWhoseHoldKeyIsDeletedIsToldAndSparesTheOthers) {
    const RLock reader = connect(withShortLease()).getReadWriteLock(lockName).readLock();
    const Lease first = reader.acquire();
    const std::string holdKey = redis().run({"KEYS", "*:rwlock_timeout:1"}).at(0);
    const Lease second = reader.acquire();
    deleteKey(holdKey);
    EXPECT_TRUE(becomesLost(first.view(), promptly));
    EXPECT_TRUE(second);
}

TEST_F(ReadWriteCrash, WritersFixedLeaseEndsAlthoughItsThreadGoesOnReading) {
    const RReadWriteLock lock = newClient().getReadWriteLock(lockName);
    lock.writeLock().lock(FixedLease{500ms});
    lock.lock_shared();
    EXPECT_TRUE(becomesLost(lock.writeLock().currentHold()));
    EXPECT_EQ(lock.unlock(), errc::lost);
    EXPECT_TRUE(newClient().getReadWriteLock(lockName).readLock().tryAcquire(promptly));
    EXPECT_TRUE(succeeded(lock.unlock_shared()));
}

}  // namespace
}  // namespace kvlease::test
