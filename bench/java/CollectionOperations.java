import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import org.redisson.api.RAtomicLong;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RBucket;
import org.redisson.api.RDeque;
import org.redisson.api.RList;
import org.redisson.api.RMap;
import org.redisson.api.RQueue;
import org.redisson.api.RScoredSortedSet;
import org.redisson.api.RSet;
import org.redisson.api.RTopic;
import org.redisson.client.codec.LongCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.CompositeCodec;

/** Redisson's counterparts of operations/collections.cpp and messaging.cpp. The client's codec is StringCodec. */
final class CollectionOperations {
    private CollectionOperations() {}

    static void addTo(Operations operations) {
        operations.put("mapGet", caller -> mapGet(caller.redisson().getMap(caller.name()), caller.value()));
        operations.put("mapPut", caller -> mapPut(caller.redisson().getMap(caller.name()), caller.value()));
        operations.put("set", caller -> set(caller.redisson().getSet(caller.name()), caller.value()));
        operations.put("list", caller -> list(caller.redisson().getList(caller.name()), caller.value()));
        operations.put("queue", caller -> queue(caller.redisson().getQueue(caller.name()), caller.value()));
        operations.put("deque", caller -> deque(caller.redisson().getDeque(caller.name()), caller.value()));
        operations.put("blockingQueue",
                caller -> blockingQueue(caller.redisson().getBlockingQueue(caller.name()), caller.value()));
        operations.put("waitingConsumers",
                caller -> oneItem(caller.redisson().getBlockingQueue(caller.name()), caller.value()));
        operations.put("sortedSet",
                caller -> sortedSet(caller.redisson().getScoredSortedSet(caller.name()), caller.value()));
        operations.put("bucket", caller -> bucket(caller.redisson().getBucket(caller.name()), caller.value()));
        operations.put("atomicLong", caller -> atomicLong(caller.redisson().getAtomicLong(caller.name())));
        operations.put("topic", caller -> topic(caller.redisson().getTopic(caller.name()), caller.value()));
        operations.put("readModifyWrite", CollectionOperations::readModifyWrite);
    }

    private static Cycle mapGet(RMap<String, String> map, String value) {
        map.fastPut("key", value);
        return Cycle.checked(() -> map.get("key"), () -> map.getAsync("key"), Cycle.is(value));
    }

    private static Cycle mapPut(RMap<String, String> map, String value) {
        map.fastPut("key", value);
        return Cycle.checked(() -> map.fastPut("key", value), () -> map.fastPutAsync("key", value), Cycle.is(false));
    }

    private static Cycle set(RSet<String> set, String value) {
        return Cycle.checked(() -> set.add(value), () -> set.addAsync(value), Cycle.is(true))
                .then(Cycle.checked(() -> set.remove(value), () -> set.removeAsync(value), Cycle.is(true)));
    }

    private static Cycle list(RList<String> list, String value) {
        list.add(value);
        return Cycle.checked(() -> list.get(0), () -> list.getAsync(0), Cycle.is(value));
    }

    private static Cycle offering(RQueue<String> queue, String value) {
        return Cycle.checked(() -> queue.offer(value), () -> queue.offerAsync(value), Cycle.is(true));
    }

    private static Cycle queue(RQueue<String> queue, String value) {
        return offering(queue, value).then(Cycle.checked(queue::poll, queue::pollAsync, Cycle.is(value)));
    }

    private static Cycle taking(RBlockingQueue<String> queue, String value) {
        return Cycle.checked(Operations.unchecked(queue::take), queue::takeAsync, Cycle.is(value));
    }

    private static Cycle blockingQueue(RBlockingQueue<String> queue, String value) {
        return offering(queue, value).then(taking(queue, value));
    }

    private static Cycle oneItem(RBlockingQueue<String> queue, String value) {
        if (queue.isEmpty()) {
            queue.offer(value);
        }
        return taking(queue, value).then(offering(queue, value));
    }

    private static Cycle deque(RDeque<String> deque, String value) {
        return new Cycle(() -> deque.addFirst(value), () -> deque.addFirstAsync(value))
                .then(Cycle.checked(deque::pollLast, deque::pollLastAsync, Cycle.is(value)));
    }

    private static Cycle sortedSet(RScoredSortedSet<String> set, String value) {
        return Cycle.checked(() -> set.add(1.5, value), () -> set.addAsync(1.5, value), Cycle.is(true))
                .then(Cycle.checked(set::pollFirst, set::pollFirstAsync, Cycle.is(value)));
    }

    private static Cycle bucket(RBucket<String> bucket, String value) {
        return new Cycle(() -> bucket.set(value), () -> bucket.setAsync(value))
                .then(Cycle.checked(bucket::get, bucket::getAsync, Cycle.is(value)));
    }

    private static Cycle atomicLong(RAtomicLong counter) {
        return Cycle.<Long>checked(counter::incrementAndGet, counter::incrementAndGetAsync, Caller.rising()::test);
    }

    private static Cycle topic(RTopic topic, String value) {
        var delivery = new AtomicReference<CompletableFuture<String>>();
        topic.addListener(String.class, (channel, message) -> delivery.get().complete(message));
        return Cycle.checked(() -> topic.publish(value), () -> topic.publishAsync(value), Cycle.is(1L))
                .after(() -> delivery.set(new CompletableFuture<>()))
                .then(Cycle.checked(() -> delivery.get().join(), delivery::get, Cycle.is(value)));
    }

    private static Cycle readModifyWrite(Caller caller) {
        RMap<String, Long> map = caller.redisson().getMap(caller.name() + ":stock",
                new CompositeCodec(StringCodec.INSTANCE, LongCodec.INSTANCE));
        LongPredicate rising = Caller.rising();
        return Cycle.blocking(LockOperations.locking(caller, caller.redisson().getLock(caller.name()), () -> {
            long count = map.getOrDefault("count", 0L) + 1;
            Cycle.require(rising.test(count));
            caller.workAlone();
            map.fastPut("count", count);
        }).block());
    }
}
