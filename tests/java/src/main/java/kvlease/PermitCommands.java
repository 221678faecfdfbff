package kvlease;

import static java.util.Map.entry;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Map;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RSemaphore;
import org.redisson.api.RateLimiterConfig;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;

/**
 * The {@link Peer} commands for both semaphores, the latch and the rate limiter. Each is a method of the object, and
 * answers its result or {@code ok}.
 *
 * <pre>
 * semaphore.{trySetPermits,acquire,tryAcquire,release} NAME PERMITS     semaphore.availablePermits NAME
 * permits.acquire NAME [LEASE]                                          permits.getPermits NAME
 * permits.{tryRelease,getLeaseTime} NAME ID                             permits.updateLeaseTime NAME ID LEASE
 * latch.trySetCount NAME COUNT                                          latch.{countDown,await,getCount,delete} NAME
 * limiter.trySetRate NAME TYPE RATE INTERVAL                            limiter.getConfig NAME: TYPE RATE INTERVAL
 * limiter.{acquire,tryAcquire,release} NAME PERMITS                     limiter.{availablePermits,delete} NAME
 * </pre>
 */
final class PermitCommands {
    private interface Action {
        void run(Words words) throws InterruptedException;
    }

    private final RedissonClient redisson;

    PermitCommands(RedissonClient redisson) {
        this.redisson = redisson;
    }

    Map<String, Command> byName() {
        return Map.<String, Command>ofEntries(
                entry("semaphore.trySetPermits", words -> semaphore(words).trySetPermits(words.nextInt())),
                entry("semaphore.acquire", ok(words -> semaphore(words).acquire(words.nextInt()))),
                entry("semaphore.tryAcquire", words -> semaphore(words).tryAcquire(words.nextInt())),
                entry("semaphore.release", ok(words -> semaphore(words).release(words.nextInt()))),
                entry("semaphore.availablePermits", words -> semaphore(words).availablePermits()),
                entry("permits.acquire", this::acquirePermit),
                entry("permits.tryRelease", words -> permits(words).tryRelease(words.next())),
                entry("permits.getLeaseTime", words -> permits(words).getLeaseTime(words.next())),
                entry("permits.updateLeaseTime",
                        words -> permits(words).updateLeaseTime(words.next(), words.nextInt(), MILLISECONDS)),
                entry("permits.getPermits", words -> permits(words).getPermits()),
                entry("latch.trySetCount", words -> latch(words).trySetCount(words.nextInt())),
                entry("latch.countDown", ok(words -> latch(words).countDown())),
                entry("latch.await", ok(words -> latch(words).await())),
                entry("latch.getCount", words -> latch(words).getCount()),
                entry("latch.delete", words -> latch(words).delete()),
                entry("limiter.trySetRate", this::trySetRate),
                entry("limiter.getConfig", this::getConfig),
                entry("limiter.acquire", ok(words -> limiter(words).acquire(words.nextInt()))),
                entry("limiter.tryAcquire", words -> limiter(words).tryAcquire(words.nextInt())),
                entry("limiter.release", ok(words -> limiter(words).release(words.nextInt()))),
                entry("limiter.availablePermits", words -> limiter(words).availablePermits()),
                entry("limiter.delete", words -> limiter(words).delete()));
    }

    private static Command ok(Action action) {
        return words -> {
            action.run(words);
            return Command.OK;
        };
    }

    private RSemaphore semaphore(Words words) {
        return redisson.getSemaphore(words.next());
    }

    private RPermitExpirableSemaphore permits(Words words) {
        return redisson.getPermitExpirableSemaphore(words.next());
    }

    private RCountDownLatch latch(Words words) {
        return redisson.getCountDownLatch(words.next());
    }

    private RRateLimiter limiter(Words words) {
        return redisson.getRateLimiter(words.next());
    }

    private String acquirePermit(Words words) throws InterruptedException {
        RPermitExpirableSemaphore semaphore = permits(words);
        return words.hasNext() ? semaphore.acquire(words.nextInt(), MILLISECONDS) : semaphore.acquire();
    }

    private boolean trySetRate(Words words) {
        return limiter(words)
                .trySetRate(RateType.valueOf(words.next()), words.nextInt(), Duration.ofMillis(words.nextInt()));
    }

    private String getConfig(Words words) {
        RateLimiterConfig config = limiter(words).getConfig();
        return config.getRateType() + " " + config.getRate() + " " + config.getRateInterval();
    }
}
