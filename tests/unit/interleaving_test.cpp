// Orders of events that are too rare to meet on a live server.

#include "coordination/wait_queue.hpp"
#include "unit/fake_client.hpp"

#include <kvlease/blocking_queue.hpp>
#include <kvlease/detail/read_write_kinds.hpp>
#include <kvlease/topic.hpp>

#include <gtest/gtest.h>

namespace kvlease::detail::test {
namespace {

class Interleaving : public testing::Test, public FakeClient {
protected:
    [[nodiscard]] SharedTarget object(const Kind& kind) const { return makeTarget(target()->engine, kind, "object"); }
    [[nodiscard]] Started ask(const Kind& kind, std::optional<Duration> wait = {}) const {
        return start(makeOperation(AcquireTask{object(kind), wait}));
    }
    void answerNil(std::string_view name) const { router().answer(router().call(name), Reply{}); }
    void answerAll(std::int64_t reply) const {
        while (!router().calls().empty()) router().answer(*router().calls().front(), reply);
    }
};

TEST_F(Interleaving, AWaiterWhosePopIsInFlightIsNotToldThatNothingWasSent) {
    const Started consumer = ask(blockingQueueKind, 1s);
    interrupt("LPOP");
    transmit("LPOP");
    advance(1s);
    EXPECT_TRUE(consumer->failedWith(errc::outcomeUnknown)) << consumer->state();
}

TEST_F(Interleaving, AWatchThatFailsBeforeAPopInFlightDoesNotHideThatPop) {
    const Started consumer = ask(blockingQueueKind);
    answerNil("LPOP");
    const Started poller = ask(blockingQueueKind, 0s);
    transmit("LPOP");
    poller->cancel();
    consumer->cancel();
    interrupt("BLMOVE");
    EXPECT_TRUE(consumer->failedWith(errc::outcomeUnknown)) << consumer->state();
}

TEST_F(Interleaving, ACancelledCallWhosePopWasTurnedAwayIsNotTriedAgain) {
    const Started poller = ask(blockingQueueKind, 0s);
    transmit("LPOP");
    poller->cancel();
    router().call("LPOP").progress.stage = Call::Stage::queued;  // as after LOADING, which shows that it has not run
    interrupt("LPOP", errc::unavailable);
    EXPECT_TRUE(poller->failedWith(errc::cancelled)) << poller->state();
    EXPECT_TRUE(isIdle());
}

TEST_F(Interleaving, AListIsWatchedAgainAfterTheServerHasRefusedThatForAWhile) {
    const Started consumer = ask(blockingQueueKind);
    answerNil("LPOP");
    refuse("BLMOVE", errc::outOfMemory);
    answerNil("LPOP");
    EXPECT_EQ(pending(), "");
    advance(WaitQueue::longestPoll);
    answerNil("LPOP");
    EXPECT_EQ(pending(), "BLMOVE");
}

TEST_F(Interleaving, AWaiterDoesNotInheritALongSleepWithoutItsSubscription) {
    const Started writer = ask(writeLock);
    answerAll(granted);
    const Started earlier = ask(readLock);
    answerAll(30'000);
    writer->dropHold();
    const Started trier = ask(readLock, 0s);  // held up by that release, and so keeps the readers' queue
    earlier->cancel();
    const Started later = ask(readLock);
    trier->cancel();
    answerAll(nobodyWoken);
    advance(WaitQueue::pollWithoutSubscription);
    EXPECT_EQ(pending(), "acquire");
}

TEST_F(Interleaving, AListenerThatIsDroppedBeforeItsCallStartsSubscribesToNothing) {
    auto mailbox = makeMailbox(object(topicKind), [](std::string_view) {});
    Listener{mailbox}.remove();
    const Started subscribing = start(makeOperation(SubscribeTask{std::move(mailbox)}));
    EXPECT_TRUE(subscribing->failedWith(errc::cancelled)) << subscribing->state();
    EXPECT_TRUE(isIdle());
}

TEST_F(Interleaving, AListenerThatIsDroppedWhileItSubscribesEndsItsCall) {
    const auto mailbox = makeMailbox(object(topicKind), [](std::string_view) {});
    const Started subscribing = start(makeOperation(SubscribeTask{mailbox}));
    Listener{mailbox}.remove();
    answerAll(0);
    EXPECT_TRUE(subscribing->failedWith(errc::cancelled)) << subscribing->state();
}

}  // namespace
}  // namespace kvlease::detail::test
