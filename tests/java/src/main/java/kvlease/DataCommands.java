package kvlease;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.redisson.api.RBucket;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.DoubleCodec;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.TypedJsonJacksonCodec;

/**
 * The {@link Peer}'s commands for collections. CODEC is {@code string} or {@code bytes}, whose values are written as
 * {@code x} and hex; {@code long}; or {@code double}, whose values are written as the long with the same bits.
 *
 * <pre>
 * writeData CODEC PREFIX VALUE...   ok          puts the values in PREFIX:bucket0 and so on, :map (as key and value),
 *                                               :set, :list, :deque (at the front) and :scored (at index / 10)
 * checkData CODEC PREFIX VALUE...   ok          fails unless those objects are as writeData leaves them
 * addToAtomicLong NAME DELTA        the sum
 * addToMap NAME KEY DELTA           the sum     of a map from long to long
 * writeOrder NAME KEY               ok          an {@link Order} without a note, as JSON in a map
 * readOrder NAME KEY                x and hex   of its fields, joined by bars
 * offerKryoSamples NAME             how many    values of many types, "hello" first, with the default codec
 * reformatDouble TEXT               a double    parsed and written again
 * </pre>
 */
final class DataCommands {
    public static final class Order {
        public String customer;
        public long id;
        public List<String> items;
        public String note;
    }

    private record Format(Codec codec, Function<String, Object> parse) {}

    private interface Step {
        void run(Codec codec, String prefix, int index, Object value);
    }

    private static final Map<String, Format> FORMATS = Map.of(
            "string", new Format(StringCodec.INSTANCE, word -> new String(bytesOf(word), UTF_8)),
            "bytes", new Format(ByteArrayCodec.INSTANCE, DataCommands::bytesOf),
            "long", new Format(LongCodec.INSTANCE, Long::valueOf),
            "double", new Format(DoubleCodec.INSTANCE, word -> Double.longBitsToDouble(Long.parseLong(word))));

    private final RedissonClient redisson;

    DataCommands(RedissonClient redisson) {
        this.redisson = redisson;
    }

    Map<String, Command> byName() {
        return Map.of(
                "writeData", arguments -> forEachValue(arguments, this::write),
                "checkData", arguments -> forEachValue(arguments, this::check),
                "addToAtomicLong", arguments -> redisson.getAtomicLong(arguments.next()).addAndGet(arguments.nextInt()),
                "addToMap", arguments -> redisson.getMap(arguments.next(), LongCodec.INSTANCE)
                        .addAndGet(Long.valueOf(arguments.next()), Long.valueOf(arguments.next())),
                "writeOrder", this::writeOrder,
                "readOrder", this::readOrder,
                "offerKryoSamples", this::offerKryoSamples,
                "reformatDouble", arguments -> Double.valueOf(arguments.next()));
    }

    private static byte[] bytesOf(String word) {
        return HexFormat.of().parseHex(word.substring(1));
    }

    private static String forEachValue(Words arguments, Step step) {
        Format format = FORMATS.get(arguments.next());
        String prefix = arguments.next();
        for (int index = 0; arguments.hasNext(); index++) {
            step.run(format.codec(), prefix, index, format.parse().apply(arguments.next()));
        }
        return Command.OK;
    }

    private void write(Codec codec, String prefix, int index, Object value) {
        redisson.getBucket(prefix + ":bucket" + index, codec).set(value);
        redisson.getMap(prefix + ":map", codec).put(value, value);
        redisson.getSet(prefix + ":set", codec).add(value);
        redisson.getList(prefix + ":list", codec).add(value);
        redisson.getDeque(prefix + ":deque", codec).addFirst(value);
        redisson.getScoredSortedSet(prefix + ":scored", codec).add(index / 10.0, value);
    }

    private void check(Codec codec, String prefix, int index, Object value) {
        RBucket<Object> bucket = redisson.getBucket(prefix + ":bucket" + index, codec);
        require("bucket", value, bucket.get());
        require("compareAndSet", true, bucket.compareAndSet(value, null));
        require("map", value, redisson.getMap(prefix + ":map", codec).get(value));
        require("set", true, redisson.getSet(prefix + ":set", codec).contains(value));
        require("list", value, redisson.getList(prefix + ":list", codec).get(index));
        require("deque", value, redisson.getDeque(prefix + ":deque", codec).pollLast());
        require("scored", index / 10.0, redisson.getScoredSortedSet(prefix + ":scored", codec).getScore(value));
    }

    private static void require(String what, Object expected, Object found) {
        if (!Objects.deepEquals(expected, found)) {
            throw new IllegalStateException(what + " gave " + found + " instead of " + expected);
        }
    }

    private RMap<String, Order> nextOrders(Words arguments) {
        return redisson.getMap(arguments.next(), new TypedJsonJacksonCodec(String.class, Order.class));
    }

    private String writeOrder(Words arguments) {
        var order = new Order();
        order.customer = "Zoë 世界";
        order.id = Long.MAX_VALUE;
        order.items = List.of("a", "");
        nextOrders(arguments).put(arguments.next(), order);
        return Command.OK;
    }

    private String readOrder(Words arguments) {
        Order order = nextOrders(arguments).get(arguments.next());
        String fields = order.customer + "|" + order.id + "|" + order.items + "|" + order.note;
        return "x" + HexFormat.of().formatHex(fields.getBytes(UTF_8));
    }

    private int offerKryoSamples(Words arguments) {
        List<Object> samples =
                List.of("hello", "", "a", "héllo", 5, 300L, 1.5, 2.0f, true, 'c', new ArrayList<>(List.of("a")));
        redisson.getQueue(arguments.next()).addAll(samples);
        return samples.size();
    }
}
