import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Redisson's counterparts of the operations in lock/. */
final class LockOperations {
    private static final Executor NEW_THREAD = task -> new Thread(task).start();
    /** An owner id that no thread has. Redisson asks the server about such a holder as it does about a remote one. */
    private static final long OTHER_OWNER = Long.MAX_VALUE;

    private final RedissonClient redisson;

    LockOperations(RedissonClient redisson) {
        this.redisson = redisson;
    }

    String measure(Run run) throws IOException, InterruptedException {
        return new Meter().measure(run, switch (run.operation()) {
            case "lock" -> onOwnLocks(run, LockOperations::lockAndUnlock);
            case "hotLock" -> onHotLock(run);
            case "lockAsync" -> asynchronously(run);
            case "reenter" -> reentering(run);
            case "tryLockBusy" -> onBusyLocks(run, lock -> !lock.tryLock());
            case "isLocked" -> onBusyLocks(run, RLock::isLocked);
            case "remainTimeToLive" -> onBusyLocks(run, lock -> lock.remainTimeToLive() > 0);
            case "forceUnlock" -> onOwnLocks(run, lock -> require(!lock.forceUnlock()));
            case "failover" -> throughFailover(run);
            default -> throw new IllegalArgumentException("unknown operation " + run.operation());
        });
    }

    private Meter.Caller onOwnLocks(Run run, Consumer<RLock> cycle) {
        return (index, stopwatch) -> inThread(run.ownName(index), lock -> stopwatch.repeat(() -> cycle.accept(lock)));
    }

    private Meter.Caller onHotLock(Run run) throws IOException {
        var work = new ExclusiveWork(run);
        return (index, stopwatch) ->
                inThread(run.sharedName(), lock -> stopwatch.repeat(() -> holding(lock, work::perform)));
    }

    private Meter.Caller reentering(Run run) {
        return (index, stopwatch) ->
                inThread(run.ownName(index), lock -> holding(lock, () -> stopwatch.repeat(() -> lockAndUnlock(lock))));
    }

    private Meter.Caller onBusyLocks(Run run, Predicate<RLock> answersRightly) {
        return (index, stopwatch) -> inThread(run.ownName(index), lock -> {
            lock.lockAsync(OTHER_OWNER).toCompletableFuture().join();
            stopwatch.repeat(() -> require(answersRightly.test(lock)));
            lock.unlockAsync(OTHER_OWNER).toCompletableFuture().join();
        });
    }

    private Meter.Caller throughFailover(Run run) {
        var tries = new AtomicLong();
        return (index, stopwatch) -> CompletableFuture.runAsync(() -> stopwatch.repeat(() -> {
            while (!succeeds(redisson.getLock(run.ownName(index) + "{failover}" + tries.incrementAndGet()))) {
                Thread.onSpinWait();
            }
        }), NEW_THREAD);
    }

    private static boolean succeeds(RLock lock) {
        try {
            if (!lock.tryLock()) {
                return false;
            }
            lock.unlock();
            return true;
        } catch (RuntimeException outage) {
            return false;
        }
    }

    private Meter.Caller asynchronously(Run run) {
        return (index, stopwatch) -> {
            var finished = new CompletableFuture<Void>();
            cycleAsync(redisson.getLock(run.ownName(index)), index, stopwatch, finished);
            return finished;
        };
    }

    private static void cycleAsync(RLock lock, long owner, Meter.Stopwatch stopwatch,
            CompletableFuture<Void> finished) {
        lock.lockAsync(owner).thenCompose(locked -> lock.unlockAsync(owner)).whenComplete((unlocked, failure) -> {
            if (failure != null) {
                finished.completeExceptionally(failure);
            } else if (stopwatch.lap()) {
                cycleAsync(lock, owner, stopwatch, finished);
            } else {
                finished.complete(null);
            }
        });
    }

    private CompletableFuture<Void> inThread(String lockName, Consumer<RLock> body) {
        return CompletableFuture.runAsync(() -> body.accept(redisson.getLock(lockName)), NEW_THREAD);
    }

    private static void lockAndUnlock(RLock lock) {
        lock.lock();
        lock.unlock();
    }

    private static void holding(RLock lock, Runnable body) {
        lock.lock();
        try {
            body.run();
        } finally {
            lock.unlock();
        }
    }

    private static void require(boolean rightAnswer) {
        if (!rightAnswer) {
            throw new IllegalStateException("wrong answer about the lock");
        }
    }
}
