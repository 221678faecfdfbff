// Completion tokens, executors and cancellation, and the crowds of waiters that only asynchronous calls can make.

#include "live/fixture.hpp"
#include "live/received.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include <algorithm>
#include <atomic>
#include <tuple>

namespace kvlease::test {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

/// Runs handlers wherever they complete: the only way for user code to get onto an I/O thread.
struct StubExecutor {
    /// If false it discards them.
    bool runsHandlers = true;

    template <class Function>
    void execute(Function function) const {
        if (runsHandlers) function();
    }
    [[nodiscard]] StubExecutor require(asio::execution::blocking_t::never_t /*ignored*/) const { return *this; }
    bool operator==(const StubExecutor&) const noexcept = default;
};

class Async : public WithFutures<ContractTest> {
protected:
    asio::io_context ioContext;
};
KVLEASE_ON_EVERY_TOPOLOGY(Async);

TEST_P(Async, CallbacksServeEveryMethod) {
    const RLock lock = newLock();
    Received<Lease> acquired;
    lock.acquire(FixedLease{10min}, acquired.handler());
    ASSERT_TRUE(!acquired.code() && acquired.value());

    Received<Lease> busy;
    Received<bool> locked;
    Received<std::optional<std::chrono::milliseconds>> left;
    lock.tryAcquire(50ms, 10s, busy.handler());
    lock.isLocked(locked.handler());
    lock.remainTimeToLive(left.handler());
    EXPECT_TRUE(!busy.code() && !busy.value());
    EXPECT_TRUE(locked.value());
    EXPECT_TRUE(left.value() > 9min);

    Received<> released;
    acquired.value().release(released.handler());
    EXPECT_FALSE(released.code());
    EXPECT_FALSE(isStored());

    storeForeignHold();
    Received<bool> evicted;
    lock.forceUnlock(evicted.handler());
    EXPECT_TRUE(evicted.value());
}

TEST_P(Async, FutureCarriesTheResultOrThrows) {
    const RLock lock = newLock();
    Lease lease = lock.acquire(asio::use_future).get();
    EXPECT_TRUE(lease && isStored());
    lease.release(asio::use_future).get();
    EXPECT_FALSE(isStored());
    EXPECT_THROW(lease.release(asio::use_future).get(), boost::system::system_error);
}

asio::awaitable<void> takeTurns(RLock lock, int* inside, int* turns) {
    for (int round = 0; round < 20; ++round) {
        Lease lease = co_await lock.acquire(asio::use_awaitable);
        EXPECT_EQ(++*inside, 1);
        const bool locked = co_await lock.isLocked(asio::use_awaitable);  // lets the other coroutine run
        EXPECT_TRUE(locked);
        --*inside;
        co_await lease.release(asio::use_awaitable);
        ++*turns;
    }
}

TEST_P(Async, CoroutinesOnOneThreadExcludeEachOther) {
    const RLock lock = newLock();
    int inside = 0;
    int turns = 0;
    for (int task = 0; task < 2; ++task) {
        asio::co_spawn(ioContext, takeTurns(lock, &inside, &turns),
                       [](const std::exception_ptr& failure) { EXPECT_FALSE(failure); });
    }
    ioContext.run();
    EXPECT_EQ(turns, 40);
}

TEST_P(Async, DeferredCallDoesNothingUntilLaunchedAndOutlivesItsHandle) {
    auto call = connect(defaults()).getLock(std::string{lockName}).acquire(asio::deferred);
    EXPECT_TRUE(throughout(aWhile, [&] { return scriptCalls() == 0; }));
    Received<Lease> result;
    std::move(call)(result.handler());
    EXPECT_TRUE(result.value() && isStored());
}

TEST_P(Async, HandlerRunsOnItsExecutorWhichStaysBusyUntilThen) {
    const RLock lock = newLock();
    storeForeignHold(aWhile);
    Received<Lease> result;
    lock.acquire(asio::bind_executor(ioContext, result.handler()));
    ioContext.run();
    ASSERT_TRUE(result.arrivesWithin(0ms));
    EXPECT_EQ(result.thread(), std::this_thread::get_id());
    EXPECT_TRUE(result.value());
}

TEST_P(Async, CallThatFailsAtOnceStillNeverCompletesInline) {
    const RLock lock = newLock();
    Received<Lease> onExecutor;
    asio::post(ioContext, [&] {
        lock.acquire(FixedLease{0s}, asio::bind_executor(ioContext, onExecutor.handler()));
        EXPECT_FALSE(onExecutor.arrivesWithin(0ms));
    });
    ioContext.run();
    EXPECT_TRUE(onExecutor.code() == errc::invalidArgument);

    Received<> onPool;
    Lease{}.release(onPool.handler());
    EXPECT_TRUE(onPool.code() == errc::notOwner);
    EXPECT_NE(onPool.thread(), std::this_thread::get_id());
}

TEST_P(Async, CallAfterShutdownCompletesWithClosed) {
    Client& client = connect(defaults());
    const RLock lock = client.getLock(lockName);
    client.shutdown();
    Received<Lease> result;
    lock.acquire(result.handler());
    EXPECT_TRUE(result.code() == errc::closed);
    EXPECT_NE(result.thread(), std::this_thread::get_id());
}

TEST_P(Async, GrantWhoseHandlerIsDiscardedIsReleased) {
    newLock().acquire(asio::bind_executor(StubExecutor{.runsHandlers = false}, Received<Lease>{}.handler()));
    EXPECT_TRUE(eventually([&] { return redis().callsOf("hdel") == 1; }));
    EXPECT_FALSE(isStored());
}

TEST_P(Async, EveryTypeOfCancellationAbortsAWait) {
    storeForeignHold();
    const RLock lock = newLock();
    using enum asio::cancellation_type;
    for (const asio::cancellation_type type : {terminal, partial, total}) {
        asio::cancellation_signal signal;
        Received<Lease> result;
        lock.tryAcquire(patience, asio::bind_cancellation_slot(signal.slot(), result.handler()));
        signal.emit(none);
        EXPECT_FALSE(result.arrivesWithin(100ms));
        signal.emit(type);
        EXPECT_TRUE(result.arrivesWithin(promptly));
        EXPECT_TRUE(result.code() == asio::error::operation_aborted && !result.value());
        signal.emit(type);  // too late, and harmless
    }
    deleteKey();
}

TEST_P(Async, CancelledAsTheGrantArrivesGivesAHoldOrAnError) {
    const RLock lock = newLock();
    for (int round = 0; round < 200; ++round) {
        asio::cancellation_signal signal;
        Received<Lease> result;
        lock.acquire(asio::bind_cancellation_slot(signal.slot(), result.handler()));
        std::this_thread::sleep_for(round * 3us);
        signal.emit(asio::cancellation_type::terminal);
        EXPECT_NE(static_cast<bool>(result.value()), result.code() == asio::error::operation_aborted) << round;
    }
    EXPECT_TRUE(newLock().tryAcquire(promptly));
}

TEST_P(Async, WakeUpPassesToTheNextWaiterWhenTheFirstIsCancelled) {
    const RLock holder = newLock();
    const RLock lock = newLock();
    for (int round = 0; round < 40; ++round) {
        // Odd rounds are handed over inside the client; even ones are woken by a message.
        Lease lease = (round % 2 == 0 ? holder : lock).acquire();
        asio::cancellation_signal signal;
        lock.acquire(asio::bind_cancellation_slot(signal.slot(), Received<Lease>{}.handler()));
        Received<Lease> next;
        lock.acquire(next.handler());
        std::this_thread::sleep_for(5ms);
        lease = {};
        std::this_thread::sleep_for(round * 15us);
        signal.emit(asio::cancellation_type::terminal);
        ASSERT_TRUE(next.arrivesWithin(promptly) && next.value()) << round;
    }
}

TEST_P(Async, CrowdOnOneLockCostsAttemptsPerClientAndNotPerWaiter) {
    constexpr int crowd = 500;
    storeForeignHold();
    const RLock lock = newLock();
    int served = 0;
    for (int waiter = 0; waiter < crowd; ++waiter) {
        lock.tryAcquire(4 * patience, asio::bind_executor(ioContext, [&](error_code, Lease lease) {
                            if (lease) ++served;
                        }));
    }
    awaitSleepingWaiter();
    EXPECT_EQ(subscribers(), 1);

    const std::int64_t attemptsBefore = redis().callsOf("pttl");
    publish("0");
    awaitSleepingWaiter();
    EXPECT_LE(redis().callsOf("pttl") - attemptsBefore, 2);

    EXPECT_TRUE(newLock().forceUnlock());
    ioContext.run();
    EXPECT_EQ(served, crowd);
    EXPECT_LT(scriptCalls(), 3 * crowd);
}

TEST_P(Async, WaitsOnThousandsOfNamesAtOnce) {
    constexpr std::size_t count = 5000;
    const auto acquireAll = [](const Client& client) {
        std::vector<Received<Lease>> results(count);
        for (std::size_t index = 0; index < count; ++index) {
            client.getLock("name:" + std::to_string(index)).acquire(results[index].handler());
        }
        return results;
    };
    const auto isHeld = [](Received<Lease>& result) { return static_cast<bool>(result.value()); };

    std::vector<Received<Lease>> held = acquireAll(connect(defaults()));
    ASSERT_TRUE(std::ranges::all_of(held, isHeld));
    std::vector<Received<Lease>> waiting = acquireAll(connect(defaults()));
    EXPECT_TRUE(eventually([&] { return subscribedChannels().size() == count; }));
    held.clear();
    EXPECT_TRUE(std::ranges::all_of(waiting, isHeld));
}

TEST_P(Async, BurstSharesScriptCallsYetEachCallHasItsOwnResult) {
    constexpr std::size_t count = 300;
    const Client& client = connect(defaults());
    const auto nameOf = [](std::size_t index) { return "{t}" + std::to_string(index); };
    EXPECT_TRUE(client.getLock(nameOf(0)).tryAcquire());  // loads the script
    redis("{t}").run({"SET", nameOf(100), "another type"});
    storeForeignHold(60s, nameOf(200));

    std::vector<Received<Lease>> results(count);
    RedisServer& master = deployment().masterOf("{t}");
    master.pause();
    for (std::size_t index = 0; index < count; ++index) {
        client.getLock(nameOf(index)).tryAcquire(results[index].handler());
    }
    master.resume();
    for (std::size_t index = 0; index < count; ++index) {
        EXPECT_EQ(results[index].code() == errc::wrongType, index == 100) << index;
        EXPECT_EQ(!results[index].value(), index == 100 || index == 200) << index;
    }
    EXPECT_LT(scriptCalls(), count);
    deleteKey(nameOf(100));
    deleteKey(nameOf(200));
}

TEST_P(Async, HandlerThatThrowsIsLoggedAndDisturbsNoOtherCall) {
    Config config = defaults();
    config.threads = 1;
    const RLock lock = newLock(config);
    lock.acquire([](error_code, Lease) { throw std::runtime_error{"from the handler"}; });
    Received<Lease> next;
    lock.acquire(next.handler());
    EXPECT_TRUE(next.value());
    EXPECT_TRUE(eventually([&] { return log().warnedOf("from the handler"); }));
}

TEST_P(Async, ThreadsLimitsTheCallbackPoolAndAFullPoolDelaysNoRenewal) {
    Config config = withShortLease();
    config.threads = 3;
    const RLock lock = newLock(config);
    const Lease lease = lock.acquire();
    std::atomic<int> started = 0;
    std::atomic<bool> unblocked = false;
    std::vector<Received<bool>> results(5);
    for (Received<bool>& result : results) {
        lock.isLocked([&, finish = result.handler()](error_code code, bool locked) mutable {
            ++started;
            finish(code, eventually([&] { return unblocked.load(); }) && locked);
        });
    }
    EXPECT_TRUE(eventually([&] { return started == 3; }));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return started == 3 && lease && lock.isLocked(); }));
    unblocked = true;
    for (Received<bool>& result : results) EXPECT_TRUE(result.value());
}

TEST_P(Async, HandlerOnThePoolMayBlockOnTheClientAndThenDestroyIt) {
    storeForeignHold();
    auto client = std::make_unique<Client>(Client::create(defaults()));
    const RLock lock = client->getLock(lockName);
    Received<Lease> pending;
    lock.acquire(pending.handler());

    Received<bool> done;
    lock.isLocked([&, finish = done.handler()](error_code code, bool) mutable {
        const bool locked = lock.isLocked();
        client.reset();
        finish(code, locked);
    });
    EXPECT_TRUE(done.value());
    EXPECT_TRUE(pending.code() == errc::closed);
    deleteKey();
}

TEST_P(Async, ContextDestroyedBeforeTheClientDropsItsHandlersAndCancelsTheirCalls) {
    storeForeignHold();
    const RLock lock = newLock();
    const auto captured = std::make_shared<bool>(false);
    {
        asio::io_context shortLived;
        lock.acquire(asio::bind_executor(shortLived, [captured](error_code, const Lease&) { *captured = true; }));
        awaitSleepingWaiter();
    }
    EXPECT_EQ(captured.use_count(), 1);
    EXPECT_FALSE(*captured);
    EXPECT_TRUE(eventually([&] { return subscribers() == 0; }));
    deleteKey();
}

TEST_P(Async, OnAnIoThreadBlockingCallsFailAtOnceAndShutdownIsSafe) {
    storeForeignHold();
    Client& client = connect(defaults());
    const RLock lock = client.getLock(lockName);
    Received<> done;
    lock.tryAcquire(aWhile,
                    asio::bind_executor(StubExecutor{}, [&, finish = done.handler()](error_code code, Lease) mutable {
                        EXPECT_TRUE(failsWith(errc::wouldDeadlock, [&] { lock.lock(); }));
                        EXPECT_TRUE(failsWith(errc::wouldDeadlock, [&] { return lock.isLocked(); }));
                        client.shutdown();
                        finish(code);
                    }));
    EXPECT_FALSE(done.code());
    EXPECT_TRUE(client.isShutdown());
    deleteKey();
}

TEST_P(Async, MaxPendingCallsRefusesCallsButNeverRenewalsOrReleases) {
    storeForeignHold();
    Config config = withShortLease();
    config.maxPendingCalls = 4;
    const Client& client = connect(config);
    const RLock lock = client.getLock(lockName);
    Lease released = client.getLock("released").acquire();
    Lease dropped = client.getLock("dropped").acquire(FixedLease{10min});
    std::vector<Received<Lease>> waiters(config.maxPendingCalls);
    for (Received<Lease>& waiter : waiters) lock.acquire(waiter.handler());

    Received<Lease> refused;
    lock.acquire(refused.handler());
    EXPECT_TRUE(refused.code() == errc::queueFull);
    EXPECT_TRUE(failsWith(errc::queueFull, [&] { return lock.isLocked(); }));
    EXPECT_TRUE(throughout(shortLease + aWhile, [&] { return released && isStored("released"); }));
    released.release();
    dropped = {};
    EXPECT_TRUE(eventually([&] { return !isStored("dropped"); }));

    deleteKey();
    for (Received<Lease>& waiter : waiters) EXPECT_TRUE(std::exchange(waiter.value(), {}));
    EXPECT_FALSE(lock.isLocked());
}

using AsyncBacklog = SingleServerTest;

TEST_F(AsyncBacklog, SpreadsOverAtMostIoThreadsConnections) {
    Config config = viaProxy(defaults(), patience);
    for (const std::size_t ioThreads : {1U, 3U}) {
        config.ioThreads = ioThreads;
        const std::string prefix = "backlog" + std::to_string(ioThreads) + ":";
        const auto connectionsUsed = [&] { return proxy().connectionsThatSent(prefix); };
        const Client client = Client::create(config);
        proxy().injectIntoOpenConnections({Flow::replies, Effect::hold});
        std::vector<Received<bool>> results(2000);
        for (std::size_t index = 0; index < results.size(); ++index) {
            client.getLock(prefix + std::to_string(index)).isLocked(results[index].handler());
        }
        EXPECT_TRUE(eventually([&] { return connectionsUsed() >= std::min<std::size_t>(ioThreads, 2); }));
        EXPECT_TRUE(throughout(aWhile, [&] { return connectionsUsed() <= ioThreads; }));
        proxy().heal();
        for (Received<bool>& result : results) EXPECT_FALSE(result.code());
    }
}

}  // namespace
}  // namespace kvlease::test
