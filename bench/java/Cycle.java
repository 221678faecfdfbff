import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What one caller repeats, in its blocking and its asynchronous form. Each fails on a wrong answer. */
record Cycle(Runnable block, Supplier<? extends CompletionStage<?>> start) {
    static Cycle blocking(Runnable block) {
        return new Cycle(block, () -> {
            throw new IllegalArgumentException("this operation can only block");
        });
    }

    static <T> Cycle checked(Supplier<T> block, Supplier<? extends CompletionStage<T>> start, Predicate<T> isRight) {
        return new Cycle(() -> require(isRight.test(block.get())),
                () -> start.get().thenAccept(answer -> require(isRight.test(answer))));
    }

    static <T> Predicate<T> is(T expected) {
        return expected::equals;
    }

    @SuppressWarnings("unchecked") // nobody reads the result
    Cycle then(Cycle next) {
        return new Cycle(() -> {
            block.run();
            next.block.run();
        }, () -> start.get().thenCompose(done -> (CompletionStage<Object>) next.start.get()));
    }

    /** This cycle, straight after some work that needs no server. */
    Cycle after(Runnable work) {
        return new Cycle(() -> {
            work.run();
            block.run();
        }, () -> {
            work.run();
            return start.get();
        });
    }

    static void require(boolean rightAnswer) {
        if (!rightAnswer) {
            throw new IllegalStateException("a wrong answer");
        }
    }
}
