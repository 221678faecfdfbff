import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;

/** The work inside a hot lock. It notices any overlap among the threads and processes of a run. */
final class ExclusiveWork {
    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private final ByteBuffer inside;
    private final long workNanos;

    ExclusiveWork(Run run) throws IOException {
        try (var file = FileChannel.open(run.occupancyFile(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            inside = file.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES);
        }
        workNanos = run.work().toNanos();
    }

    void perform() {
        boolean overlapped = addInside(1) != 0;
        long start = System.nanoTime();
        while (System.nanoTime() - start < workNanos) {
            // The work is to use the processor.
        }
        addInside(-1);
        if (overlapped) {
            throw new IllegalStateException("two callers held the lock at once");
        }
    }

    private int addInside(int change) {
        return (int) INT.getAndAdd(inside, 0, change);
    }
}
