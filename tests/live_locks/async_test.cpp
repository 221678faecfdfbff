// Every kind of lock through completion tokens, and the crowds that only asynchronous calls can make.

#include "live_locks/fixture.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace kvlease::test {
namespace {

namespace asio = boost::asio;

class AsyncLockKind : public KindContractTest {
protected:
    void runToEnd(asio::awaitable<void> work) {
        bool ended = false;
        asio::co_spawn(ioContext, std::move(work), [&](const std::exception_ptr& error) {
            ended = true;
            if (error) std::rethrow_exception(error);
        });
        runHandlers();
        EXPECT_TRUE(ended);
    }

    void runHandlers() {
        ioContext.restart();
        ioContext.run_for(patience);
    }

    asio::io_context ioContext;
};
KVLEASE_ON_EVERY_TOPOLOGY(AsyncLockKind);

asio::awaitable<void> takeAndRelease(AnyLock lock) {  // NOLINT(performance-unnecessary-value-param): a coroutine's
    Lease lease = co_await lock.acquire(asio::use_awaitable);
    EXPECT_TRUE(lease);
    const Lease busy = co_await lock.tryAcquire(20ms, asio::use_awaitable);
    EXPECT_FALSE(busy);
    co_await lease.release(asio::use_awaitable);
}

TEST_P(AsyncLockKind, CoroutineAcquiresIsRefusedAndReleases) {
    const Client& client = newClient();
    forEachKind([&](const LockKind& kind) {
        runToEnd(takeAndRelease(kind.of(client)));
        EXPECT_FALSE(isStored(kind.name));
    });
}

TEST_P(AsyncLockKind, CancelledWaiterIsAbortedAndDelaysNobody) {
    const Client& client = newClient();
    const Client& rival = newClient();
    forEachKind([&](const LockKind& kind) {
        Lease lease = kind.of(client).acquire();
        asio::cancellation_signal cancel;
        boost::system::error_code result;
        const auto onDone = [&](boost::system::error_code code, Lease /*none*/) { result = code; };
        kind.of(rival).acquire(asio::bind_cancellation_slot(cancel.slot(), asio::bind_executor(ioContext, onDone)));
        awaitSleeper(kind.name);
        cancel.emit(asio::cancellation_type::terminal);
        runHandlers();
        EXPECT_EQ(result, asio::error::operation_aborted);
        lease.release();
        EXPECT_TRUE(kind.of(client).tryAcquire(promptly));
    });
}

asio::awaitable<void> useTheOtherCalls(const Client* client) {
    const RReadWriteLock both = client->getReadWriteLock(lockName);
    const RLock writer = both.writeLock();
    Lease writing = co_await writer.acquire(asio::use_awaitable);
    const Lease reading = co_await writing.downgrade(asio::use_awaitable);
    EXPECT_TRUE(reading && !writing);
    std::array<bool, 3> answers{};
    answers[0] = co_await both.isExists(asio::use_awaitable);
    answers[1] = co_await both.expire(1min, asio::use_awaitable);
    answers[2] = co_await both.unlink(asio::use_awaitable);
    EXPECT_EQ(answers, (std::array{true, true, true}));

    const RLeaderElection election = client->getLeaderElection("election", "me");
    const RFencedLock fenced = client->getFencedLock("election");
    Lease leadership = co_await election.campaign(asio::use_awaitable);
    const Lease refused = co_await election.tryCampaign(asio::use_awaitable);
    const std::optional<Leader> leader = co_await election.getLeader(asio::use_awaitable);
    const std::int64_t token = co_await fenced.getToken(asio::use_awaitable);
    EXPECT_FALSE(refused);
    EXPECT_EQ(leader, (Leader{"me", token}));
    co_await election.resign(leadership, asio::use_awaitable);
}

TEST_P(AsyncLockKind, CallsOfSingleKindsTakeTokensToo) { runToEnd(useTheOtherCalls(&newClient())); }

TEST_P(AsyncLockKind, CrowdAtAFairLockIsServedInOrderWithAFewRequestsEach) {
    constexpr int crowd = 300;
    const RLock lock = newClient().getFairLock(lockName);
    Lease lease = newClient().getFairLock(lockName).acquire();
    int served = 0;
    for (int waiter = 0; waiter < crowd; ++waiter) {
        lock.acquire(asio::bind_executor(ioContext, [&, waiter](boost::system::error_code /*code*/, Lease turn) {
            EXPECT_TRUE(turn);
            EXPECT_EQ(served++, waiter);
        }));
    }
    awaitQueued(crowd);
    lease.release();
    runHandlers();
    EXPECT_EQ(served, crowd);
    EXPECT_LT(scriptCalls(), 4 * crowd);
}

}  // namespace
}  // namespace kvlease::test
