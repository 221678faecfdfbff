import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;
import org.redisson.api.RedissonClient;

/** What an operation makes one caller's cycle from. */
record Caller(RedissonClient redisson, Run run, ExclusiveWork work, int index) {
    private static final int PRIME_STRIDE = 618_041;

    String name() {
        return run.nameFor(index);
    }

    String value() {
        return "v".repeat(run.valueBytes());
    }

    /** For while it holds something that admits one. It does nothing unless the callers share that. */
    void workAlone() {
        if (run.shared()) {
            work.perform();
        }
    }

    /** The numbers below the run's elements in a scattered order, from a place of the caller's own. */
    IntSupplier scatter() {
        var position = new AtomicInteger((int) ((long) index * run.elements() / run.callers()));
        return () -> position.updateAndGet(last -> (last + PRIME_STRIDE) % run.elements());
    }

    /** Accepts a number that is higher than the one before. */
    static LongPredicate rising() {
        long[] last = {0};
        return number -> {
            boolean rose = number > last[0];
            last[0] = number;
            return rose;
        };
    }
}
