import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RFuture;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RSemaphore;
import org.redisson.api.RateType;

/** Redisson's counterparts of operations/synchronizers.cpp. */
final class SynchronizerOperations {
    private static final long PLENTY = 1_000_000_000;
    /** kvlease's default. Redisson does not renew a permit. */
    private static final long PERMIT_LEASE_SECONDS = 30;
    private static final int TENANTS_AT_ONCE = 500;

    private SynchronizerOperations() {}

    static void addTo(Operations operations) {
        operations.put("semaphore", SynchronizerOperations::semaphore);
        operations.put("permitSemaphore", SynchronizerOperations::permitSemaphore);
        operations.put("latch", SynchronizerOperations::latch);
        operations.put("rateLimiter", SynchronizerOperations::rateLimiter);
        operations.put("tenants", SynchronizerOperations::scatteredTenants);
        operations.put("everyTenant", caller -> {
            setUpTenants(caller);
            return Cycle.blocking(() -> forEachTenant(caller, RRateLimiter::tryAcquireAsync));
        });
    }

    private static Cycle semaphore(Caller caller) {
        RSemaphore semaphore = caller.redisson().getSemaphore(caller.name());
        semaphore.trySetPermits(1);
        return new Cycle(Operations.waiting(semaphore::acquire), semaphore::acquireAsync)
                .then(new Cycle(semaphore::release, semaphore::releaseAsync).after(caller::workAlone));
    }

    private static Cycle permitSemaphore(Caller caller) {
        RPermitExpirableSemaphore semaphore = caller.redisson().getPermitExpirableSemaphore(caller.name());
        semaphore.trySetPermits(1);
        var permit = new AtomicReference<String>();
        Cycle acquire = Cycle.checked(
                Operations.unchecked(() -> semaphore.acquire(PERMIT_LEASE_SECONDS, TimeUnit.SECONDS)),
                () -> semaphore.acquireAsync(PERMIT_LEASE_SECONDS, TimeUnit.SECONDS), id -> {
                    permit.set(id);
                    return id != null;
                });
        return acquire.then(new Cycle(() -> semaphore.release(permit.get()), () -> semaphore.releaseAsync(permit.get()))
                .after(caller::workAlone));
    }

    private static Cycle latch(Caller caller) {
        RCountDownLatch latch = caller.redisson().getCountDownLatch(caller.name());
        var countDown = new Cycle(latch::countDown, latch::countDownAsync);
        if (caller.run().shared()) {
            latch.trySetCount(PLENTY);
            return countDown;
        }
        return Cycle.checked(() -> latch.trySetCount(1), () -> latch.trySetCountAsync(1), Cycle.is(true))
                .then(countDown).then(new Cycle(Operations.waiting(latch::await), latch::awaitAsync));
    }

    private static Cycle rateLimiter(Caller caller) {
        RRateLimiter limiter = caller.redisson().getRateLimiter(caller.name());
        limiter.trySetRate(RateType.OVERALL, PLENTY, Duration.ofMillis(10));
        return Cycle.checked(limiter::tryAcquire, limiter::tryAcquireAsync, Cycle.is(true));
    }

    private static Cycle scatteredTenants(Caller caller) {
        setUpTenants(caller);
        IntSupplier tenants = caller.scatter();
        return Cycle.checked(() -> limiterOf(caller, tenants.getAsInt()).tryAcquire(),
                () -> limiterOf(caller, tenants.getAsInt()).tryAcquireAsync(), Cycle.is(true));
    }

    /** Without a keep-alive time, which would cost Redisson time and memory. */
    private static void setUpTenants(Caller caller) {
        if (caller.index() == 0 && !limiterOf(caller, caller.run().elements() - 1).isExists()) {
            forEachTenant(caller, limiter -> limiter.trySetRateAsync(RateType.OVERALL, 1000, Duration.ofDays(1)));
        }
    }

    private static RRateLimiter limiterOf(Caller caller, int tenant) {
        return caller.redisson().getRateLimiter(caller.run().keyPrefix() + "tenant:" + tenant);
    }

    private static void forEachTenant(Caller caller, Function<RRateLimiter, RFuture<Boolean>> succeeds) {
        int count = caller.run().elements();
        for (int first = 0; first < count; first += TENANTS_AT_ONCE) {
            for (CompletableFuture<Boolean> answer : IntStream.range(first, Math.min(first + TENANTS_AT_ONCE, count))
                    .mapToObj(tenant -> succeeds.apply(limiterOf(caller, tenant)).toCompletableFuture()).toList()) {
                Cycle.require(answer.join());
            }
        }
    }
}
