import io.netty.util.ResourceLeakDetector;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.TransportMode;

/** Redisson as a contender: {@code RedissonBench redisson.yaml}. It speaks the protocol of compare/peer.py. */
public final class RedissonBench {
    private static final Operations OPERATIONS = new Operations();

    private RedissonBench() {}

    public static void main(String[] args) {
        try {
            Config config = Config.fromYAML(new File(args[0]));
            // The fastest settings found for it.
            config.setNettyThreads(1).setTransportMode(TransportMode.EPOLL).setCodec(StringCodec.INSTANCE);
            if (config.isSingleConfig()) {
                config.useSingleServer().setSubscriptionsPerConnection(1000); // by default, 250 topics are the most
            }
            ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
            System.out.println("Redisson " + Redisson.class.getPackage().getImplementationVersion() + " on Java "
                    + System.getProperty("java.version"));

            var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(measure(config, Run.parse(line)));
            }
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    /**
     * Each run gets a new client. One that has often gone from no locks to some starts as many renewal rounds ten
     * seconds later, which would halve the rate of whichever workload came next.
     */
    private static String measure(Config config, Run run) throws IOException, InterruptedException {
        openConnectionsAtStart(config, run.callers());
        RedissonClient redisson = Redisson.create(config);
        var meter = new Meter();
        try {
            var work = new ExclusiveWork(run);
            List<Cycle> cycles = IntStream.range(0, run.callers())
                    .mapToObj(index -> OPERATIONS.cycleFor(new Caller(redisson, run, work, index))).toList();
            return meter.measure(run, cycles);
        } catch (ExecutionException | RuntimeException failure) {
            failure.printStackTrace(); // and stay warm for the other rows
            return "failed";
        } finally {
            meter.interruptCallers();
            redisson.shutdown(0, 2, TimeUnit.SECONDS);
        }
    }

    /** So that the pool does not grow while it is measured. The bounds are its default minimum and maximum. */
    private static void openConnectionsAtStart(Config config, int callers) {
        int connections = Math.max(24, Math.min(callers, 64));
        if (config.isSingleConfig()) {
            config.useSingleServer().setConnectionMinimumIdleSize(connections);
        } else if (config.isSentinelConfig()) {
            config.useSentinelServers().setMasterConnectionMinimumIdleSize(connections);
        } else if (config.isClusterConfig()) {
            config.useClusterServers().setMasterConnectionMinimumIdleSize(connections);
        } else {
            config.useMasterSlaveServers().setMasterConnectionMinimumIdleSize(connections);
        }
    }
}
