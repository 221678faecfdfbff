package kvlease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * Redisson as one client of a torture run: {@code TortureWorker REDISSON_YAML FILE_STEM REST SEED}. It follows the
 * protocol of {@code tests/torture/worker_main.cpp}, with the names and numbers of {@code objects.hpp} there.
 */
public final class TortureWorker {
    private static final int LEASE_MILLIS = 2000;
    private static final int PERMIT_COUNT = 3;
    private static final int LATCH_COUNT = 6;
    private static final int RATE_PER_SECOND = 5;
    private static final double EPOCH_MILLIS = 4000;
    private static final double TIME_TO_PROGRESS = 20_000;

    /** A value of null means that the call was refused, or failed. */
    private record Answer(long id, double asked, Object value) {}

    private final RedissonClient redisson;
    private final FileOutputStream journal;
    private final int rest;
    private final Random dice;
    private final AtomicLong lastId = new AtomicLong();
    private volatile double calmSince = Double.POSITIVE_INFINITY;

    private TortureWorker(RedissonClient redisson, String stem, int rest, long seed) throws IOException {
        this.redisson = redisson;
        journal = new FileOutputStream(stem + ".history", true);
        this.rest = rest;
        dice = new Random(seed);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        RedissonClient redisson = connect(new File(args[0]));
        new TortureWorker(redisson, args[1], Integer.parseInt(args[2]), Long.parseLong(args[3])).work();
        System.exit(0);
    }

    /** A worker may start in the middle of a fault. */
    private static RedissonClient connect(File yaml) throws IOException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            Config config = Config.fromYAML(yaml);
            try {
                return Redisson.create(config);
            } catch (RuntimeException failure) {
                if (attempt == 30) {
                    throw failure;
                }
                Thread.sleep(500);
            }
        }
    }

    private void work() throws IOException, InterruptedException {
        List<Callable<Boolean>> turns = List.of(
                () -> lock("write", redisson.getLock("lock")),
                () -> lock("write", redisson.getFairLock(nameAt("sharedFair", now()))),
                () -> lock("read", redisson.getReadWriteLock("readWrite").readLock()),
                () -> lock("write", redisson.getReadWriteLock("readWrite").writeLock()),
                this::fenced, this::leader, this::permits, this::semaphore, this::latch, this::limiter);
        List<Thread> threads = new ArrayList<>();
        for (Callable<Boolean> turn : turns) {
            threads.add(new Thread(() -> repeat(turn)));
        }
        threads.forEach(Thread::start);

        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        input.readLine();
        calmSince = now();
        for (Thread thread : threads) {
            thread.join((long) Math.max(1, calmSince + TIME_TO_PROGRESS + 5000 - now()));
        }
        System.out.println("idle");
        input.readLine();
    }

    /** Each turn has a thread of its own, and so a fresh owner id, which no late request of an earlier turn has. */
    private void repeat(Callable<Boolean> turn) {
        try {
            for (boolean isDone = false; !isDone && now() < calmSince + TIME_TO_PROGRESS; ) {
                Thread.sleep(dice.nextInt(now() >= calmSince ? 100 : rest));
                boolean wasCalm = now() >= calmSince;
                var task = new FutureTask<>(turn);
                new Thread(task).start();
                isDone = task.get() && wasCalm;
            }
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }

    private boolean lock(String verb, RLock lock) throws InterruptedException {
        Answer grant = call(verb, lock.getName(), 1, () -> lock.tryLock(someWait(), MILLISECONDS));
        return use(grant, false, Double.POSITIVE_INFINITY, lock::unlock);
    }

    private boolean fenced() throws InterruptedException {
        var lock = redisson.getFencedLock("fenced");
        Answer grant = call("write", "fenced", 1, () -> lock.tryLockAndGetToken(someWait(), MILLISECONDS));
        return use(grant, false, Double.POSITIVE_INFINITY, lock::unlock);
    }

    /** A leadership is a fenced lock, kept for long. */
    private boolean leader() throws InterruptedException {
        var lock = redisson.getFencedLock("leader");
        Answer grant = call("write", "leader", 1, () -> lock.tryLockAndGetToken(someWait(), MILLISECONDS));
        return use(grant, true, Double.POSITIVE_INFINITY, lock::unlock);
    }

    private boolean permits() throws InterruptedException {
        String name = nameAt("sharedPermits", now());
        var permits = redisson.getPermitExpirableSemaphore(name);
        call("add", name, PERMIT_COUNT, () -> permits.trySetPermits(PERMIT_COUNT));
        Answer grant = call("lease", name, 1, () -> permits.tryAcquire(someWait(), LEASE_MILLIS, MILLISECONDS));
        return use(grant, false, grant.asked + 0.95 * LEASE_MILLIS, () -> permits.release((String) grant.value));
    }

    private boolean semaphore() throws InterruptedException {
        String name = nameAt("semaphore", now());
        var permits = redisson.getSemaphore(name);
        if (call("add", name, -1, () -> permits.tryAcquire(Duration.ofMillis(someWait()))).value == null) {
            var earlier = redisson.getSemaphore(nameAt("semaphore", now() - 2 * EPOCH_MILLIS));
            call("count", earlier.getName(), 0, earlier::availablePermits);
            call("add", name, PERMIT_COUNT, () -> permits.trySetPermits(PERMIT_COUNT));
            return false;
        }
        Thread.sleep(dice.nextInt(1 + rest / 4));
        call("add", name, 1, returningTrue(permits::release));
        return true;
    }

    private boolean latch() {
        String name = nameAt("latch", now());
        var latch = redisson.getCountDownLatch(name);
        call("add", name, LATCH_COUNT, () -> latch.trySetCount(LATCH_COUNT));
        boolean counted = call("add", name, -1, returningTrue(latch::countDown)).value != null;
        if (dice.nextBoolean()) {
            call("count", name, 0, latch::getCount);
        } else {
            call("await", name, 0, () -> latch.await(someWait(), MILLISECONDS));
        }
        return counted;
    }

    private boolean limiter() {
        var limiter = redisson.getRateLimiter("limiter");
        if (call("spend", "limiter", 1, () -> limiter.tryAcquire(Duration.ofMillis(someWait()))).value != null) {
            return true;
        }
        call("other", "limiter", 0, () -> limiter.trySetRate(RateType.OVERALL, RATE_PER_SECOND, Duration.ofSeconds(1)));
        return false;
    }

    /** Nothing tells a holder of a loss, so it trusts a renewed hold until it releases it. */
    private boolean use(Answer grant, boolean stays, double trustedUntil, Runnable release)
            throws InterruptedException {
        if (grant.value == null) {
            return false;
        }
        boolean isLong = now() < calmSince && (stays || dice.nextInt(1 + 27_000 / rest) == 0);
        double end = now() + dice.nextInt(isLong ? 2 * LEASE_MILLIS : 1 + rest / 10);
        for (double time = now(); time < trustedUntil; time = now()) {
            write(time, "valid " + grant.id);
            if (time >= end) {
                break;
            }
            Thread.sleep((long) Math.min(end - time + 1, 50));
        }
        call("other", "release", 0, returningTrue(release));
        return true;
    }

    private Answer call(String verb, String object, long amount, Callable<Object> action) {
        long id = lastId.incrementAndGet();
        double asked = now();
        write(asked, "call " + id + " " + verb + " " + object + " " + amount);
        try {
            Object value = action.call();
            boolean isRefused = value == null || value.equals(false);
            write(now(), (isRefused ? "no " : "ok ") + id + " " + (value instanceof Number ? value : 0));
            return new Answer(id, asked, isRefused ? null : value);
        } catch (Exception failure) {
            write(now(), "unknown " + id + " 0 " + failure.getClass().getSimpleName());
            return new Answer(id, asked, null);
        }
    }

    private void write(double time, String words) {
        try {
            journal.write(String.format(Locale.ROOT, "%.3f %s\n", time, words).getBytes(StandardCharsets.UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private long someWait() {
        return dice.nextInt(1200);
    }

    private static Callable<Object> returningTrue(Runnable action) {
        return () -> {
            action.run();
            return true;
        };
    }

    private static String nameAt(String kind, double time) {
        return kind + ":" + (long) (time / EPOCH_MILLIS);
    }

    private static double now() {
        return System.nanoTime() / 1e6;
    }
}
