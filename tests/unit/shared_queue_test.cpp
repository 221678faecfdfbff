// The queues of what many can have at once: permits, and the passing of a latch.

#include "coordination/wait_queue.hpp"
#include "unit/fake_client.hpp"

#include <kvlease/count_down_latch.hpp>
#include <kvlease/detail/semaphore_kinds.hpp>
#include <kvlease/rate_limiter.hpp>
#include <kvlease/token_bucket.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace kvlease::detail::test {
namespace {

constexpr std::int64_t tooFew = -1;
constexpr std::int64_t grantedLeaving(std::int64_t permits) { return granted - permits; }

class ManyAtOnce : public testing::Test, public FakeClient {
protected:
    void use(const Kind& kind, const Script& attempt) {
        object_ = makeTarget(target()->engine, kind, "pool");
        attempt_ = &attempt;
    }

    Started ask(std::optional<Duration> wait = {}, std::int64_t permits = 1) {
        return start(makeOperation(AcquireTask{.target = object_, .wait = wait, .permits = permits}));
    }

    [[nodiscard]] std::vector<Call*> callsOf(const Script& script) const {
        std::vector<Call*> found;
        for (const auto& call : router().calls()) {
            if (call->request.script != nullptr && call->request.script->sha1 == script.sha1) found.push_back(&*call);
        }
        return found;
    }
    [[nodiscard]] std::size_t attempts() const { return callsOf(*attempt_).size(); }
    [[nodiscard]] Call& attempt() const { return *callsOf(*attempt_).at(0); }
    void reply(std::int64_t answer) const { router().answer(attempt(), answer); }

    /// Refuses every attempt, and confirms the subscription, until the waiters sleep.
    void refuseAll(std::int64_t refusal = tooFew) const {
        while (!router().calls().empty()) router().answer(*router().calls().front(), refusal);
    }
    [[nodiscard]] const SharedTarget& object() const noexcept { return object_; }
    void announce() const { router().publish(object_->channel); }

    [[nodiscard]] static bool isAdmitted(const Started& waiter) {
        return waiter->state() == "done" && waiter->outcome.reply.integer != 0;
    }
    [[nodiscard]] static bool isRefused(const Started& waiter) {
        return waiter->state() == "done" && waiter->outcome.reply.integer == 0;
    }

private:
    SharedTarget object_;
    const Script* attempt_ = nullptr;
};

class SharedPermits : public ManyAtOnce {
protected:
    SharedPermits() { use(semaphore, scripts::semaphoreAcquire); }
};

TEST_F(SharedPermits, AreAskedForSideBySideOnlyAsFarAsThereWasRoom) {
    std::vector<Started> waiters(6);
    for (Started& waiter : waiters) waiter = ask({}, 2);
    EXPECT_EQ(attempts(), 6U);
    refuseAll();

    announce();
    EXPECT_EQ(attempts(), 1U);
    reply(grantedLeaving(5));
    EXPECT_EQ(attempts(), 2U);
    reply(grantedLeaving(3));
    reply(grantedLeaving(1));
    EXPECT_EQ(attempts(), 0U);
    EXPECT_TRUE(std::all_of(waiters.begin(), waiters.begin() + 3, isAdmitted));
    EXPECT_EQ(waiters[3]->state(), "pending");
}

TEST_F(SharedPermits, OneRefusalAnswersAllWhoDoNotWaitAndCameBeforeIt) {
    const Started sleeper = ask();
    refuseAll();
    const Started first = ask(0s);
    const Started second = ask(0s);
    const Started third = ask(0s);
    EXPECT_EQ(attempts(), 1U);
    reply(tooFew);
    EXPECT_TRUE(isRefused(first));
    EXPECT_EQ(second->state(), "pending");
    reply(tooFew);
    EXPECT_TRUE(isRefused(second) && isRefused(third));
    EXPECT_EQ(sleeper->state(), "pending");
}

TEST_F(SharedPermits, MessageThatOvertakesARefusalIsNotForgotten) {
    const Started waiter = ask();
    refuseAll();
    announce();
    announce();
    reply(tooFew);
    reply(granted);
    EXPECT_TRUE(isAdmitted(waiter));
}

TEST_F(SharedPermits, EachSizeOfRequestHearsEveryMessage) {
    const Started large = ask({}, 3);
    const Started small = ask();
    refuseAll();
    announce();
    EXPECT_EQ(attempts(), 2U);
}

TEST_F(SharedPermits, GrantInFlightAtTheDeadlineIsStillDelivered) {
    const Started waiter = ask(1s);
    refuseAll();
    advance(900ms);
    announce();
    router().transmit(attempt());
    advance(200ms);
    reply(granted);
    EXPECT_TRUE(isAdmitted(waiter));
}

TEST_F(SharedPermits, CancellationWaitsForARequestThatCannotBeResent) {
    const Started unsent = ask();
    unsent->cancel();
    EXPECT_TRUE(unsent->failedWith(errc::cancelled) && isIdle());

    const auto cancelInFlight = [&] {
        Started waiter = ask(1s);
        router().transmit(attempt());
        waiter->cancel();
        advance(2s);
        EXPECT_EQ(waiter->state(), "pending");
        return waiter;
    };
    Started waiter = cancelInFlight();
    reply(granted);
    EXPECT_TRUE(isAdmitted(waiter) && isIdle());
    waiter = cancelInFlight();
    reply(tooFew);
    EXPECT_TRUE(waiter->failedWith(errc::cancelled) && isIdle());
    waiter = cancelInFlight();
    router().refuse(attempt(), errc::outcomeUnknown);
    EXPECT_TRUE(waiter->failedWith(errc::outcomeUnknown) && isIdle());
}

TEST_F(SharedPermits, CancellationIsImmediateIfAnotherWaiterCanUseTheReply) {
    const Started first = ask();
    const Started second = ask();
    refuseAll();
    announce();
    router().transmit(attempt());
    first->cancel();
    EXPECT_TRUE(first->failedWith(errc::cancelled));
    reply(granted);
    EXPECT_TRUE(isAdmitted(second));
}

TEST_F(SharedPermits, LostReplyFailsOneWaiterAndGivesNothingBack) {
    const Started first = ask();
    const Started second = ask();
    router().refuse(attempt(), errc::outcomeUnknown);
    EXPECT_TRUE(first->failedWith(errc::outcomeUnknown));
    reply(granted);
    EXPECT_TRUE(isAdmitted(second) && isIdle());
}

TEST_F(SharedPermits, UnconfirmedGrantIsGivenBackOnlyToTheServerThatMadeIt) {
    const Started waiter = ask();
    router().transmit(attempt());
    attempt().progress.unconfirmed = true;
    router().refuse(attempt(), errc::notReplicated);
    Call& undo = *callsOf(scripts::semaphoreAdd).at(0);
    EXPECT_EQ(undo.onlyNode, FakeRouter::node);

    router().interrupt(undo);  // it was routed nowhere, as after a failover
    EXPECT_TRUE(callsOf(scripts::semaphoreAdd).empty());
    reply(granted);
    EXPECT_TRUE(isAdmitted(waiter) && isIdle());
}

TEST_F(SharedPermits, WithoutAChannelAreAskedForAgainWhenTheServerSays) {
    use(rateLimiter, scripts::limiterAcquire);
    const Started waiter = ask();
    reply(700);
    advance(699ms);
    EXPECT_EQ(pending(), "");
    advance(2ms);
    reply(922'337'203'685'477);
    advance(4999ms);
    EXPECT_EQ(pending(), "");
    advance(1ms);

    router().transmit(attempt());
    waiter->cancel();
    EXPECT_TRUE(waiter->failedWith(errc::cancelled));
    reply(granted);
    EXPECT_EQ(callsOf(scripts::limiterUndo).size(), 1U);
}

TEST_F(SharedPermits, RateGrantFromBeforeACallerAskedIsUndoneAndAskedForAgain) {
    use(rateLimiter, scripts::limiterAcquire);
    const Started gone = ask();
    router().transmit(attempt());
    gone->cancel();
    advance(500ms);
    const Started later = ask();
    reply(granted);
    EXPECT_EQ(later->state(), "pending");
    ASSERT_EQ(callsOf(scripts::limiterUndo).size(), 1U);

    router().answer(*callsOf(scripts::limiterUndo).front(), 0);
    reply(granted);
    EXPECT_EQ(later->state(), "done");
}

TEST_F(SharedPermits, TokenFromBeforeACallerAskedIsNotPassedOn) {
    use(tokenBucket, scripts::bucketAcquire);
    const Started gone = ask(100ms);
    reply(10);
    advance(20ms);
    router().transmit(attempt());
    advance(2s);
    ASSERT_TRUE(gone->failedWith(errc::outcomeUnknown));
    const Started later = ask();
    reply(granted);
    EXPECT_EQ(later->state(), "pending");
    reply(granted);
    EXPECT_EQ(later->state(), "done");
}

TEST_F(SharedPermits, RenewalInFlightCannotUndoAShorterLeaseTime) {
    use(leasedPermits, scripts::permitAcquire);
    const Started holder = ask();
    reply(granted);
    advance(10s);
    const std::shared_ptr<Call> renewal = callsOf(scripts::permitRenew).at(0)->progress.keepAlive;
    router().transmit(*renewal);

    const Hold& hold = *holder->outcome.hold.get();
    start(makeOperation(CommandTask{.target = hold.target,
                                    .request = Request::run(scripts::permitLease, Resend::harmless, "leases"),
                                    .limitsHolds = HoldLimit{1s, LeasedPermits::idOf(hold.claim, 1)}}));
    router().answer(*callsOf(scripts::permitLease).at(0), 1000);
    EXPECT_EQ(renewal->progress.stage, Call::Stage::idle);
    advance(1s);
    EXPECT_FALSE(holder->view());
}

/// One holder, whose grant is fresh, and two waiters that sleep.
class PassingPermits : public ManyAtOnce {
protected:
    void contend(const Kind& kind, const Script& script) {
        use(kind, script);
        holder = ask();
        next = ask();
        last = ask();
        refuseAll();
        announce();
        reply(granted);
        ASSERT_EQ(holder->completions, 1);
        ASSERT_EQ(pending(), "");
    }

    void expectHeadStartAfter(Call& release) {
        router().publish(object()->channel, "1");
        EXPECT_EQ(attempts(), 0U);
        router().answer(release, 2);
        advance(WaitQueue::headStart - 1ms);
        EXPECT_EQ(attempts(), 0U);
        advance(1ms);
        EXPECT_EQ(attempts(), 1U);
    }

    Started holder;
    Started next;
    Started last;
};

class PassingCountedPermits : public PassingPermits {
protected:
    void SetUp() override { contend(semaphore, scripts::semaphoreAcquire); }

    [[nodiscard]] Started giveBack() const {
        CommandTask task = Semaphore::giveBack(*object(), 1, false);
        task.target = object();
        return start(makeOperation(std::move(task)));
    }
    [[nodiscard]] std::size_t releasesSent() const { return callsOf(scripts::semaphoreAdd).size(); }
};

TEST_F(PassingCountedPermits, TakesOneRequestThatChangesNothing) {
    const Started release = giveBack();
    EXPECT_EQ(argumentOf("acquire", 0), "0");
    reply(granted);
    EXPECT_TRUE(isAdmitted(next));
    EXPECT_EQ(release->state(), "done");
    EXPECT_EQ(last->state(), "pending");
    EXPECT_EQ(pending(), "");
}

TEST_F(PassingCountedPermits, EndsAfterALocalRunSoThatOtherClientsGetATurn) {
    const Started spare = ask();
    advance(WaitQueue::longestLocalRun - 1ms);
    refuseAll();
    std::ignore = giveBack();
    reply(granted);
    ASSERT_TRUE(isAdmitted(next));
    advance(1ms);
    std::ignore = giveBack();
    EXPECT_EQ(attempts(), 0U);
    EXPECT_EQ(releasesSent(), 1U);
}

TEST_F(PassingCountedPermits, IsFollowedByAHeadStartForAnotherClientThatListens) {
    std::ignore = giveBack();
    reply(granted);
    advance(WaitQueue::longestLocalRun);
    refuseAll();
    std::ignore = giveBack();
    expectHeadStartAfter(*callsOf(scripts::semaphoreAdd).at(0));
}

TEST_F(PassingCountedPermits, GivesWayToADebt) {
    const Started release = giveBack();
    reply(tooFew);
    EXPECT_EQ(releasesSent(), 1U);
    EXPECT_EQ(next->state(), "pending");
    EXPECT_EQ(release->state(), "pending");
}

TEST_F(PassingCountedPermits, FallsBackToAReleaseIfItsReplyIsLost) {
    const Started release = giveBack();
    loseReply("acquire");
    router().answer(*callsOf(scripts::semaphoreAdd).at(0), 1);
    EXPECT_EQ(release->state(), "done");
    EXPECT_EQ(next->state(), "pending");
}

TEST_F(PassingCountedPermits, ServesNoWaiterThatCameAfterTheServerWasAsked) {
    std::ignore = giveBack();
    next->cancel();
    last->cancel();
    const Started latecomer = ask();
    reply(granted);
    EXPECT_EQ(latecomer->state(), "pending");
    EXPECT_EQ(releasesSent(), 1U);
}

TEST_F(PassingCountedPermits, GoesOnWhenItsReleaseIsCancelled) {
    const Started release = giveBack();
    release->cancel();
    reply(granted);
    EXPECT_EQ(release->state(), "done");
    EXPECT_TRUE(isAdmitted(next));
}

TEST_F(PassingCountedPermits, FallsBackToAReleaseThatWasCancelledMeanwhile) {
    const Started release = giveBack();
    release->cancel();
    reply(tooFew);
    router().answer(*callsOf(scripts::semaphoreAdd).at(0), 1);
    EXPECT_EQ(release->state(), "done");
}

TEST_F(PassingCountedPermits, OwesNoHeadStartForAReleaseThatFailedLongAgo) {
    std::ignore = giveBack();
    reply(granted);
    advance(WaitQueue::longestLocalRun);
    refuseAll();
    std::ignore = giveBack();
    router().refuse(*callsOf(scripts::semaphoreAdd).at(0), errc::serverError);
    advance(1s);
    refuseAll();
    std::ignore = giveBack();
    router().answer(*callsOf(scripts::semaphoreAdd).at(0), 2);
    EXPECT_EQ(attempts(), 1U);
}

class PassingLeasedPermits : public PassingPermits {
protected:
    void SetUp() override { contend(leasedPermits, scripts::permitAcquire); }

    void answerHandOver(std::int64_t answer) const { router().answer(*callsOf(scripts::permitHandOver).at(0), answer); }
};

TEST_F(PassingLeasedPermits, TakesOneRequest) {
    const Started released = release(*holder);
    answerHandOver(handedOver);
    EXPECT_EQ(released->state(), "done");
    EXPECT_EQ(next->state(), "held");
    EXPECT_EQ(pending(), "");
}

TEST_F(PassingLeasedPermits, EndsAfterALocalRunSoThatOtherClientsGetATurn) {
    advance(WaitQueue::longestLocalRun - 1ms);
    refuseAll();
    holder->dropHold();
    answerHandOver(handedOver);
    advance(1ms);
    refuseAll();
    next->dropHold();
    expectHeadStartAfter(*callsOf(scripts::permitRelease).at(0));
}

TEST_F(PassingLeasedPermits, IsFollowedByNoPauseIfNoOtherClientListens) {
    holder->dropHold();
    answerHandOver(handedOver);
    advance(WaitQueue::longestLocalRun);
    refuseAll();
    next->dropHold();
    router().answer(*callsOf(scripts::permitRelease).at(0), 1);
    EXPECT_EQ(attempts(), 1U);
}

TEST_F(PassingLeasedPermits, RefusesNoCallerThatTheServerHasNotRefused) {
    holder->dropHold();
    const Started impatient = ask(0s);
    answerHandOver(handedOver);
    EXPECT_EQ(impatient->state(), "pending");
    reply(tooFew);
    EXPECT_TRUE(isRefused(impatient));
}

TEST_F(PassingLeasedPermits, GivesThemBackIfEveryWaiterHasLeft) {
    holder->dropHold();
    next->cancel();
    last->cancel();
    answerHandOver(handedOver);
    EXPECT_EQ(callsOf(scripts::permitRelease).size(), 1U);
}

class Gate : public ManyAtOnce {
protected:
    Gate() { use(latch, scripts::latchAwait); }
};

TEST_F(Gate, OneLookServesAllWhoCameBeforeItAndNoOthers) {
    const Started first = ask();
    const Started second = ask();
    const Started third = ask(0s);
    EXPECT_EQ(attempts(), 1U);
    reply(granted);
    EXPECT_TRUE(isAdmitted(first));
    EXPECT_EQ(second->state(), "pending");
    reply(granted);
    EXPECT_TRUE(isAdmitted(second) && isAdmitted(third) && isIdle());
}

TEST_F(Gate, NewRoundReleasesOnlyThoseWhoSawTheOldOne) {
    const Started old = ask();
    refuseAll(7);
    EXPECT_EQ(old->state(), "pending");
    const Started fresh = ask();
    reply(9);
    EXPECT_TRUE(isAdmitted(old));

    announce();
    refuseAll(9);
    EXPECT_EQ(fresh->state(), "pending");
}

TEST_F(Gate, RoundsThatTheServerHasForgottenReleaseNobody) {
    const Started waiter = ask();
    refuseAll(7);
    announce();
    reply(0);
    EXPECT_EQ(waiter->state(), "pending");
    advance(5s);
    reply(1);
    EXPECT_TRUE(isAdmitted(waiter));
}

TEST_F(Gate, LookIsRepeatedAfterALostReplyAndAfterALostSubscription) {
    const Started waiter = ask();
    router().transmit(attempt());
    router().interrupt(attempt());
    refuseAll(0);
    router().dropSubscriptions();
    reply(granted);
    EXPECT_TRUE(isAdmitted(waiter));
}

}  // namespace
}  // namespace kvlease::detail::test
