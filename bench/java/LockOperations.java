import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Redisson's counterparts of operations/locks.cpp. */
final class LockOperations {
    /** An owner id that no thread has. Redisson asks the server about such a holder as it does about a remote one. */
    private static final long OTHER_OWNER = Long.MAX_VALUE;

    private LockOperations() {}

    static void addTo(Operations operations) {
        operations.put("lock", exclusively(caller -> caller.redisson().getLock(caller.name())));
        operations.put("fairLock", exclusively(caller -> caller.redisson().getFairLock(caller.name())));
        operations.put("readLock",
                caller -> locking(caller, caller.redisson().getReadWriteLock(caller.name()).readLock(), () -> {}));
        operations.put("writeLock",
                exclusively(caller -> caller.redisson().getReadWriteLock(caller.name()).writeLock()));
        operations.put("multiLock", exclusively(LockOperations::multiLock));
        operations.put("fencedLock", LockOperations::fenced);
        operations.put("leaderElection", LockOperations::fenced);
        operations.put("reenter", LockOperations::reentering);
        operations.put("failover", LockOperations::throughFailover);
        operations.put("forceUnlock", caller -> asking(caller, lock -> !lock.forceUnlock()));
        operations.put("tryLockBusy", onBusyLock(lock -> !lock.tryLock()));
        operations.put("isLocked", onBusyLock(RLock::isLocked));
        operations.put("remainTimeToLive", onBusyLock(lock -> lock.remainTimeToLive() > 0));
    }

    static Cycle locking(Caller caller, RLock lock, Runnable inside) {
        return new Cycle(lock::lock, () -> lock.lockAsync(caller.index()))
                .then(new Cycle(lock::unlock, () -> lock.unlockAsync(caller.index())).after(inside));
    }

    private static Function<Caller, Cycle> exclusively(Function<Caller, RLock> lock) {
        return caller -> locking(caller, lock.apply(caller), caller::workAlone);
    }

    private static RLock multiLock(Caller caller) {
        RedissonClient redisson = caller.redisson();
        return redisson.getMultiLock(redisson.getLock(caller.name() + ":a"), redisson.getLock(caller.name() + ":b"),
                redisson.getLock(caller.name() + ":c"));
    }

    /** Its asynchronous form takes no owner, so asynchronous callers cannot share a lock. */
    private static Cycle fenced(Caller caller) {
        RFencedLock lock = caller.redisson().getFencedLock(caller.name());
        LongPredicate rising = Caller.rising();
        var owner = new AtomicLong();
        return Cycle.<Long>checked(lock::lockAndGetToken, () -> {
            owner.set(Thread.currentThread().threadId());
            return lock.lockAndGetTokenAsync();
        }, rising::test).then(new Cycle(lock::unlock, () -> lock.unlockAsync(owner.get())).after(caller::workAlone));
    }

    /** The first cycle takes the outer hold, on the caller's own thread. */
    private static Cycle reentering(Caller caller) {
        RLock lock = caller.redisson().getLock(caller.name());
        boolean[] held = {false};
        return Cycle.blocking(locking(caller, lock, () -> {}).block()).after(() -> {
            if (!held[0]) {
                lock.lock();
                held[0] = true;
            }
        });
    }

    private static Cycle asking(Caller caller, Predicate<RLock> answersRightly) {
        RLock lock = caller.redisson().getLock(caller.name());
        return Cycle.blocking(() -> Cycle.require(answersRightly.test(lock)));
    }

    private static Function<Caller, Cycle> onBusyLock(Predicate<RLock> answersRightly) {
        return caller -> {
            caller.redisson().getLock(caller.name()).lockAsync(OTHER_OWNER).toCompletableFuture().join();
            return asking(caller, answersRightly);
        };
    }

    private static Cycle throughFailover(Caller caller) {
        var tries = new AtomicLong();
        return Cycle.blocking(() -> {
            while (!succeeds(caller.redisson().getLock(caller.name() + "{failover}" + tries.incrementAndGet()))) {
                Cycle.require(!caller.redisson().isShuttingDown());
            }
        });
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
}
