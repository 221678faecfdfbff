import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Measures one run. */
final class Meter {
    private static final int BUCKETS_PER_E = 50;
    private static final int BUCKET_COUNT = 1250;
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private enum Phase { LEAD_IN, MEASURING, OVER }

    private volatile Phase phase = Phase.LEAD_IN;

    /** Starts one caller, which cycles until its stopwatch says to stop. */
    interface Caller {
        CompletableFuture<?> start(int index, Stopwatch stopwatch);
    }

    /** Times one caller's cycles, which follow each other without a pause. */
    final class Stopwatch {
        private final long[] latencies = new long[BUCKET_COUNT];
        private long cycleStart = System.nanoTime();

        /** Ends a cycle, and answers whether to start another. */
        boolean lap() {
            long now = System.nanoTime();
            Phase current = phase;
            if (current == Phase.MEASURING) {
                long bucket = Math.round(Math.log1p(now - cycleStart) * BUCKETS_PER_E);
                latencies[(int) Math.min(bucket, BUCKET_COUNT - 1)]++;
            }
            cycleStart = now;
            return current != Phase.OVER;
        }

        void repeat(Runnable cycle) {
            do {
                cycle.run();
            } while (lap());
        }
    }

    /** Returns the reply line. */
    String measure(Run run, Caller caller) throws InterruptedException {
        List<CompletableFuture<Stopwatch>> callers = new ArrayList<>();
        for (int index = 0; index < run.callers(); index++) {
            var stopwatch = new Stopwatch();
            callers.add(caller.start(index, stopwatch).thenApply(done -> stopwatch));
        }

        Thread.sleep(run.leadIn().toMillis());
        long cpuBefore = SYSTEM.getProcessCpuTime();
        long start = System.nanoTime();
        phase = Phase.MEASURING;
        Thread.sleep(run.measured().toMillis());
        phase = Phase.OVER;
        long elapsed = System.nanoTime() - start;
        long cpu = SYSTEM.getProcessCpuTime() - cpuBefore;

        long[] latencies = new long[BUCKET_COUNT];
        for (CompletableFuture<Stopwatch> finished : callers) {
            long[] own = finished.join().latencies;
            Arrays.setAll(latencies, bucket -> latencies[bucket] + own[bucket]);
        }
        return "{\"elapsed_ns\":" + elapsed + ",\"cpu_ns\":" + cpu
                + ",\"latencies\":" + Arrays.toString(latencies) + "}";
    }
}
