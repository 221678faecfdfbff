import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Measures one run. */
final class Meter {
    private static final int BUCKETS_PER_E = 50;
    private static final int BUCKET_COUNT = 1250;
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private static final int LAST_CYCLES_SECONDS = 2;

    private enum Phase { LEAD_IN, MEASURING, OVER }

    private volatile Phase phase = Phase.LEAD_IN;
    private final List<Stopwatch> stopwatches = new ArrayList<>();
    private final List<Thread> threads = new ArrayList<>();
    private long start;
    private long cpuBefore;

    /** Times one caller's cycles, which follow each other without a pause. */
    private final class Stopwatch {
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
    }

    /** Returns the reply line. */
    String measure(Run run, List<Cycle> cycles) throws InterruptedException, ExecutionException {
        if (run.wholeCycles()) {
            return measureWholeCycles(run, cycles.get(0));
        }
        List<CompletableFuture<Void>> callers = cycles.stream().map(cycle -> launch(run, cycle)).toList();
        Thread.sleep(run.leadIn().toMillis());
        begin();
        Thread.sleep(run.measured().toMillis());
        String times = end();
        awaitLastCycles(callers);
        return reply(times);
    }

    /** Ends the threads that still wait. */
    void interruptCallers() {
        threads.forEach(Thread::interrupt);
    }

    private String measureWholeCycles(Run run, Cycle cycle) {
        begin();
        Stopwatch stopwatch = newStopwatch();
        do {
            cycle.block().run();
        } while (stopwatch.lap() && System.nanoTime() - start < run.measured().toNanos());
        return reply(end());
    }

    private CompletableFuture<Void> launch(Run run, Cycle cycle) {
        Stopwatch stopwatch = newStopwatch();
        if (run.asynchronous()) {
            var finished = new CompletableFuture<Void>();
            repeatAsync(cycle, stopwatch, finished);
            return finished;
        }
        return CompletableFuture.runAsync(() -> {
            do {
                cycle.block().run();
            } while (stopwatch.lap());
        }, task -> {
            var thread = new Thread(task);
            threads.add(thread);
            thread.start();
        });
    }

    private static void repeatAsync(Cycle cycle, Stopwatch stopwatch, CompletableFuture<Void> finished) {
        cycle.start().get().whenComplete((result, failure) -> {
            if (failure != null) {
                finished.completeExceptionally(failure);
            } else if (stopwatch.lap()) {
                repeatAsync(cycle, stopwatch, finished);
            } else {
                finished.complete(null);
            }
        });
    }

    /** A waiter that Redisson wakes only at some timeout does not spoil what was measured; a failure does. */
    private static void awaitLastCycles(List<CompletableFuture<Void>> callers)
            throws InterruptedException, ExecutionException {
        try {
            CompletableFuture.allOf(callers.toArray(CompletableFuture[]::new))
                    .get(LAST_CYCLES_SECONDS, TimeUnit.SECONDS);
        } catch (TimeoutException stragglers) {
            System.err.println("Some of Redisson's callers still wait after the run");
            callers.forEach(caller -> caller.getNow(null));
        }
    }

    private Stopwatch newStopwatch() {
        var stopwatch = new Stopwatch();
        stopwatches.add(stopwatch);
        return stopwatch;
    }

    private void begin() {
        cpuBefore = SYSTEM.getProcessCpuTime();
        start = System.nanoTime();
        phase = Phase.MEASURING;
    }

    private String end() {
        phase = Phase.OVER;
        long elapsed = System.nanoTime() - start;
        long cpu = SYSTEM.getProcessCpuTime() - cpuBefore;
        return "\"elapsed_ns\":" + elapsed + ",\"cpu_ns\":" + cpu;
    }

    private String reply(String times) {
        long[] latencies = new long[BUCKET_COUNT];
        for (Stopwatch stopwatch : stopwatches) {
            Arrays.setAll(latencies, bucket -> latencies[bucket] + stopwatch.latencies[bucket]);
        }
        return "{" + times + ",\"latencies\":" + Arrays.toString(latencies) + "}";
    }
}
