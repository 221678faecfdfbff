// Holds: their validity, renewal and loss, their ownership by threads, and what a shutdown does to them.

#include "unit/fake_client.hpp"
#include "unit/resp.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <thread>
#include <tuple>

namespace kvlease::detail::test {
namespace {

constexpr Span renewalPeriod = 10s;

class Holding : public testing::Test, public FakeClient {};
using Shutdown = Holding;

TEST_F(Holding, ValidityRunsFromTheSendLessTheMarginAndNeedsNoTimer) {
    const Started holder = acquire({}, FixedLease{1s});
    transmit("acquire");
    pauseFor(500ms);
    answer("acquire", granted);
    pauseFor(488ms - 1ns);
    EXPECT_TRUE(holder->view());
    pauseFor(1ns);
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, LostHasFiredByTheEndOfAFixedLease) {
    const Started holder = hold(FixedLease{1s});
    const std::stop_token lost = holder->view().lost();
    advance(980ms);
    EXPECT_FALSE(isStopped(lost));
    advance(7ms);
    EXPECT_TRUE(isStopped(lost));
}

TEST_F(Holding, LostNeverFiresAfterARelease) {
    const Started holder = hold(FixedLease{1s});
    const LeaseView view = holder->view();
    const std::stop_token lost = view.lost();
    holder->dropHold();
    advance(1min);
    EXPECT_FALSE(isStopped(lost));
    EXPECT_FALSE(isStopped(view.lost()));
}

TEST_F(Holding, TokenAskedForAfterTheLossIsStoppedAlready) {
    const Started holder = hold(FixedLease{1s});
    pauseFor(1s);
    EXPECT_TRUE(holder->view().lost().stop_requested());
}

TEST_F(Holding, IsRenewedEveryThirdOfItsLease) {
    const Started holder = hold();
    for (int round = 0; round < 10; ++round) {
        advance(renewalPeriod - 1s);
        EXPECT_EQ(pending(), "");
        advance(1s);
        EXPECT_EQ(argumentOf("renew", 1), "30000");
        answer("renew", stillHeld);
    }
    EXPECT_TRUE(holder->view());
}

TEST_F(Holding, RenewalCountsFromItsSend) {
    const Started holder = hold();
    advance(renewalPeriod);
    transmit("renew");
    pauseFor(5s);
    answer("renew", stillHeld);
    pauseFor(24'697ms);
    EXPECT_TRUE(holder->view());
    pauseFor(1ms);
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, FixedLeaseIsCheckedButNeverExtended) {
    const Started holder = hold(FixedLease{15s});
    advance(renewalPeriod);
    EXPECT_EQ(argumentOf("renew", 1), "0");
    answer("renew", stillHeld);
    EXPECT_TRUE(holder->view());
    advance(5s);
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, SurvivesFailedRenewalsAndLogsThem) {
    const Started holder = hold();
    advance(renewalPeriod);
    for (int count = 0; count < 10; ++count) interrupt("renew");
    refuse("renew", errc::serverError);
    advance(renewalPeriod);
    answer("renew", stillHeld);
    advance(2 * renewalPeriod);
    EXPECT_TRUE(holder->view());
    EXPECT_TRUE(warnedOf("renewal of lock \"lock\" failed"));
}

TEST_F(Holding, UnansweredRenewalEndsInALossBeforeTheLeaseDoes) {
    const Started holder = hold();
    const std::stop_token lost = holder->view().lost();
    advance(29'697ms);
    EXPECT_TRUE(isStopped(lost));
    EXPECT_TRUE(isIdle());
}

TEST_F(Holding, LateRenewalDoesNotReviveIt) {
    const Started holder = hold();
    advance(renewalPeriod);
    transmit("renew");
    pauseFor(2 * renewalPeriod);
    answer("renew", stillHeld);
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, MissingKeyIsALossThatSparesOtherLocks) {
    const Started first = hold({}, "a");
    const Started second = hold({}, "b");
    advance(renewalPeriod);
    answer("renew", missing);
    answer("renew", stillHeld);
    EXPECT_FALSE(first->view());
    EXPECT_TRUE(second->view());
}

TEST_F(Holding, KeyOfAnotherTypeIsALoss) {
    const Started holder = hold();
    advance(renewalPeriod);
    refuse("renew", errc::wrongType);
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, NewGrantEndsTheOlderHoldOfTheSameLock) {
    const Started older = hold();
    const Started newer = acquire(0s);
    answer("acquire", granted);
    EXPECT_FALSE(older->view());
    EXPECT_TRUE(newer->view());
}

TEST_F(Holding, LossWakesLocalWaiters) {
    const Started holder = hold();
    acquire();
    router().failOver();
    advance(1ms);
    answer("renew", missing);
    advance(1ms);
    EXPECT_EQ(pending(), "INFO acquire");
}

TEST_F(Holding, FailoverChecksEveryHoldAtOnce) {
    const Started first = hold({}, "a");
    const Started second = hold(FixedLease{1min}, "b");
    router().failOver();
    advance(1ms);
    EXPECT_EQ(pending(), "renew renew");
}

TEST_F(Holding, ReleaseEndsARenewalThatIsUnderWay) {
    const Started holder = hold();
    advance(renewalPeriod);
    holder->dropHold();
    EXPECT_EQ(pending(), "release");
}

TEST_F(Holding, ReleaseAfterALossSaysLostAndStillClearsTheKey) {
    const Started holder = hold(FixedLease{1s});
    pauseFor(990ms);
    EXPECT_TRUE(release(*holder)->failedWith(errc::lost));
    EXPECT_EQ(pending(), "release");
}

TEST_F(Holding, ForcedUnlockTellsTheLocalHolder) {
    const Started holder = hold();
    router().answerBlockingCallsWith({1});
    EXPECT_TRUE(RLock{target()}.forceUnlock());
    EXPECT_FALSE(holder->view());
}

TEST_F(Holding, BlockedLostCallbackDelaysNoOther) {
    const Started first = hold(FixedLease{1s}, "a");
    const Started second = hold(FixedLease{1s}, "b");
    std::latch bothRunning{2};
    const std::stop_token lost = second->view().lost();
    const std::stop_callback onFirst{first->view().lost(), [&] { bothRunning.arrive_and_wait(); }};
    const std::stop_callback onSecond{lost, [&] { bothRunning.arrive_and_wait(); }};
    advance(1s);
    EXPECT_TRUE(isStopped(lost));
}

class ThreadHolds : public Holding {
protected:
    void lockWithAnswer(std::int64_t reply) {
        router().answerBlockingCallsWith({reply});
        lock.lock();
    }
    void lockWithAnswer(std::int64_t reply, Duration lease) {
        router().answerBlockingCallsWith({reply});
        lock.lock(FixedLease{lease});
    }
    std::error_code unlockWithAnswer(std::int64_t reply) {
        router().answerBlockingCallsWith({reply});
        return lock.unlock();
    }
    [[nodiscard]] std::string lastArgument(std::size_t index) const {
        return wordsOf(router().lastArguments()).at(index);
    }

    /// The thread's table would otherwise keep the engine beyond this fixture.
    void TearDown() override {
        engine().shutdown();
        while (holdOfThisThread(target())) std::ignore = lock.unlock();
    }

    const RLock lock{target()};
};

TEST_F(ThreadHolds, ReentryAndUnlockSendAbsoluteCounts) {
    lockWithAnswer(granted);
    lockWithAnswer(stillHeld);
    EXPECT_EQ(lastArgument(2), "2");
    EXPECT_EQ(RLock{target()}.getHoldCount(), 2U);
    EXPECT_FALSE(unlockWithAnswer(stillHeld));
    EXPECT_EQ(lastArgument(2), "1");
    EXPECT_FALSE(unlockWithAnswer(nobodyWoken));
    EXPECT_EQ(lock.unlock(), errc::notOwner);
    EXPECT_TRUE(isIdle());
}

TEST_F(ThreadHolds, ReentryKeepsTheOutermostRenewalMode) {
    lockWithAnswer(granted);
    lockWithAnswer(stillHeld, 1h);
    EXPECT_EQ(lastArgument(1), "0");
    advance(renewalPeriod);
    EXPECT_EQ(argumentOf("renew", 1), "30000");
}

TEST_F(ThreadHolds, ReentryLengthensAFixedLeaseButNeverShortensIt) {
    lockWithAnswer(granted, 1s);
    lockWithAnswer(stillHeld, 5s);
    lockWithAnswer(stillHeld, 100ms);
    advance(4s);
    EXPECT_EQ(lock.getHoldCount(), 3U);
    advance(1s);
    EXPECT_EQ(lock.getHoldCount(), 0U);
}

TEST_F(ThreadHolds, ReentryOfAMissingKeyThrowsAndSoDoesEveryLaterOne) {
    lockWithAnswer(granted);
    EXPECT_THROW(lockWithAnswer(missing), Error);
    EXPECT_FALSE(lock.isHeldByCurrentThread());
    EXPECT_THROW(lock.lock(), Error);
    EXPECT_EQ(lock.unlock(), errc::lost);
    EXPECT_EQ(lock.unlock(), errc::notOwner);
}

TEST_F(ThreadHolds, FullQueueRefusesNoUnlock) {
    lockWithAnswer(granted);
    lockWithAnswer(stillHeld);
    for (std::size_t count = 0; count < maxPendingCalls; ++count) acquire({}, {}, "other");
    EXPECT_FALSE(unlockWithAnswer(stillHeld));
    EXPECT_FALSE(unlockWithAnswer(nobodyWoken));
}

TEST_F(ThreadHolds, LeaseDoesNotReenterThem) {
    lockWithAnswer(granted);
    router().answerBlockingCallsWith({30'000});
    EXPECT_FALSE(lock.tryAcquire());
    EXPECT_EQ(lock.getHoldCount(), 1U);
}

TEST_F(ThreadHolds, AnotherThreadCannotUnlock) {
    lockWithAnswer(granted);
    std::thread{[this] { EXPECT_EQ(lock.unlock(), errc::notOwner); }}.join();
    EXPECT_TRUE(lock.isHeldByCurrentThread());
}

TEST_F(ThreadHolds, ThreadThatExitsReleasesWithAWarning) {
    std::thread{[this] { lockWithAnswer(granted); }}.join();
    EXPECT_EQ(pending(), "release");
    EXPECT_TRUE(warnedOf("a thread ended while holding"));
}

TEST_F(ThreadHolds, StoppedTryAnswersFalseButAStoppedLockThrows) {
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_FALSE(lock.tryLock(1s, stop.get_token()));
    EXPECT_THROW(lock.lock(stop.get_token()), Error);
    EXPECT_TRUE(isIdle());
}

TEST_F(Shutdown, LiveHoldIsLostAndNotFreed) {
    const Started holder = hold();
    const std::stop_token lost = holder->view().lost();
    engine().shutdown();
    EXPECT_TRUE(isStopped(lost));
    EXPECT_FALSE(holder->view());
    EXPECT_TRUE(release(*holder)->failedWith(errc::closed));
    EXPECT_TRUE(isIdle());
}

TEST_F(Shutdown, EndsEveryCallAndRefusesNewOnes) {
    const Started released = release(*hold({}, "a"));
    const Started sent = acquire({}, {}, "b");
    transmit("acquire");
    const Started queued = acquire(1s, {}, "b");
    engine().shutdown();
    for (const Started& call : {released, sent, queued, acquire()}) EXPECT_TRUE(call->failedWith(errc::closed));
    EXPECT_TRUE(isIdle());
}

}  // namespace
}  // namespace kvlease::detail::test
