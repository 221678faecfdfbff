#include "live_permits/fixture.hpp"

#include <array>
#include <mutex>

namespace kvlease::test {
namespace {

using enum RateType;

class RateLimiter : public PermitContract {
protected:
    [[nodiscard]] std::int64_t storedGrants() { return store().number({"ZCARD", logKey}); }
};
KVLEASE_ON_EVERY_TOPOLOGY(RateLimiter);

TEST_P(RateLimiter, SharesItsRateAmongClientsAndChargesNothingForARefusal) {
    const RRateLimiter limiter = newLimiter();
    const RRateLimiter other = newLimiter();
    EXPECT_TRUE(limiter.trySetRate(overall, 5, 1h));
    EXPECT_FALSE(other.trySetRate(perClient, 9, 1s));
    EXPECT_TRUE(other.getConfig() == (RateLimiterConfig{overall, 5, 1h, 0ms}));

    limiter.acquire();
    other.acquire(2);
    EXPECT_FALSE(limiter.tryAcquire(3));
    EXPECT_FALSE(limiter.tryAcquire(3, 50ms));
    EXPECT_TRUE(limiter.tryAcquire(0));
    EXPECT_EQ(other.availablePermits(), 2);
    EXPECT_EQ(store().number({"GET", valueKey}), 2);
    EXPECT_EQ(storedGrants(), 2);
    EXPECT_EQ(store().run({"ZRANGE", logKey, "0", "0"}).at(0).size(), 21U);
    EXPECT_TRUE(limiter.tryAcquire(2));
    EXPECT_FALSE(other.tryAcquire());
}

TEST_P(RateLimiter, PerClientGivesEachTheWholeRateAndFollowsAChangeByAnother) {
    const RRateLimiter limiter = newLimiter();
    const RRateLimiter other = newLimiter();
    limiter.setRate(perClient, 3, 1h);
    EXPECT_TRUE(limiter.tryAcquire(3) && other.tryAcquire(3));
    EXPECT_FALSE(limiter.tryAcquire() || other.tryAcquire());

    limiter.setRate(perClient, 10, 1h);
    EXPECT_EQ(limiter.availablePermits(), 10);
    EXPECT_EQ(other.availablePermits(), 7);
    limiter.setRate(perClient, 8, 1h);
    EXPECT_EQ(other.availablePermits(), 5);
}

TEST_P(RateLimiter, WaiterIsServedOnceEnoughGrantsHaveLeftTheWindow) {
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(overall, 2, aWhile);
    limiter.acquire();
    std::this_thread::sleep_for(100ms);
    const Stopwatch watch;
    limiter.acquire();
    newLimiter().acquire(2);
    EXPECT_TRUE(watch.elapsed() >= aWhile && watch.elapsed() < promptly);
    EXPECT_LT(scriptCalls(), 15);
}

TEST_P(RateLimiter, RateCanBeResetOrUpdatedAndPermitsGivenBack) {
    const RRateLimiter limiter = newLimiter();
    EXPECT_FALSE(limiter.updateRate(overall, 5, 1h));
    EXPECT_FALSE(limiter.isExists());
    limiter.setRate(overall, 5, 1h);
    limiter.acquire(5);
    limiter.setRate(overall, 6, 1h);
    limiter.acquire(4);
    EXPECT_TRUE(limiter.updateRate(overall, 2, 2h));
    EXPECT_EQ(limiter.availablePermits(), 0);
    limiter.release(3);
    EXPECT_EQ(limiter.availablePermits(), 1);

    auto waiter = takeInBackground(limiter, 2);
    EXPECT_TRUE(keepsWaiting(waiter));
    limiter.release(1);
    EXPECT_TRUE(answersPromptly(waiter));
    limiter.release(100);
    EXPECT_EQ(limiter.availablePermits(), 2);
    EXPECT_EQ(storedGrants(), 0);
}

TEST_P(RateLimiter, StoppedWaiterTakesNothing) {
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(overall, 2, 1h);
    limiter.acquire();
    std::stop_source stop;
    auto waiter = takeInBackground(limiter, 2, stop.get_token());
    await("its attempt", [&] { return store().callsOf("zscore") > 0; });
    stop.request_stop();
    EXPECT_TRUE(answersPromptly(waiter, false));
    EXPECT_TRUE(failsWith(errc::cancelled, [&] { limiter.acquire(stop.get_token()); }));
    EXPECT_EQ(limiter.availablePermits(), 1);
}

TEST_P(RateLimiter, ExpiresAndUnlinksWithItsUsage) {
    const RRateLimiter limiter = newLimiter();
    for (const RateType type : {overall, perClient}) {
        expectToExpireAndUnlink(limiter, [&] {
            limiter.setRate(type, 5, 1h);
            limiter.acquire();
        });
    }
}

TEST_P(RateLimiter, IdleStateExpires) {
    const Client& client = connect(defaults());
    for (int tenant = 0; tenant < 20; ++tenant) {
        const RRateLimiter oneOff = client.getRateLimiter("tenant:" + std::to_string(tenant));
        oneOff.trySetRate(overall, 5, 100ms, 1s);
        oneOff.acquire();
    }
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(perClient, 5, 100ms);
    limiter.acquire();
    EXPECT_TRUE(eventually([&] { return storedKeys() == std::vector{objectName}; }));
}

TEST_P(RateLimiter, KeepAliveTimeRestartsAtEachAttemptButNotAtAQuery) {
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(overall, 1, 1min, 1h);
    limiter.acquire();
    limiter.expire(10min);
    EXPECT_EQ(limiter.availablePermits(), 0);
    EXPECT_TRUE(limiter.remainTimeToLive() <= 10min);
    EXPECT_FALSE(limiter.tryAcquire());
    for (const std::string& key : {objectName, valueKey, logKey}) EXPECT_TRUE(storedTimeToLive(key) > 59min) << key;

    EXPECT_TRUE(limiter.updateRate(overall, 1, 1min));
    for (const std::string& key : {objectName, valueKey, logKey}) EXPECT_TRUE(storedTimeToLive(key) == -1ms) << key;
}

TEST_P(RateLimiter, WaiterKeepsItAliveThoughKeepAliveTimeIsOnlyTheInterval) {
    const RRateLimiter limiter = newLimiter();
    limiter.setRate(overall, 1, 1s, 1s);
    limiter.acquire();
    EXPECT_TRUE(limiter.tryAcquire(patience));
}

TEST_P(RateLimiter, RefusesBadInputAndChangesNothing) {
    const RRateLimiter limiter = newLimiter();
    EXPECT_TRUE(failsWith(errc::notConfigured, [&] { limiter.acquire(); }, "trySetRate"));
    EXPECT_TRUE(failsWith(errc::notConfigured, [&] { return limiter.tryAcquire(); }, objectName));
    EXPECT_TRUE(failsWith(errc::notConfigured, [&] { return limiter.availablePermits(); }));
    EXPECT_TRUE(failsWith(errc::notConfigured, [&] { limiter.release(1); }));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.setRate(overall, 0, 1s); }, "rate"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.setRate(overall, 1, 0s); }, "interval"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.setRate(overall, 1, 2s, 1s); }, "keepAliveTime"));
    EXPECT_FALSE(limiter.getConfig());
    EXPECT_TRUE(storedKeys().empty());

    limiter.setRate(overall, 3, 1h);
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.acquire(4); }, "rate of 3"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.acquire(-1); }, "permits"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { limiter.release(-1); }, "permits"));
    EXPECT_EQ(storedKeys(), std::vector{objectName});

    limiter.acquire(3);
    auto waiter = takeInBackground(limiter);
    EXPECT_TRUE(keepsWaiting(waiter));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return limiter.tryAcquire(4, promptly); }));
    limiter.release(1);
    EXPECT_TRUE(answersPromptly(waiter));
}

TEST_P(RateLimiter, NoWindowExceedsTheRateAndNoCapacityIsLost) {
    using Clock = std::chrono::steady_clock;
    struct Grant {
        Clock::time_point asked;
        Clock::time_point answered;
    };
    constexpr int rate = 20;
    constexpr auto interval = 100ms;
    const std::array limiters{newLimiter(), newLimiter(), newLimiter()};
    limiters[0].setRate(overall, rate, interval);

    std::mutex mutex;
    std::vector<Grant> grants;
    onThreads(6, [&](int thread) {
        const RRateLimiter& limiter = limiters.at(static_cast<std::size_t>(thread % 3));
        for (int granted = 0; granted < rate;) {
            const Clock::time_point asked = Clock::now();
            if (!limiter.tryAcquire(thread % 2 == 0 ? 0ms : 5ms)) continue;
            const Clock::time_point answered = Clock::now();
            const std::scoped_lock guard{mutex};
            grants.push_back({asked, answered});
            ++granted;
        }
    });

    for (const Grant& first : grants) {
        const auto isCertainlyInItsWindow = [&](const Grant& grant) {
            return grant.asked >= first.asked && grant.answered < first.asked + interval;
        };
        ASSERT_LE(std::ranges::count_if(grants, isCertainlyInItsWindow), rate);
    }
    EXPECT_TRUE(eventually([&] { return limiters[0].availablePermits() == rate; }));
}

}  // namespace
}  // namespace kvlease::test
