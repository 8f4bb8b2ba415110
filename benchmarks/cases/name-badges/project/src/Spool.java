import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Queue;

final class Spool {
    private final Queue<byte[]> frames = new ArrayDeque<>();

    void add(String name) {
        frames.add(Frame.pack(name.strip()));
    }

    boolean hasNext() {
        return !frames.isEmpty();
    }

    String next() {
        return new String(Frame.body(frames.remove()), StandardCharsets.ISO_8859_1);
    }
}
