import java.nio.file.Path;
import java.time.Duration;

/** One request to measure an operation. harness/options.hpp explains the fields. */
record Run(String operation, int callers, int nameBytes, Duration work, Duration leadIn, Duration measured,
        String keyPrefix, int process, boolean shared, boolean asynchronous, boolean wholeCycles, int valueBytes,
        int elements, Path occupancyFile) {

    static Run parse(String line) {
        String[] words = line.split(" ", 14);
        return new Run(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]), microseconds(words[3]),
                microseconds(words[4]), microseconds(words[5]), words[6], Integer.parseInt(words[7]),
                words[8].equals("1"), words[9].equals("1"), words[10].equals("1"), Integer.parseInt(words[11]),
                Integer.parseInt(words[12]), Path.of(words[13]));
    }

    /** The object that a caller works on. */
    String nameFor(int caller) {
        String name = keyPrefix + (shared ? "shared" : process + ":" + caller);
        return name + ".".repeat(Math.max(0, nameBytes - name.length()));
    }

    private static Duration microseconds(String count) {
        return Duration.ofNanos(1000 * Long.parseLong(count));
    }
}
