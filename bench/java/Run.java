import java.nio.file.Path;
import java.time.Duration;

/** One request to measure an operation. */
record Run(String operation, int callers, int nameBytes, Duration work, Duration leadIn, Duration measured,
        String keyPrefix, int process, Path occupancyFile) {

    static Run parse(String line) {
        String[] words = line.split(" ", 9);
        return new Run(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]), microseconds(words[3]),
                microseconds(words[4]), microseconds(words[5]), words[6], Integer.parseInt(words[7]),
                Path.of(words[8]));
    }

    String sharedName() {
        return padded(keyPrefix + "shared");
    }

    String ownName(int caller) {
        return padded(keyPrefix + process + ":" + caller);
    }

    private String padded(String name) {
        return name + ".".repeat(Math.max(0, nameBytes - name.length()));
    }

    private static Duration microseconds(String count) {
        return Duration.ofNanos(1000 * Long.parseLong(count));
    }
}
