// Completion tokens and their cancellation, and the crowds that only asynchronous calls can make.

#include "live/received.hpp"
#include "live_permits/fixture.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>

#include <atomic>

namespace kvlease::test {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

template <class... Value>
class Cancellable {
public:
    [[nodiscard]] auto handler() { return asio::bind_cancellation_slot(signal_.slot(), received_.handler()); }
    void cancel() { signal_.emit(asio::cancellation_type::terminal); }

    [[nodiscard]] error_code code() { return received_.code(); }
    [[nodiscard]] auto value() {
        EXPECT_FALSE(code()) << code().message();
        return std::move(received_.value());
    }

private:
    asio::cancellation_signal signal_;
    Received<Value...> received_;
};

/// Counts the handlers that were answered true.
class Crowd {
public:
    [[nodiscard]] auto handler() const {
        return [served = served_](error_code /*code*/, bool answer) { *served += answer ? 1 : 0; };
    }
    [[nodiscard]] bool reaches(int count) const {
        return eventually([&] { return *served_ == count; });
    }

private:
    std::shared_ptr<std::atomic<int>> served_ = std::make_shared<std::atomic<int>>();
};

class AsyncPermits : public PermitContract {
protected:
    Cancellable<> done;
    Cancellable<bool> flag;
    Cancellable<std::int64_t> number;
    Cancellable<Lease> lease;
};
KVLEASE_ON_EVERY_TOPOLOGY(AsyncPermits);

TEST_P(AsyncPermits, ServeTheSemaphore) {
    const RSemaphore semaphore = newSemaphore();
    semaphore.acquire(2, done.handler());
    semaphore.trySetPermits(3, flag.handler());
    EXPECT_TRUE(flag.value());
    EXPECT_FALSE(done.code());
    semaphore.tryAcquire(2, 20ms, flag.handler());
    EXPECT_FALSE(flag.value());
    semaphore.release(done.handler());
    EXPECT_FALSE(done.code());
    semaphore.addPermits(2, done.handler());
    EXPECT_FALSE(done.code());
    semaphore.releaseIfExists(1, flag.handler());
    EXPECT_TRUE(flag.value());
    semaphore.availablePermits(number.handler());
    EXPECT_EQ(number.value(), 5);
    semaphore.drainPermits(number.handler());
    EXPECT_EQ(number.value(), 5);
    semaphore.release(-1, done.handler());
    EXPECT_TRUE(done.code() == errc::invalidArgument);

    semaphore.expire(1h, flag.handler());
    EXPECT_TRUE(flag.value());
    semaphore.unlink(flag.handler());
    EXPECT_TRUE(flag.value());
    semaphore.isExists(flag.handler());
    EXPECT_FALSE(flag.value());
}

TEST_P(AsyncPermits, ServeLeasedPermits) {
    const RPermitExpirableSemaphore semaphore = newLeasedPermits();
    semaphore.acquire(FixedLease{1min}, lease.handler());
    semaphore.setPermits(2, done.handler());
    EXPECT_FALSE(done.code());
    const Lease first = lease.value();
    const std::string id = onlyIdOf(first);
    semaphore.tryAcquire(2, 20ms, lease.handler());
    EXPECT_FALSE(lease.value());
    semaphore.acquiredPermits(number.handler());
    EXPECT_EQ(number.value(), 1);

    semaphore.updateLeaseTime(id, 1h, flag.handler());
    EXPECT_TRUE(flag.value());
    Cancellable<std::optional<std::chrono::milliseconds>> left;
    semaphore.getLeaseTime(id, left.handler());
    EXPECT_TRUE(left.value() > 59min);
    semaphore.tryRelease(id, flag.handler());
    EXPECT_TRUE(flag.value());
    semaphore.release(id, done.handler());
    EXPECT_TRUE(done.code() == errc::notOwner);

    semaphore.tryAcquire(2, lease.handler());
    lease.value().release(done.handler());
    EXPECT_FALSE(done.code());
    EXPECT_EQ(storedCount(), 2);
}

TEST_P(AsyncPermits, ServeTheLatch) {
    const RCountDownLatch latch = newLatch();
    latch.trySetCount(1, flag.handler());
    EXPECT_TRUE(flag.value());
    Cancellable<> opened;
    latch.await(opened.handler());
    latch.await(20ms, flag.handler());
    EXPECT_FALSE(flag.value());
    latch.getCount(number.handler());
    EXPECT_EQ(number.value(), 1);
    latch.countDown(done.handler());
    EXPECT_FALSE(done.code());
    EXPECT_FALSE(opened.code());
}

TEST_P(AsyncPermits, ServeBothLimiters) {
    const RRateLimiter limiter = newLimiter();
    limiter.acquire(done.handler());
    EXPECT_TRUE(done.code() == errc::notConfigured);
    limiter.trySetRate(RateType::overall, 3, 1h, flag.handler());
    EXPECT_TRUE(flag.value());
    limiter.tryAcquire(3, flag.handler());
    EXPECT_TRUE(flag.value());
    limiter.release(1, done.handler());
    EXPECT_FALSE(done.code());
    limiter.availablePermits(number.handler());
    EXPECT_EQ(number.value(), 1);
    limiter.setRate(RateType::perClient, 4, 1min, 1h, done.handler());
    EXPECT_FALSE(done.code());
    Cancellable<std::optional<RateLimiterConfig>> config;
    limiter.getConfig(config.handler());
    EXPECT_TRUE(config.value() == (RateLimiterConfig{RateType::perClient, 4, 1min, 1h}));
    limiter.unlink();

    const RTokenBucket bucket = newBucket(slowRefill(3));
    bucket.acquire(done.handler());
    EXPECT_FALSE(done.code());
    Cancellable<RateDecision> decision;
    bucket.tryAcquire(decision.handler());
    EXPECT_EQ(decision.value().remaining, 1);
}

TEST_P(AsyncPermits, CancellationAbortsEveryKindOfWait) {
    const auto isAborted = [](auto& received) {
        std::this_thread::sleep_for(20ms);
        received.cancel();
        return received.code() == asio::error::operation_aborted;
    };
    newSemaphore().acquire(done.handler());
    EXPECT_TRUE(isAborted(done));
    newLeasedPermits().acquire(lease.handler());
    EXPECT_TRUE(isAborted(lease));

    const RCountDownLatch latch = newLatch();
    latch.trySetCount(1);
    latch.await(patience, flag.handler());
    EXPECT_TRUE(isAborted(flag));
    latch.unlink();

    const RTokenBucket bucket = newBucket(slowRefill(1));
    bucket.acquire();
    bucket.acquire(done.handler());
    EXPECT_TRUE(isAborted(done));
    bucket.unlink();

    const RRateLimiter limiter = newLimiter();
    limiter.setRate(RateType::overall, 1, 1h);
    limiter.acquire();
    limiter.acquire(done.handler());
    EXPECT_TRUE(isAborted(done));
}

TEST_P(AsyncPermits, CancelledAsTheGrantArrivesIsChargedOnlyIfItSucceeds) {
    constexpr int rounds = 100;
    const auto countGrants = [&](const detail::PermitSource& source) {
        int grants = 0;
        for (int round = 0; round < rounds; ++round) {
            source.acquire(done.handler());
            std::this_thread::sleep_for(round * 4us);
            done.cancel();
            grants += done.code() ? 0 : 1;
        }
        return grants;
    };
    const Client& client = connect(defaults());

    const RSemaphore semaphore = unlinkedAfterwards(client.getSemaphore("semaphore"));
    semaphore.trySetPermits(rounds);
    int left = rounds - countGrants(semaphore);
    EXPECT_TRUE(eventually([&] { return semaphore.availablePermits() == left; }));

    const RRateLimiter limiter = unlinkedAfterwards(client.getRateLimiter("limiter"));
    limiter.setRate(RateType::overall, rounds, 1h);
    left = rounds - countGrants(limiter);
    EXPECT_TRUE(eventually([&] { return limiter.availablePermits() == left; }));

    const RTokenBucket bucket = newBucket(slowRefill(rounds));
    left = rounds - countGrants(bucket);
    EXPECT_EQ(bucket.tryAcquire(0).remaining, left);
}

TEST_P(AsyncPermits, CrowdOnASemaphoreCostsAttemptsPerPermitAndNotPerWaiter) {
    const RSemaphore giver = newSemaphore();
    const RSemaphore taker = newSemaphore();
    const Crowd crowd;
    for (int waiter = 0; waiter < 500; ++waiter) taker.tryAcquire(patience, crowd.handler());
    awaitSleeperOn(semaphoreChannel);

    const std::int64_t before = store().callsOf("get");
    giver.release(2);
    EXPECT_TRUE(crowd.reaches(2));
    awaitSleeperOn(semaphoreChannel);
    EXPECT_LE(store().callsOf("get") - before, 10);
    giver.release(498);
    EXPECT_TRUE(crowd.reaches(500));
}

TEST_P(AsyncPermits, CrowdOnALatchReturnsThoughItIsSetAgainAtOnce) {
    const RCountDownLatch latch = newLatch();
    const RCountDownLatch watcher = newLatch();
    latch.trySetCount(1);
    const Crowd crowd;
    for (int waiter = 0; waiter < 500; ++waiter) watcher.await(patience, crowd.handler());
    awaitSleeperOn(latchChannel);
    latch.countDown();
    latch.trySetCount(1);
    EXPECT_TRUE(crowd.reaches(500));
}

using BurstOfGrants = WithObjects<SingleServerTest>;

TEST_F(BurstOfGrants, ComesBackWholeHoweverLong) {
    constexpr int rate = 20'000;
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(RateType::overall, rate, 1h);
    const Crowd crowd;
    for (int sent = 1; sent <= rate; ++sent) {
        limiter.tryAcquire(crowd.handler());
        if (sent % 2000 == 0) {
            ASSERT_TRUE(crowd.reaches(sent));
        }
    }
    EXPECT_FALSE(limiter.tryAcquire());

    limiter.updateRate(RateType::overall, rate, 1ms);
    std::this_thread::sleep_for(5ms);
    EXPECT_TRUE(limiter.tryAcquire());
    EXPECT_GT(store().number({"ZCARD", logKey}), rate / 2) << "one small request cleaned up everything";
    std::this_thread::sleep_for(5ms);
    EXPECT_TRUE(limiter.tryAcquire(rate));
    EXPECT_EQ(store().number({"ZCARD", logKey}), 1);
}

}  // namespace
}  // namespace kvlease::test
