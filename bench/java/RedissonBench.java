import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.redisson.Redisson;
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
            var operations = new LockOperations(Redisson.create(config));
            System.out.println("Redisson " + Redisson.class.getPackage().getImplementationVersion() + " on Java "
                    + System.getProperty("java.version"));

            var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(operations.measure(Run.parse(line)));
            }
        } catch (Exception failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }
}
