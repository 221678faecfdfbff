import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.redisson.api.RList;
import org.redisson.api.RMap;
import org.redisson.api.RObject;
import org.redisson.api.RScoredSortedSet;
import org.redisson.api.RSet;

/** Redisson's counterparts of operations/sizes.cpp. */
final class SizeOperations {
    private static final int BATCH_SIZE = 1000;

    /** {@code add} takes the indices of one batch, and {@code iterate} a visitor of every element. */
    private record Sized(RObject object, IntSupplier size, Consumer<IntStream> add, IntPredicate has,
            Consumer<Consumer<String>> iterate) {

        void load(int count) {
            object.unlink();
            for (int first = 0; first < count; first += BATCH_SIZE) {
                add.accept(IntStream.range(first, Math.min(first + BATCH_SIZE, count)));
            }
            Cycle.require(size.getAsInt() == count);
        }

        Sized loaded(int count) {
            if (size.getAsInt() != count) {
                load(count);
            }
            return this;
        }
    }

    private SizeOperations() {}

    static void addTo(Operations operations) {
        addSized(operations, "map", SizeOperations::map);
        addSized(operations, "set", SizeOperations::set);
        addSized(operations, "list", SizeOperations::list);
        addSized(operations, "sortedSet", SizeOperations::sortedSet);
    }

    private static void addSized(Operations operations, String name, Function<Caller, Sized> kind) {
        operations.put(name + "Lookup", caller -> {
            Sized sized = kind.apply(caller).loaded(caller.run().elements());
            IntSupplier indices = caller.scatter();
            return Cycle.blocking(() -> Cycle.require(sized.has().test(indices.getAsInt())));
        });
        operations.put(name + "Load", caller -> {
            Sized sized = kind.apply(caller);
            return Cycle.blocking(() -> sized.load(caller.run().elements()));
        });
        operations.put(name + "Iterate", caller -> {
            Sized sized = kind.apply(caller).loaded(caller.run().elements());
            return Cycle.blocking(() -> {
                long[] bytes = {0};
                sized.iterate().accept(value -> bytes[0] += value.length());
                Cycle.require(bytes[0] == (long) caller.run().elements() * element(0).length());
            });
        });
    }

    private static String element(int index) {
        return "e" + (100_000_000_000_000L + index);
    }

    private static <V> Map<String, V> entries(IntStream indices, IntFunction<V> value) {
        Map<String, V> entries = new HashMap<>();
        indices.forEach(index -> entries.put(element(index), value.apply(index)));
        return entries;
    }

    private static Sized map(Caller caller) {
        RMap<String, String> map = caller.redisson().getMap(caller.name());
        return new Sized(map, map::size, indices -> map.putAll(entries(indices, SizeOperations::element)),
                index -> element(index).equals(map.get(element(index))),
                visitor -> map.values(BATCH_SIZE).forEach(visitor));
    }

    private static Sized set(Caller caller) {
        RSet<String> set = caller.redisson().getSet(caller.name());
        return new Sized(set, set::size, indices -> set.addAll(indices.mapToObj(SizeOperations::element).toList()),
                index -> set.contains(element(index)), visitor -> set.iterator(BATCH_SIZE).forEachRemaining(visitor));
    }

    private static Sized list(Caller caller) {
        RList<String> list = caller.redisson().getList(caller.name());
        return new Sized(list, list::size, indices -> list.addAll(indices.mapToObj(SizeOperations::element).toList()),
                index -> element(index).equals(list.get(index)), byPosition(list::range));
    }

    private static Sized sortedSet(Caller caller) {
        RScoredSortedSet<String> set = caller.redisson().getScoredSortedSet(caller.name());
        return new Sized(set, set::size, indices -> set.addAll(entries(indices, index -> (double) index)),
                index -> Double.valueOf(index).equals(set.getScore(element(index))), byPosition(set::valueRange));
    }

    /** Faster than the iterators: a list's makes a round trip for each element, and a sorted set's fetches scores. */
    private static Consumer<Consumer<String>> byPosition(BiFunction<Integer, Integer, Collection<String>> range) {
        return visitor -> {
            for (int first = 0, size = BATCH_SIZE; size == BATCH_SIZE; first += BATCH_SIZE) {
                Collection<String> page = range.apply(first, first + BATCH_SIZE - 1);
                page.forEach(visitor);
                size = page.size();
            }
        };
    }
}
