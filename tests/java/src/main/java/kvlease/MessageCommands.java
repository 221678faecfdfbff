package kvlease;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RTopic;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;

/**
 * The {@link Peer}'s commands for blocking queues and topics. TEXT is UTF-8, in hex.
 *
 * <pre>
 * put NAME TEXT       ok
 * take NAME           TEXT
 * publish NAME TEXT   ok
 * listen NAME         ok
 * nextMessage         TEXT   the oldest that any listener has heard; it waits for one
 * </pre>
 */
final class MessageCommands {
    private final RedissonClient redisson;
    private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();

    MessageCommands(RedissonClient redisson) {
        this.redisson = redisson;
    }

    Map<String, Command> byName() {
        return Map.of(
                "put", arguments -> {
                    nextQueue(arguments).put(nextText(arguments));
                    return Command.OK;
                },
                "take", arguments -> inHex(nextQueue(arguments).take()),
                "publish", arguments -> {
                    nextTopic(arguments).publish(nextText(arguments));
                    return Command.OK;
                },
                "listen", arguments -> {
                    nextTopic(arguments).addListener(String.class, (channel, message) -> heard.add(message));
                    return Command.OK;
                },
                "nextMessage", arguments -> inHex(heard.take()));
    }

    private RBlockingQueue<String> nextQueue(Words arguments) {
        return redisson.getBlockingQueue(arguments.next(), StringCodec.INSTANCE);
    }

    private RTopic nextTopic(Words arguments) {
        return redisson.getTopic(arguments.next(), StringCodec.INSTANCE);
    }

    private static String nextText(Words arguments) {
        return new String(HexFormat.of().parseHex(arguments.next()), UTF_8);
    }

    private static String inHex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }
}
