package kvlease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/** The {@link Peer} commands for {@link RLock}. */
final class LockCommands {
    private final RedissonClient redisson;
    private final Function<String, RLock> lockNamed;

    LockCommands(RedissonClient redisson) {
        this(redisson, redisson::getLock);
    }

    LockCommands(RedissonClient redisson, Function<String, RLock> lockNamed) {
        this.redisson = redisson;
        this.lockNamed = lockNamed;
    }

    Map<String, Command> byName() {
        return Map.of(
                "lock", this::lock,
                "tryLock", this::tryLock,
                "unlock", this::unlock,
                "forceUnlock", arguments -> nextLock(arguments).forceUnlock(),
                "isLocked", arguments -> nextLock(arguments).isLocked(),
                "getHoldCount", arguments -> nextLock(arguments).getHoldCount(),
                "remainTimeToLive", arguments -> nextLock(arguments).remainTimeToLive(),
                "count", this::count);
    }

    private RLock nextLock(Words arguments) {
        return lockNamed.apply(arguments.next());
    }

    private String lock(Words arguments) {
        RLock lock = nextLock(arguments);
        if (arguments.hasNext()) {
            lock.lock(arguments.nextInt(), MILLISECONDS);
        } else {
            lock.lock();
        }
        return Command.OK;
    }

    private boolean tryLock(Words arguments) throws InterruptedException {
        RLock lock = nextLock(arguments);
        if (!arguments.hasNext()) {
            return lock.tryLock();
        }
        int wait = arguments.nextInt();
        return arguments.hasNext()
                ? lock.tryLock(wait, arguments.nextInt(), MILLISECONDS)
                : lock.tryLock(wait, MILLISECONDS);
    }

    private String unlock(Words arguments) {
        nextLock(arguments).unlock();
        return Command.OK;
    }

    private String count(Words arguments) throws InterruptedException, ExecutionException {
        RLock lock = nextLock(arguments);
        RBucket<String> counter = redisson.getBucket(arguments.next(), StringCodec.INSTANCE);
        int threads = arguments.nextInt();
        int times = arguments.nextInt();

        Callable<Void> worker = () -> {
            for (int i = 0; i < times; i++) {
                incrementUnder(lock, counter);
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Void> finished : pool.invokeAll(Collections.nCopies(threads, worker))) {
                finished.get();
            }
        } finally {
            pool.shutdownNow();
        }
        return Command.OK;
    }

    /** Reads and writes in two steps, so that any failure of exclusion loses an increment. */
    private static void incrementUnder(RLock lock, RBucket<String> counter) {
        lock.lock();
        try {
            String value = counter.get();
            counter.set(Long.toString(value == null ? 1 : Long.parseLong(value) + 1));
        } finally {
            lock.unlock();
        }
    }
}
