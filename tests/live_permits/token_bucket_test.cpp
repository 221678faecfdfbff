#include "live_permits/fixture.hpp"

#include <array>
#include <atomic>

namespace kvlease::test {
namespace {

using TokenBucket = PermitContract;
KVLEASE_ON_EVERY_TOPOLOGY(TokenBucket);

TEST_P(TokenBucket, AnswersAllowedRemainingAndRetryAfterInOneCallOnOneKey) {
    const RTokenBucket bucket = newBucket(slowRefill(5));
    EXPECT_EQ(bucket.tryAcquire(0).remaining, 5);
    EXPECT_TRUE(storedKeys().empty());

    const std::int64_t callsBefore = scriptCalls();
    const RateDecision allowed = bucket.tryAcquire(3);
    EXPECT_TRUE(allowed && allowed.remaining == 2 && allowed.retryAfter == 0ms);
    const RateDecision refused = bucket.tryAcquire(4);
    EXPECT_TRUE(!refused && refused.remaining == 2);
    EXPECT_TRUE(refused.retryAfter > 119min && refused.retryAfter <= 2h);
    EXPECT_EQ(scriptCalls() - callsBefore, 2);
    EXPECT_EQ(storedKeys(), std::vector{objectName});
    EXPECT_TRUE(storedTimeToLive(objectName) > 179min && storedTimeToLive(objectName) <= 3h + 2ms);

    const RateDecision last = newBucket(slowRefill(5)).tryAcquire(2);
    EXPECT_TRUE(last && last.remaining == 0);
    EXPECT_FALSE(bucket.tryAcquire());
}

TEST_P(TokenBucket, RefillsSteadilyUpToItsBurstAndThenHasNoKey) {
    const RTokenBucket bucket = newBucket({.rate = 20, .burst = 4});
    const Stopwatch watch;
    bucket.acquire(4);
    bucket.acquire();
    EXPECT_TRUE(watch.elapsed() >= 50ms);
    EXPECT_TRUE(bucket.tryAcquire(3, promptly));
    EXPECT_TRUE(watch.elapsed() >= 200ms);

    const RateDecision decision = bucket.tryAcquire(4);
    std::this_thread::sleep_for(decision.retryAfter);
    EXPECT_TRUE(decision || bucket.tryAcquire(4));
    EXPECT_TRUE(eventually([&] { return !bucket.isExists(); }, promptly));
    EXPECT_EQ(bucket.tryAcquire(0).remaining, 4);
}

TEST_P(TokenBucket, TakesANewLimitAtOnce) {
    newBucket(slowRefill(5)).acquire(5);
    EXPECT_TRUE(newBucket({.rate = 50, .burst = 5}).tryAcquire(promptly));
}

TEST_P(TokenBucket, NeverAllowsMoreThanItsBurstAndRefill) {
    const TokenRate limit{.rate = 1, .interval = 2ms, .burst = 50};
    const std::array buckets{newBucket(limit), newBucket(limit)};
    std::atomic<std::int64_t> allowed = 0;
    const Stopwatch watch;
    onThreads(6, [&](int thread) {
        const RTokenBucket& bucket = buckets.at(static_cast<std::size_t>(thread % 2));
        while (allowed < 4 * limit.burst) {
            if (thread < 3 ? bucket.tryAcquire().allowed : bucket.tryAcquire(5ms)) ++allowed;
        }
    });
    EXPECT_LE(allowed, limit.burst + watch.elapsed() / 2ms);
}

TEST_P(TokenBucket, WaiterThatTimesOutOrIsStoppedTakesNothing) {
    const RTokenBucket bucket = newBucket(slowRefill(2));
    bucket.acquire();
    EXPECT_FALSE(bucket.tryAcquire(2, 50ms));
    const std::stop_source stop;
    auto waiter = takeInBackground(bucket, 2, stop.get_token());
    EXPECT_TRUE(keepsWaiting(waiter));
    stop.request_stop();
    EXPECT_TRUE(answersPromptly(waiter, false));
    EXPECT_FALSE(bucket.tryAcquire(stop.get_token()));
    EXPECT_EQ(bucket.tryAcquire(0).remaining, 1);
}

TEST_P(TokenBucket, ExpiresAndUnlinks) {
    const RTokenBucket bucket = newBucket(slowRefill(2));
    expectToExpireAndUnlink(bucket, [&] { bucket.acquire(2); });
}

TEST_P(TokenBucket, RefusesBadInputAndChangesNothing) {
    const Client& client = connect(defaults());
    const auto isRefused = [&](const TokenRate& limit, std::string_view cause) {
        return failsWith(errc::invalidArgument, [&] { return client.getTokenBucket(objectName, limit); }, cause);
    };
    EXPECT_TRUE(isRefused({}, "rate"));
    EXPECT_TRUE(isRefused({.rate = 1, .interval = 0s}, "interval"));
    EXPECT_TRUE(isRefused({.rate = 1, .burst = 0}, "burst"));
    EXPECT_TRUE(isRefused({.rate = 1, .interval = 24h, .burst = 101}, "100 days"));

    const RTokenBucket bucket = newBucket(slowRefill(2));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return bucket.tryAcquire(3); }, "burst of 2"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { bucket.acquire(3); }, "burst of 2"));
    EXPECT_TRUE(failsWith(errc::invalidArgument, [&] { return bucket.tryAcquire(-1); }, "tokens"));
    EXPECT_FALSE(bucket.isExists());

    for (const std::string value : {"7", "some other text", "12345678"}) {
        store().run({"SET", objectName, value});
        EXPECT_TRUE(failsWith(errc::wrongType, [&] { return bucket.tryAcquire(); }, "token bucket")) << value;
        EXPECT_EQ(store().run({"GET", objectName}).at(0), value);
    }
}

}  // namespace
}  // namespace kvlease::test
