// Waiting for a lock, and giving it up.

#include "coordination/exclusive_queue.hpp"
#include "unit/fake_client.hpp"

#include <gtest/gtest.h>

namespace kvlease::detail::test {
namespace {

constexpr std::int64_t busyForLong = 30'000;
constexpr int attemptsWithoutWait = 4;

class Acquiring : public testing::Test, public FakeClient {
protected:
    /// A waiter that has been told "busy", has subscribed, and has been told "busy" again.
    Started parkWaiter(std::optional<Duration> wait = {}, std::int64_t leaseLeft = busyForLong) {
        Started waiter = acquire(wait);
        answer("acquire", leaseLeft);
        answer("SUBSCRIBE");
        answer("acquire", leaseLeft);
        return waiter;
    }

    void publish() const { router().publish(target()->channel); }

    /// Expects the next attempt after exactly `delay`.
    void expectAttemptAfter(Span delay) {
        advance(delay - 1ms);
        EXPECT_EQ(pending().find("acquire"), std::string::npos);
        advance(1ms);
        EXPECT_NE(pending().find("acquire"), std::string::npos);
    }

    Started isLocked() { return start(makeOperation(CommandTask{target(), Request::checkedRead({}, "HLEN", "lock")})); }
};

using Deadlines = Acquiring;
using Releasing = Acquiring;
using HandingOver = Acquiring;
using Subscribing = Acquiring;

TEST_F(Acquiring, FreeLockTakesOneRequestAndLeavesNoQueue) {
    const Started holder = hold();
    EXPECT_EQ(holder->state(), "held");
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, EveryHoldHasAFreshOwnerIdOfThisClient) {
    const Started first = hold({}, "a");
    const Started second = hold({}, "b");
    EXPECT_NE(first->owner(), second->owner());
    EXPECT_TRUE(first->owner().starts_with(engine().id() + ":"));
}

TEST_F(Acquiring, TooShortLeaseIsRefusedBeforeAnythingIsSent) {
    for (const Span lease : {Span{-1s}, Span{0s}, Span{9ms}}) {
        EXPECT_TRUE(acquire({}, FixedLease{lease})->failedWith(errc::invalidArgument));
    }
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, TryWithoutWaitAnswersBusyWithoutSubscribing) {
    const Started attempt = acquire(0s);
    answer("acquire", busyForLong);
    EXPECT_EQ(attempt->state(), "done");
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, BusyAnswerToAnOlderAttemptDoesNotAnswerALaterCall) {
    const Started first = acquire(0s);
    transmit("acquire");
    const Started later = acquire(0s);
    answer("acquire", busyForLong);
    EXPECT_EQ(later->state(), "pending");
    answer("acquire", granted);
    EXPECT_EQ(first->state(), "done");
    EXPECT_EQ(later->state(), "held");
}

TEST_F(Acquiring, TriesAgainAfterSubscribingSoAnEarlyReleaseIsNotMissed) {
    acquire();
    answer("acquire", busyForLong);
    EXPECT_EQ(pending(), "SUBSCRIBE");
    answer("SUBSCRIBE");
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(Acquiring, ManyWaitersMakeOneAttemptPerMessageAndTheFirstWins) {
    const Started first = parkWaiter();
    for (int count = 0; count < 50; ++count) acquire();
    EXPECT_EQ(pending(), "");
    publish();
    EXPECT_EQ(pending(), "acquire");
    answer("acquire", granted);
    EXPECT_EQ(first->state(), "held");
    EXPECT_EQ(pending(), "");
}

TEST_F(Acquiring, MessageThatOvertakesABusyAnswerIsNotLost) {
    parkWaiter();
    publish();
    transmit("acquire");
    publish();
    answer("acquire", busyForLong);
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(Acquiring, TriesAgainWhenTheHoldersLeaseEnds) {
    parkWaiter({}, 700);
    expectAttemptAfter(701ms);
}

TEST_F(Acquiring, PollsSlowlyForAKeyWithoutExpiry) {
    parkWaiter({}, -1);
    expectAttemptAfter(WaitQueue::longestPoll);
}

TEST_F(Acquiring, WakeUpOfACancelledWaiterPassesToTheNext) {
    const Started first = parkWaiter();
    const Started second = acquire();
    publish();
    transmit("acquire");
    first->cancel();
    answer("acquire", granted);
    EXPECT_TRUE(first->failedWith(errc::cancelled));
    EXPECT_EQ(second->state(), "held");
}

TEST_F(Acquiring, GrantOnAnotherWaitersTermsIsUndone) {
    const Started fixed = acquire({}, FixedLease{1s});
    const Started renewed = acquire();
    transmit("acquire");
    fixed->cancel();
    answer("acquire", granted);
    answer("release", nobodyWoken);
    EXPECT_EQ(renewed->state(), "pending");
    EXPECT_EQ(argumentOf("acquire", 1), "30000");
}

TEST_F(Acquiring, CancellingBeforeTheSendLeavesNothingToUndo) {
    acquire()->cancel();
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, GrantThatNobodyReceivedIsReleased) {
    const Started waiter = acquire();
    const std::string owner = argumentOf("acquire", 0);
    transmit("acquire");
    waiter->cancel();
    answer("acquire", granted);
    EXPECT_EQ(argumentOf("release", 0), owner);
    answer("release", nobodyWoken);
    advance(1min);
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, CancellingAfterALostReplyReleasesWhatMayHaveBeenGranted) {
    const Started waiter = acquire();
    const std::string owner = argumentOf("acquire", 0);
    loseReply("acquire");
    waiter->cancel();
    EXPECT_EQ(pending(), "release");
    EXPECT_EQ(argumentOf("release", 0), owner);
}

TEST_F(Acquiring, GrantThatArrivesAfterItsLeaseIsNeverASuccess) {
    const Started waiter = acquire({}, FixedLease{100ms});
    transmit("acquire");
    advance(100ms);
    answer("acquire", granted);
    EXPECT_EQ(waiter->state(), "pending");
    answer("release", notHeld);
    answer("acquire", granted);
    EXPECT_EQ(waiter->state(), "held");
}

TEST_F(Acquiring, UnreplicatedGrantIsUndoneBeforeTheNextAttempt) {
    const Started waiter = acquire();
    const std::string owner = argumentOf("acquire", 0);
    transmit("acquire");
    interrupt("acquire", errc::notReplicated);
    EXPECT_EQ(argumentOf("release", 0), owner);
    answer("release", nobodyWoken);
    EXPECT_NE(argumentOf("acquire", 0), owner);
    EXPECT_EQ(waiter->state(), "pending");
}

TEST_F(Acquiring, FinalRefusalReachesEveryWaiterAndNamesTheLock) {
    const Started first = acquire();
    const Started second = acquire(1s);
    refuse("acquire", errc::wrongType);
    EXPECT_TRUE(first->failedWith(errc::wrongType));
    EXPECT_TRUE(second->failedWith(errc::wrongType));
    EXPECT_EQ(second->outcome.failure.cause, "lock \"lock\": refused");
    EXPECT_TRUE(isIdle());
}

TEST_F(Acquiring, FullQueueRefusesWaitersButNotReleases) {
    const Started holder = hold({}, "other");
    for (std::size_t count = 0; count < maxPendingCalls; ++count) acquire();
    EXPECT_TRUE(acquire()->failedWith(errc::queueFull));
    const Started released = release(*holder);
    answer("release", nobodyWoken);
    EXPECT_EQ(released->state(), "done");
}

TEST_F(Deadlines, WaitEndsAsBusyOnTimeAndLeavesNothing) {
    const Started waiter = parkWaiter(2s);
    advance(1999ms);
    EXPECT_EQ(waiter->state(), "pending");
    advance(1ms);
    EXPECT_EQ(waiter->state(), "done");
    answer("UNSUBSCRIBE");
    EXPECT_TRUE(isIdle());
}

TEST_F(Deadlines, FirstAttemptMayOutlastTheWait) {
    const Started waiter = acquire(10ms);
    transmit("acquire");
    advance(2s);
    answer("acquire", granted);
    EXPECT_EQ(waiter->state(), "held");
}

TEST_F(Deadlines, WaiterThatNeverGotAnAttemptGetsOneAtItsDeadline) {
    parkWaiter();
    const Started late = acquire(10ms);
    expectAttemptAfter(10ms);
    answer("acquire", busyForLong);
    EXPECT_EQ(late->state(), "done");
}

TEST_F(Deadlines, DeadlineCutsShortThePauseBeforeAWaitersOnlyAttempt) {
    acquire();
    interrupt("acquire");
    const Started late = acquire(10ms);
    advance(10ms);
    EXPECT_EQ(router().call("acquire").progress.stage, Call::Stage::queued);
    interrupt("acquire");
    EXPECT_TRUE(late->failedWith(errc::notSent));
}

TEST_F(Deadlines, WaitThatEndsInAnOutageFailsInsteadOfAnsweringBusy) {
    const Started waiter = parkWaiter(2s);
    publish();
    interrupt("acquire");
    advance(2s);
    EXPECT_TRUE(waiter->failedWith(errc::notSent));
}

TEST_F(Deadlines, WaitThatEndsAfterAnOutageHasPassedAnswersBusy) {
    const Started waiter = parkWaiter(2s);
    publish();
    interrupt("acquire");
    answer("acquire", busyForLong);
    advance(2s);
    EXPECT_EQ(waiter->state(), "done");
}

TEST_F(Deadlines, RetryThatStaysUnansweredIsAnOutage) {
    const Started waiter = parkWaiter(100ms);
    publish();
    transmit("acquire");
    advance(WaitQueue::retryGrace - 1ms);
    EXPECT_EQ(waiter->state(), "pending");
    advance(1ms);
    EXPECT_TRUE(waiter->failedWith(errc::outcomeUnknown));
}

TEST_F(Deadlines, ReleaseThatStaysUnansweredDoesNotLookLikeABusyLock) {
    const Started holder = hold();
    advance(1s);
    const Started waiter = parkWaiter(2s);
    holder->dropHold();
    transmit("release");
    advance(2s);
    interrupt("release");
    EXPECT_TRUE(waiter->outcome.failure) << waiter->state();
}

TEST_F(Deadlines, TryWithoutWaitFailsAfterItsRetries) {
    const Started attempt = acquire(0s);
    for (int count = 0; count < attemptsWithoutWait; ++count) {
        EXPECT_EQ(attempt->state(), "pending");
        interrupt("acquire");
    }
    EXPECT_TRUE(attempt->failedWith(errc::notSent));
    EXPECT_TRUE(isIdle());
}

TEST_F(Deadlines, LostRepliesEndAsOutcomeUnknownAndTheClaimIsUndone) {
    const Started attempt = acquire(0s);
    for (int count = 0; count < attemptsWithoutWait; ++count) loseReply("acquire");
    EXPECT_TRUE(attempt->failedWith(errc::outcomeUnknown));
    EXPECT_EQ(pending(), "release");
}

TEST_F(Deadlines, UntimedWaiterFailsAfterAWatchdogTimeoutOfUnbrokenOutage) {
    const Started waiter = acquire();
    interrupt("acquire");
    advance(20s);
    answer("acquire", 0);
    advance(1ms);
    interrupt("acquire");
    advance(30s - 1ms);
    EXPECT_EQ(waiter->state(), "pending");
    advance(1ms);
    EXPECT_TRUE(waiter->failedWith(errc::notSent));
}

TEST_F(Releasing, IsConfirmedOnlyByTheServersAnswer) {
    const Started holder = hold();
    const LeaseView view = holder->view();
    const Started released = release(*holder);
    EXPECT_FALSE(view);
    EXPECT_EQ(released->state(), "pending");
    answer("release", nobodyWoken);
    EXPECT_EQ(released->state(), "done");
    EXPECT_TRUE(isIdle());
}

TEST_F(Releasing, NotHeldOnTheFirstAttemptIsALoss) {
    const Started released = release(*hold());
    answer("release", notHeld);
    EXPECT_TRUE(released->failedWith(errc::lost));
}

TEST_F(Releasing, KeyOfAnotherTypeIsALoss) {
    const Started released = release(*hold());
    refuse("release", errc::wrongType);
    EXPECT_TRUE(released->failedWith(errc::lost));
}

TEST_F(Releasing, NotHeldAfterAResendIsSuccessIfTheHoldWasValidWhenFirstSent) {
    const Started released = release(*hold(FixedLease{1s}));
    loseReply("release");
    advance(2s);
    answer("release", notHeld);
    EXPECT_EQ(released->state(), "done");
}

TEST_F(Releasing, NotHeldAfterAResendIsALossIfTheHoldHadRunOutWhenFirstSent) {
    const Started released = release(*hold(FixedLease{1s}));
    advance(2s);
    loseReply("release");
    answer("release", notHeld);
    EXPECT_TRUE(released->failedWith(errc::lost));
}

TEST_F(Releasing, GoesOnAfterItsCallerIsToldOfTheOutageUntilTheKeyExpires) {
    const Started released = release(*hold());
    for (int count = 0; count < attemptsWithoutWait; ++count) interrupt("release");
    EXPECT_TRUE(released->failedWith(errc::notSent));
    EXPECT_EQ(pending(), "release");
    advance(30s);
    interrupt("release");
    EXPECT_TRUE(isIdle());
}

TEST_F(Releasing, GoesOnAfterACancellation) {
    const Started released = release(*hold());
    released->cancel();
    answer("release", nobodyWoken);
    EXPECT_TRUE(released->failedWith(errc::cancelled));
    EXPECT_TRUE(isIdle());
}

TEST_F(Releasing, FailureThatNoCallerHearsOfIsLogged) {
    hold()->dropHold();
    refuse("release", errc::permissionDenied);
    EXPECT_TRUE(warnedOf("cannot release lock \"lock\""));
}

TEST_F(Releasing, ForbiddenChannelIsAWarningAndNoFailure) {
    constexpr std::int64_t freedUnannounced = -2;
    const Started released = release(*hold());
    answer("release", freedUnannounced);
    EXPECT_EQ(released->state(), "done");
    EXPECT_TRUE(warnedOf("may not publish"));
}

TEST_F(Releasing, LaterCallsOnTheSameNameComeAfterIt) {
    hold()->dropHold();
    transmit("release");
    acquire(0s);
    isLocked();
    EXPECT_EQ(pending(), "release");
    answer("release", nobodyWoken);
    EXPECT_EQ(pending(), "acquire query");
}

TEST_F(Releasing, CallsStuckBehindItFailAsNotSent) {
    hold()->dropHold();
    transmit("release");
    const Started attempt = acquire(0s);
    const Started query = isLocked();
    for (int count = 0; count < attemptsWithoutWait; ++count) loseReply("release");
    EXPECT_TRUE(attempt->failedWith(errc::notSent));
    EXPECT_TRUE(query->failedWith(errc::notSent));
}

TEST_F(HandingOver, OneRequestConfirmsTheReleaseAndTheNextGrant) {
    const Started holder = hold();
    const Started next = acquire();
    const Started released = release(*holder);
    EXPECT_EQ(pending(), "handOver");
    const std::string successor = argumentOf("handOver", 1);
    answer("handOver", handedOver);
    EXPECT_EQ(released->state(), "done");
    ASSERT_EQ(next->state(), "held");
    EXPECT_EQ(next->owner(), successor);
}

TEST_F(HandingOver, WaitersOfAYoungLocalHoldDoNotAskTheServerYet) {
    const Started holder = hold();
    acquire();
    expectAttemptAfter(ExclusiveQueue::localPatience);
}

TEST_F(HandingOver, UnsentReleaseBecomesAHandOver) {
    hold()->dropHold();
    acquire();
    EXPECT_EQ(pending(), "handOver");
}

TEST_F(HandingOver, ShorterLeaseFollowsARealReleaseSoThatOtherClientsHearOfIt) {
    hold()->dropHold();
    acquire({}, FixedLease{1s});
    EXPECT_EQ(pending(), "release");
}

TEST_F(HandingOver, LocalRunEndsWithARealRelease) {
    const Started first = hold();
    const Started second = acquire();
    acquire();
    advance(ExclusiveQueue::longestLocalRun - 1ms);
    first->dropHold();
    answer("handOver", handedOver);
    advance(1ms);
    second->dropHold();
    answer("release", nobodyWoken);
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(HandingOver, OtherClientsThatWereWokenGetAHeadStart) {
    const Started holder = hold();
    acquire();
    advance(ExclusiveQueue::longestLocalRun);
    holder->dropHold();
    answer("release", 1);
    expectAttemptAfter(ExclusiveQueue::headStart);
}

TEST_F(HandingOver, HeadStartEndsWithAnotherClientsMessageButNotWithTheEchoOfOurs) {
    const Started holder = hold();
    advance(1s);
    parkWaiter();
    holder->dropHold();
    answer("release", 2);
    publish();
    EXPECT_EQ(pending(), "");
    publish();
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(HandingOver, ClientAsksLateUntilEveryClientThatItWokeHasHadATurn) {
    constexpr int otherClients = 3;
    const Started holder = hold();
    advance(1s);
    parkWaiter();
    holder->dropHold();
    answer("release", otherClients + 1);
    publish();
    for (int turn = 1; turn < otherClients; ++turn) {
        publish();
        expectAttemptAfter(TimerWheel::tick);
        answer("acquire", busyForLong);
    }
    publish();
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(HandingOver, LockThatWasGoneIsGrantedToNobody) {
    const Started holder = hold();
    const Started next = acquire();
    const Started released = release(*holder);
    answer("handOver", notHeld);
    EXPECT_TRUE(released->failedWith(errc::lost));
    EXPECT_EQ(next->state(), "pending");
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(HandingOver, SuccessorThatHasLeftIsReleased) {
    hold()->dropHold();
    const Started next = acquire();
    const std::string successor = argumentOf("handOver", 1);
    next->cancel();
    answer("handOver", handedOver);
    EXPECT_EQ(argumentOf("release", 0), successor);
}

TEST_F(HandingOver, UnreplicatedGrantIsUndoneButTheReleaseSucceeds) {
    const Started released = release(*hold());
    const Started next = acquire();
    const std::string successor = argumentOf("handOver", 1);
    transmit("handOver");
    interrupt("handOver", errc::notReplicated);
    EXPECT_EQ(released->state(), "done");
    EXPECT_EQ(next->state(), "pending");
    EXPECT_EQ(argumentOf("release", 0), successor);
}

TEST_F(HandingOver, FullServerStillFreesTheLock) {
    const Started released = release(*hold());
    acquire();
    refuse("handOver", errc::outOfMemory);
    answer("release", nobodyWoken);
    EXPECT_EQ(released->state(), "done");
}

TEST_F(HandingOver, FullServerStillFreesTheLockAfterAFailedAttempt) {
    const Started released = release(*hold());
    acquire();
    interrupt("handOver");
    refuse("handOver", errc::outOfMemory);
    ASSERT_EQ(pending(), "release");
    answer("release", nobodyWoken);
    EXPECT_EQ(released->state(), "done");
}

TEST_F(HandingOver, ReleaseThatReplacesOneWithALostReplyReportsNoFalseLoss) {
    const Started released = release(*hold());
    acquire();
    loseReply("handOver");
    refuse("handOver", errc::outOfMemory);
    answer("release", notHeld);
    EXPECT_EQ(released->state(), "done");
}

TEST_F(Subscribing, LostSubscriptionIsRenewedAndTheStateReadAgain) {
    parkWaiter();
    router().dropSubscriptions();
    answer("acquire", busyForLong);
    answer("SUBSCRIBE");
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(Subscribing, RefusalMakesWaitersPollAndDoesNotPoisonTheName) {
    const Started waiter = acquire();
    answer("acquire", busyForLong);
    refuse("SUBSCRIBE", errc::permissionDenied);
    EXPECT_TRUE(warnedOf("poll instead"));
    expectAttemptAfter(WaitQueue::pollWithoutSubscription);
    waiter->cancel();
    acquire();
    answer("acquire", busyForLong);
    EXPECT_EQ(pending(), "SUBSCRIBE");
}

TEST_F(Subscribing, ChangesOfOneChannelNeverOvertakeEachOther) {
    parkWaiter()->cancel();
    acquire();
    answer("acquire", busyForLong);
    EXPECT_EQ(pending(), "UNSUBSCRIBE");
    answer("UNSUBSCRIBE");
    EXPECT_EQ(pending(), "SUBSCRIBE");
}

TEST_F(Subscribing, UnwantedSubscriptionThatMayHaveBegunIsEnded) {
    const Started waiter = acquire();
    answer("acquire", busyForLong);
    waiter->cancel();
    loseReply("SUBSCRIBE");
    EXPECT_EQ(pending(), "UNSUBSCRIBE");
}

TEST_F(Subscribing, LockThatSharesAnActiveChannelTriesAgainAtOnceAndKeepsItOpen) {
    const Started first = parkWaiter();
    acquire({}, {}, "{lock}");
    answer("acquire", busyForLong);
    EXPECT_EQ(pending(), "acquire");
    first->cancel();
    EXPECT_EQ(pending(), "acquire");
}

}  // namespace
}  // namespace kvlease::detail::test
