import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;

/** The operations by name. Each sets up what a caller needs, and returns its cycle. */
final class Operations {
    private final Map<String, Function<Caller, Cycle>> recipes = new HashMap<>();

    Operations() {
        LockOperations.addTo(this);
        SynchronizerOperations.addTo(this);
        CollectionOperations.addTo(this);
        SizeOperations.addTo(this);
    }

    void put(String name, Function<Caller, Cycle> recipe) {
        recipes.put(name, recipe);
    }

    Cycle cycleFor(Caller caller) {
        Function<Caller, Cycle> recipe = recipes.get(caller.run().operation());
        if (recipe == null) {
            throw new IllegalArgumentException("unknown operation " + caller.run().operation());
        }
        return recipe.apply(caller);
    }

    interface Wait {
        void run() throws InterruptedException;
    }

    /** For calls that declare a checked exception. */
    static <T> Supplier<T> unchecked(Callable<T> call) {
        return () -> {
            try {
                return call.call();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        };
    }

    static Runnable waiting(Wait wait) {
        return unchecked(() -> {
            wait.run();
            return null;
        })::get;
    }
}
