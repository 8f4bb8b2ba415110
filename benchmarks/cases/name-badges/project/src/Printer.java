import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

final class Printer {
    private final PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);

    // The font on the new printers is said to lack some accented glyphs.
    void drain(Spool spool) {
        while (spool.hasNext()) {
            out.printf("| %-24s |%n", spool.next());
        }
    }
}
