#include "live_permits/fixture.hpp"

namespace kvlease::test {
namespace {

using Latch = PermitContract;
KVLEASE_ON_EVERY_TOPOLOGY(Latch);

TEST_P(Latch, CountsToZeroAndNoFurther) {
    const RCountDownLatch latch = newLatch();
    latch.countDown();
    latch.await();
    EXPECT_TRUE(latch.trySetCount(0));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { latch.trySetCount(-1); }, "count"));
    EXPECT_EQ(latch.getCount(), 0);
    EXPECT_TRUE(storedKeys().empty());

    EXPECT_TRUE(latch.trySetCount(2));
    EXPECT_FALSE(latch.trySetCount(5));
    latch.countDown();
    EXPECT_EQ(latch.getCount(), 1);
    EXPECT_EQ(storedCount(), 1);
    EXPECT_FALSE(latch.await(0s));
    latch.countDown();
    latch.countDown();
    EXPECT_TRUE(latch.await(0s));
    EXPECT_FALSE(latch.isExists());
}

TEST_P(Latch, ExpiresAndUnlinks) {
    const RCountDownLatch latch = newLatch();
    expectToExpireAndUnlink(latch, [&] { latch.trySetCount(2); });
}

TEST_P(Latch, ReleasesItsWaitersOnlyAtZero) {
    const RCountDownLatch latch = newLatch();
    latch.trySetCount(2);
    auto here = awaitInBackground(latch);
    auto elsewhere = awaitInBackground(newLatch());
    awaitSleeperOn(latchChannel);
    EXPECT_TRUE(storedTimeToLive(roundsKey) > 0ms);

    latch.countDown();
    EXPECT_TRUE(keepsWaiting(here));
    latch.countDown();
    EXPECT_TRUE(answersPromptly(here));
    EXPECT_TRUE(answersPromptly(elsewhere));
}

TEST_P(Latch, IsOpenedByUnlinkAndByExpiry) {
    const RCountDownLatch latch = newLatch();
    latch.trySetCount(2);
    auto waiter = awaitInBackground(newLatch());
    awaitSleeperOn(latchChannel);
    latch.unlink();
    EXPECT_TRUE(answersPromptly(waiter));

    latch.trySetCount(2);
    latch.expire(aWhile);
    waiter = awaitInBackground(newLatch(withShortLease()));
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_P(Latch, SetAgainAtOnceReleasesTheOldRoundAndHoldsTheNew) {
    const RCountDownLatch latch = newLatch();
    const RCountDownLatch watcher = newLatch();
    latch.trySetCount(1);
    for (int round = 0; round < 3; ++round) {
        auto waiter = awaitInBackground(watcher);
        EXPECT_TRUE(keepsWaiting(waiter));
        awaitSleeperOn(latchChannel);
        latch.countDown();
        EXPECT_TRUE(latch.trySetCount(1));
        EXPECT_FALSE(watcher.await(0s));
        EXPECT_TRUE(answersPromptly(waiter));
    }
}

TEST_P(Latch, WaitEndsAtItsDeadlineOrWhenStopped) {
    const RCountDownLatch latch = newLatch();
    latch.trySetCount(1);
    const Stopwatch watch;
    EXPECT_FALSE(latch.await(100ms));
    EXPECT_TRUE(watch.elapsed() >= 100ms);

    std::stop_source stop;
    auto stopped = awaitInBackground(latch, stop.get_token());
    auto other = awaitInBackground(latch);
    awaitSleeperOn(latchChannel);
    stop.request_stop();
    EXPECT_TRUE(answersPromptly(stopped, false));
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { latch.await(stop.get_token()); }));
    latch.countDown();
    EXPECT_TRUE(answersPromptly(other));
}

TEST_P(Latch, NameWithAHashTagIsRefusedOnlyOnACluster) {
    const Client& client = connect(defaults());
    if (GetParam() == "cluster") {
        EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return client.getCountDownLatch("{job}:done"); }));
    } else {
        EXPECT_TRUE(unlinkedAfterwards(client.getCountDownLatch("{job}:done")).trySetCount(1));
    }
}

}  // namespace
}  // namespace kvlease::test
