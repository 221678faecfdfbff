import io.netty.util.ResourceLeakDetector;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.TransportMode;

/** Redisson as a contender: {@code RedissonBench redisson.yaml}. It speaks the protocol of compare/peer.py. */
public final class RedissonBench {
    private RedissonBench() {}

    public static void main(String[] args) {
        try {
            Config config = Config.fromYAML(new File(args[0]));
            // The fastest settings found for it.
            config.setNettyThreads(1).setTransportMode(TransportMode.EPOLL);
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
        RedissonClient redisson = Redisson.create(config);
        try {
            return new LockOperations(redisson).measure(run);
        } finally {
            redisson.shutdown(0, 2, TimeUnit.SECONDS);
        }
    }
}
