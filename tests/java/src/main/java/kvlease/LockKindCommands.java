package kvlease;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.redisson.api.RList;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/**
 * The {@link Peer} commands for the other kinds of lock. Each command for {@link RLock} also exists with the prefixes
 * {@code fair.}, {@code fenced.}, {@code read.}, {@code write.} and {@code multi.}; a multi-lock's NAME is those of its
 * plain locks, joined by commas.
 *
 * <pre>
 * fenced.lockAndGetToken NAME          a number
 * fenced.getToken NAME                 a number
 * fair.takeTurn NAME LIST LABEL        ok, at once   a new thread locks NAME, adds LABEL to LIST and unlocks
 * </pre>
 */
final class LockKindCommands {
    private final RedissonClient redisson;

    LockKindCommands(RedissonClient redisson) {
        this.redisson = redisson;
    }

    Map<String, Command> byName() {
        Map<String, Command> commands = new HashMap<>(Map.of(
                "fenced.lockAndGetToken", arguments -> redisson.getFencedLock(arguments.next()).lockAndGetToken(),
                "fenced.getToken", arguments -> redisson.getFencedLock(arguments.next()).getToken(),
                "fair.takeTurn", this::takeTurn));
        Map<String, Function<String, RLock>> kinds = Map.of(
                "fair.", redisson::getFairLock,
                "fenced.", redisson::getFencedLock,
                "read.", name -> redisson.getReadWriteLock(name).readLock(),
                "write.", name -> redisson.getReadWriteLock(name).writeLock(),
                "multi.", this::multiLock);
        kinds.forEach((prefix, lockNamed) -> new LockCommands(redisson, lockNamed)
                .byName()
                .forEach((verb, command) -> commands.put(prefix + verb, command)));
        return commands;
    }

    private RLock multiLock(String names) {
        return redisson.getMultiLock(Arrays.stream(names.split(",")).map(redisson::getLock).toArray(RLock[]::new));
    }

    private String takeTurn(Words arguments) {
        RLock lock = redisson.getFairLock(arguments.next());
        RList<String> turns = redisson.getList(arguments.next(), StringCodec.INSTANCE);
        String label = arguments.next();
        new Thread(() -> {
            lock.lock();
            try {
                turns.add(label);
            } finally {
                lock.unlock();
            }
        }).start();
        return Command.OK;
    }
}
