package kvlease;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * A Java Redisson service that a test drives over stdin and stdout: {@code Peer redisson.yaml}.
 *
 * <p>It prints {@code ready} once connected, then answers each line with one line, and exits at the end of input
 * without unlocking anything. Words are separated by spaces and times are in milliseconds. Commands run one at a time
 * on one thread, which owns the locks; one that waits delays its reply. Any failure is answered {@code error <text>}.
 *
 * <pre>
 * lock NAME [LEASE]                    ok            without LEASE, the watchdog renews the lock
 * tryLock NAME [WAIT [LEASE]]          true | false
 * unlock NAME                          ok
 * forceUnlock NAME                     true | false
 * isLocked NAME                        true | false
 * getHoldCount NAME                    a number
 * remainTimeToLive NAME                a number      -2 if the lock is free
 * count NAME COUNTER THREADS TIMES     ok            each of THREADS threads, TIMES times: lock NAME, GET the plain
 *                                                    string COUNTER (0 if missing), SET it one higher, unlock
 * </pre>
 */
public final class Peer {
    private final Map<String, Command> commands = new HashMap<>();

    private Peer(RedissonClient redisson) {
        commands.putAll(new LockCommands(redisson).byName());
        commands.putAll(new DataCommands(redisson).byName());
        commands.putAll(new MessageCommands(redisson).byName());
        commands.putAll(new PermitCommands(redisson).byName());
        commands.putAll(new LockKindCommands(redisson).byName());
    }

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("usage: Peer REDISSON_YAML");
            System.exit(2);
        }
        try {
            new Peer(Redisson.create(Config.fromYAML(new File(args[0])))).serve();
        } catch (IOException | RuntimeException failure) {
            System.out.println(errorLine(failure));
            System.exit(1);
        }
        // Redisson's threads would keep the process alive, and its orderly shutdown takes seconds.
        System.exit(0);
    }

    private void serve() throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(answer(new Words(line)));
        }
    }

    private String answer(Words words) {
        try {
            String name = words.next();
            Command command = commands.get(name);
            return command == null ? "error unknown command " + name : String.valueOf(command.run(words));
        } catch (Exception failure) {
            return errorLine(failure);
        }
    }

    private static String errorLine(Exception failure) {
        return "error " + failure.toString().replaceAll("\\R", " ");
    }
}
