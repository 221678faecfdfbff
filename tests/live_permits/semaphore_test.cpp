#include "live_permits/fixture.hpp"

#include <array>
#include <atomic>

namespace kvlease::test {
namespace {

using Semaphore = PermitContract;
KVLEASE_ON_EVERY_TOPOLOGY(Semaphore);

TEST_P(Semaphore, GrantsAllOrNothingAndCountsInAPlainString) {
    const RSemaphore semaphore = newSemaphore();
    EXPECT_FALSE(semaphore.tryAcquire());
    EXPECT_TRUE(semaphore.tryAcquire(0));
    EXPECT_FALSE(semaphore.releaseIfExists(1));
    EXPECT_EQ(semaphore.availablePermits(), 0);
    EXPECT_EQ(semaphore.drainPermits(), 0);
    EXPECT_FALSE(semaphore.isExists());

    EXPECT_TRUE(semaphore.trySetPermits(5));
    EXPECT_FALSE(semaphore.trySetPermits(9));
    semaphore.acquire();
    semaphore.acquire(2);
    EXPECT_FALSE(semaphore.tryAcquire(3));
    EXPECT_EQ(storedCount(), 2);

    semaphore.release();
    EXPECT_TRUE(semaphore.releaseIfExists(4));
    EXPECT_EQ(semaphore.drainPermits(), 7);
    semaphore.addPermits(-2);
    EXPECT_EQ(semaphore.availablePermits(), -2);
    semaphore.release(2);
    EXPECT_FALSE(semaphore.tryAcquire());
}

TEST_P(Semaphore, ExpiresAndUnlinks) {
    const RSemaphore semaphore = newSemaphore();
    expectToExpireAndUnlink(semaphore, [&] { semaphore.release(3); });

    EXPECT_TRUE(semaphore.trySetPermits(2, 10min));
    semaphore.acquire();
    semaphore.addPermits(1);
    semaphore.drainPermits();
    EXPECT_TRUE(semaphore.remainTimeToLive() > 9min && semaphore.remainTimeToLive() <= 10min);
}

TEST_P(Semaphore, RefusesBadInputAndChangesNothing) {
    const RSemaphore semaphore = newSemaphore();
    const std::int64_t tooManyForJava = std::int64_t{1} << 31;
    for (const std::int64_t permits : {std::int64_t{-1}, tooManyForJava}) {
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.trySetPermits(permits); }, "permits"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.acquire(permits); }, "permits"));
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.release(permits); }, "permits"));
    }
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.addPermits(-tooManyForJava); }, "permits"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { semaphore.trySetPermits(1, 0s); }, "time to live"));
    EXPECT_FALSE(semaphore.isExists());

    store().run({"SET", objectName, "text"});
    EXPECT_TRUE(failsWith(errc::wrongType, [&] { semaphore.acquire(); }, objectName));
    EXPECT_TRUE(failsWith(errc::undecodable, [&] { return semaphore.availablePermits(); }, objectName));
    EXPECT_THROW(semaphore.release(), Error);
    EXPECT_EQ(store().run({"GET", objectName}).at(0), "text");
}

TEST_P(Semaphore, EveryWayToAddPermitsWakesAWaiterInAnotherClient) {
    const RSemaphore giver = newSemaphore();
    const RSemaphore taker = newSemaphore();
    for (const auto& give : std::to_array<std::function<void()>>(
             {[&] { giver.trySetPermits(1); }, [&] { giver.release(); }, [&] { giver.addPermits(1); }})) {
        auto waiter = takeInBackground(taker);
        awaitSleeperOn(semaphoreChannel);
        give();
        EXPECT_TRUE(answersPromptly(waiter));
    }
    EXPECT_EQ(storedCount(), 0);
}

TEST_P(Semaphore, LargeRequestNeitherSwallowsAWakeUpNorSleepsThroughItsOwn) {
    const RSemaphore giver = newSemaphore();
    const RSemaphore taker = newSemaphore();
    auto three = takeInBackground(taker, 3);
    awaitSleeperOn(semaphoreChannel);
    auto one = takeInBackground(taker);
    awaitSleeperOn(semaphoreChannel);
    auto another = takeInBackground(taker);
    awaitSleeperOn(semaphoreChannel);

    giver.release();
    EXPECT_TRUE(answersPromptly(one));
    giver.release(4);
    EXPECT_TRUE(answersPromptly(three));
    EXPECT_TRUE(answersPromptly(another));
    EXPECT_EQ(storedCount(), 0);
}

TEST_P(Semaphore, WaiterThatTimesOutOrIsStoppedTakesNothing) {
    const RSemaphore semaphore = newSemaphore();
    semaphore.trySetPermits(1);
    const Stopwatch watch;
    EXPECT_FALSE(semaphore.tryAcquire(2, 100ms));
    EXPECT_TRUE(watch.elapsed() >= 100ms);

    std::stop_source stop;
    auto waiter = takeInBackground(semaphore, 2, stop.get_token());
    awaitSleeperOn(semaphoreChannel);
    stop.request_stop();
    EXPECT_TRUE(answersPromptly(waiter, false));
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { semaphore.acquire(stop.get_token()); }));
    semaphore.release();
    EXPECT_TRUE(throughout(100ms, [&] { return storedCount() == 2; }));
}

TEST_P(Semaphore, ThreadsThatPassItAroundStarveNoOtherClientAndHonourAReduction) {
    expectATurnAndAReduction(newSemaphore(), newSemaphore(),
                             [](const RSemaphore& semaphore, const std::stop_token& stop) {
                                 if (!semaphore.tryAcquire(patience, stop)) return false;
                                 semaphore.release();
                                 return true;
                             });
}

TEST_P(Semaphore, NeverAdmitsMoreThanItsPermitsAndLosesNone) {
    constexpr int permits = 4;
    const std::array semaphores{newSemaphore(), newSemaphore()};
    semaphores[0].trySetPermits(permits);
    std::atomic<int> inUse = 0;
    onThreads(8, [&](int thread) {
        const RSemaphore& semaphore = semaphores.at(static_cast<std::size_t>(thread % 2));
        for (int round = 0; round < 30; ++round) {
            const int wanted = 1 + (thread + round) % 3;
            // Some waits end just as they are served.
            if (!semaphore.tryAcquire(wanted, round % 2 == 0 ? patience : 1ms)) {
                EXPECT_NE(round % 2, 0);
                continue;
            }
            EXPECT_LE(inUse += wanted, permits);
            std::this_thread::sleep_for(200us);
            inUse -= wanted;
            semaphore.release(wanted);
        }
    });
    EXPECT_EQ(storedCount(), permits);
}

}  // namespace
}  // namespace kvlease::test
