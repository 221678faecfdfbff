// Sharing these objects with a real Java Redisson client. A JVM is slow to start, so one test checks them all.

#include "live/java_peer.hpp"
#include "live_permits/fixture.hpp"

namespace kvlease::test {
namespace {

class JavaPermits : public PermitContract {
protected:
    void shareSemaphore() {
        const RSemaphore semaphore = newSemaphore();
        EXPECT_EQ(ask("semaphore.trySetPermits", "3"), "true");
        EXPECT_FALSE(semaphore.trySetPermits(9));
        semaphore.acquire(2);
        EXPECT_EQ(ask("semaphore.tryAcquire", "2"), "false");
        EXPECT_EQ(ask("semaphore.tryAcquire", "1"), "true");

        EXPECT_EQ(wakeJava("semaphore.acquire", "2", semaphoreChannel,
                           [&] {
                               semaphore.addPermits(-1);
                               semaphore.release(3);
                           }),
                  "ok");
        auto waiter = takeInBackground(semaphore, 2);
        awaitSleeperOn(semaphoreChannel);
        EXPECT_EQ(ask("semaphore.release", "3"), "ok");
        EXPECT_TRUE(answersPromptly(waiter));
        EXPECT_EQ(ask("semaphore.availablePermits"), "1");
        semaphore.unlink();
    }

    void shareLeasedPermits() {
        const RPermitExpirableSemaphore semaphore = newLeasedPermits();
        semaphore.trySetPermits(2);
        const Lease ours = semaphore.acquire(FixedLease{10min});
        const std::string forEver = ask("permits.acquire");
        EXPECT_TRUE(semaphore.getLeaseTime(forEver) == std::chrono::milliseconds::max());
        EXPECT_GT(std::stol(ask("permits.getLeaseTime", onlyIdOf(ours))), 9 * 60'000);
        EXPECT_EQ(semaphore.acquiredPermits(), 2);

        const std::string leased =
            wakeJava("permits.acquire", "600000", semaphoreChannel, [&] { semaphore.release(forEver); });
        EXPECT_EQ(ask("permits.tryRelease", forEver), "false");
        EXPECT_TRUE(semaphore.getLeaseTime(leased) > 9min && semaphore.updateLeaseTime(leased, 1h));
        EXPECT_GT(std::stol(ask("permits.getLeaseTime", leased)), 59 * 60'000);

        auto waiter = leaseInBackground(semaphore);
        awaitSleeperOn(semaphoreChannel);
        EXPECT_EQ(ask("permits.tryRelease", onlyIdOf(ours)), "true");
        ASSERT_EQ(waiter.wait_for(promptly), std::future_status::ready);
        Lease next = waiter.get();
        wakeJava("permits.acquire", "", semaphoreChannel, [&] { next.release(); });

        // Each side reclaims what the other has let expire.
        EXPECT_EQ(ask("permits.updateLeaseTime", leased + " 100"), "true");
        const Lease brief = semaphore.tryAcquire(promptly, aWhile);
        EXPECT_EQ(brief.view().permitIds().size(), 1U);
        EXPECT_EQ(ask("permits.acquire").size(), 32U);
        EXPECT_FALSE(brief);
        EXPECT_FALSE(semaphore.tryAcquire(100ms)) << "with permits that never expire";
        EXPECT_EQ(ask("permits.getPermits"), "2");
        semaphore.unlink();
    }

    void shareLatch() {
        const RCountDownLatch latch = newLatch();
        EXPECT_EQ(ask("latch.trySetCount", "2"), "true");
        EXPECT_FALSE(latch.trySetCount(9));
        latch.countDown();
        EXPECT_EQ(ask("latch.getCount"), "1");
        EXPECT_EQ(wakeJava("latch.await", "", latchChannel, [&] { latch.countDown(); }), "ok");
        latch.trySetCount(1);
        EXPECT_EQ(wakeJava("latch.await", "", latchChannel, [&] { latch.unlink(); }), "ok");

        latch.trySetCount(1);
        auto waiter = awaitInBackground(latch);
        awaitSleeperOn(latchChannel);
        EXPECT_EQ(ask("latch.countDown"), "ok");
        EXPECT_TRUE(answersPromptly(waiter));

        latch.trySetCount(1);
        waiter = awaitInBackground(latch);
        EXPECT_TRUE(keepsWaiting(waiter));
        awaitSleeperOn(latchChannel);
        EXPECT_EQ(ask("latch.delete"), "true");
        EXPECT_TRUE(answersPromptly(waiter));
    }

    void shareOverallRate() {
        const RRateLimiter limiter = newLimiter();
        EXPECT_EQ(ask("limiter.trySetRate", "OVERALL 10 3600000"), "true");
        EXPECT_TRUE(limiter.getConfig() == (RateLimiterConfig{RateType::overall, 10, 1h, 0ms}));
        limiter.acquire(4);
        EXPECT_EQ(ask("limiter.tryAcquire", "7"), "false");
        EXPECT_EQ(ask("limiter.tryAcquire", "5"), "true");
        EXPECT_FALSE(limiter.tryAcquire(2));
        EXPECT_EQ(ask("limiter.release", "1"), "ok");
        limiter.release(4);
        EXPECT_EQ(ask("limiter.availablePermits"), "6");
        limiter.updateRate(RateType::overall, 3, 1h);
        EXPECT_EQ(ask("limiter.tryAcquire", "1"), "false");

        // Each side waits for the other's grant, and credits it in full.
        limiter.setRate(RateType::overall, 300, aWhile);
        EXPECT_EQ(ask("limiter.getConfig"), "OVERALL 300 300");
        const Stopwatch watch;
        limiter.acquire(300);
        EXPECT_EQ(ask("limiter.acquire", "300"), "ok");
        EXPECT_TRUE(limiter.tryAcquire(300, promptly));
        EXPECT_TRUE(watch.elapsed() >= 2 * aWhile - 100ms);  // Java reads its clock before it sends
        limiter.unlink();
    }

    void sharePerClientRate() {
        const RRateLimiter limiter = newLimiter();
        limiter.setRate(RateType::perClient, 3, 1h);
        EXPECT_EQ(ask("limiter.getConfig"), "PER_CLIENT 3 3600000");
        EXPECT_TRUE(limiter.tryAcquire(3));
        EXPECT_EQ(ask("limiter.tryAcquire", "3"), "true");
        EXPECT_EQ(ask("limiter.tryAcquire", "1"), "false");
        EXPECT_FALSE(limiter.tryAcquire());

        EXPECT_EQ(ask("limiter.delete"), "true");
        EXPECT_EQ(ask("limiter.trySetRate", "PER_CLIENT 5 3600000"), "true");
        EXPECT_EQ(limiter.availablePermits(), 2);
    }

    std::unique_ptr<ChildProcess> java;

private:
    std::string ask(const std::string& verb, const std::string& arguments = {}) {
        return java->ask(verb + " " + objectName + " " + arguments);
    }

    /// Java's answer to a command that must wait until `wake` has run, and then no longer.
    std::string wakeJava(const std::string& verb, const std::string& arguments, const std::string& channel,
                         const std::function<void()>& wake) {
        const auto awaitSilence = [&] { await("an idle channel", [&] { return !isSubscribed(channel); }); };
        awaitSilence();
        java->send(verb + " " + objectName + " " + arguments);
        awaitSleeperOn(channel);
        const Stopwatch watch;
        wake();
        std::string answer = java->readLine();
        EXPECT_TRUE(watch.elapsed() < promptly) << verb;
        awaitSilence();
        return answer;
    }
};
KVLEASE_ON_EVERY_TOPOLOGY(JavaPermits);

TEST_P(JavaPermits, AreSharedAndWakeInBothDirections) {
    java = startJava(deployment().redissonYaml());
    shareSemaphore();
    shareLeasedPermits();
    shareLatch();
    shareOverallRate();
    sharePerClientRate();
    java.reset();
}

}  // namespace
}  // namespace kvlease::test
