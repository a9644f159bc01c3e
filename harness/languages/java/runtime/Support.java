package harness;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;

/** What test scripts use instead of things that a candidate can replace. */
public final class Support {
    private static final PrintStream OUTPUT = new PrintStream(new FileOutputStream(FileDescriptor.out), true);

    public static void report(String line) {
        OUTPUT.println(line);
    }

    /** A null result throws, as it does in the published scripts. */
    public static boolean same(Object result, Object expected) {
        return result.getClass().getClassLoader() == null && result.equals(expected);
    }
}
