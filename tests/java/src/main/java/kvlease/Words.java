package kvlease;

import java.util.Iterator;
import java.util.List;

/** The words of one command line, consumed from left to right. */
final class Words {
    private final Iterator<String> remaining;

    Words(String line) {
        remaining = List.of(line.strip().split(" +")).iterator();
    }

    boolean hasNext() {
        return remaining.hasNext();
    }

    String next() {
        if (!hasNext()) {
            throw new IllegalArgumentException("missing argument");
        }
        return remaining.next();
    }

    int nextInt() {
        return Integer.parseInt(next());
    }
}
