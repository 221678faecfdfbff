// Semaphores, the latch and the rate limiters.

#include "operations/benchmarks.hpp"
#include "operations/drivers.hpp"
#include "operations/holding.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace kvlease::bench {
namespace {

/// More than any run uses up.
constexpr std::int64_t plenty = 1'000'000'000;

Cycle onSemaphore(const Caller& caller) {
    const RSemaphore semaphore = caller.client.getSemaphore(caller.name());
    semaphore.trySetPermits(1);
    return {step([=](auto token) { return semaphore.acquire(token); }), step([=](auto token) {
                caller.workAlone();
                return semaphore.release(token);
            })};
}

Cycle onPermitSemaphore(const Caller& caller) {
    const RPermitExpirableSemaphore semaphore = caller.client.getPermitExpirableSemaphore(caller.name());
    semaphore.trySetPermits(1);
    return leasing([=](auto token) { return semaphore.acquire(token); }, [=](const Lease&) { caller.workAlone(); });
}

Cycle onLatch(const Caller& caller) {
    const RCountDownLatch latch = caller.client.getCountDownLatch(caller.name());
    const Step countDown = step([=](auto token) { return latch.countDown(token); });
    if (caller.run.shape.shared) {
        latch.trySetCount(plenty);
        return {countDown};
    }
    return {step([=](auto token) { return latch.trySetCount(1, token); }, is(true)), countDown,
            step([=](auto token) { return latch.await(token); })};
}

/// The interval is short, so that even a short run sees grants expire as fast as they are made.
Cycle onRateLimiter(const Caller& caller) {
    const RRateLimiter limiter = caller.client.getRateLimiter(caller.name());
    limiter.trySetRate(RateType::overall, plenty, std::chrono::milliseconds{10});
    return {step([=](auto token) { return limiter.tryAcquire(token); }, is(true))};
}

/// One token takes 86 s to come back, so a bucket's key lives at least that long.
RTokenBucket bucketOf(const Caller& caller, std::size_t tenant) {
    return caller.client.getTokenBucket(caller.run.keyPrefix + "tenant:" + std::to_string(tenant),
                                        {.rate = 1000, .interval = std::chrono::days{1}});
}

Cycle onScatteredTenants(const Caller& caller) {
    const auto tenants = std::make_shared<Scatter>(caller);
    return {step([=](auto token) { return bucketOf(caller, tenants->next()).tryAcquire(token); },
                 [](const RateDecision& decision) { return decision.allowed; })};
}

Cycle onEveryTenant(const Caller& caller) {
    return {{[caller] {
        forEachInParallel(caller.run.shape.elements, [&](std::size_t tenant) {
            require(bucketOf(caller, tenant).tryAcquire().allowed, "a tenant was refused");
        });
    }}};
}

}  // namespace

void addSynchronizers(Suite& suite) {
    suite.addOperation("semaphore", repeating(onSemaphore));
    suite.addOperation("permitSemaphore", repeating(onPermitSemaphore));
    suite.addOperation("latch", repeating(onLatch));
    suite.addOperation("rateLimiter", repeating(onRateLimiter));
    suite.addOperation("tenants", repeating(onScatteredTenants));
    suite.addOperation("everyTenant", repeating(onEveryTenant));
}

}  // namespace kvlease::bench
