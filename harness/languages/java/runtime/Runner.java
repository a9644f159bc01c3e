package harness;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;

/** Runs the class files in the working folder at each request, with a class loader and a thread of their own. */
final class Runner extends ClassLoader implements Runnable {
    private static final long STACK_BYTES = 8 << 20;
    private static final int FRAMES_SHOWN = 6;

    private final Map<String, byte[]> classes = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        Server.serve(() -> {
            Runner runner = new Runner();
            for (File file : new File(".").listFiles()) {
                runner.classes.put(file.getName().replace(".class", ""), Files.readAllBytes(file.toPath()));
                file.delete();
            }
            System.setIn(new ByteArrayInputStream(runner.classes.getOrDefault("stdin", new byte[0])));
            System.setOut(unclosable(FileDescriptor.out));
            System.setErr(unclosable(FileDescriptor.err));
            runner.setDefaultAssertionStatus(runner.classes.containsKey("Asserting"));  // Test code has this class.
            Thread thread = new Thread(null, runner, "main", STACK_BYTES);
            thread.start();
            thread.join();
        });
    }

    /** A program may close its own streams, and the next one still has the files. */
    private static PrintStream unclosable(FileDescriptor file) {
        return new PrintStream(new FileOutputStream(file) {
            @Override
            public void close() {}
        }, true);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] content = classes.get(name);
        if (content == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, content, 0, content.length);
    }

    @Override
    public void run() {
        try {
            Method main = loadClass("TestScript").getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (Throwable thrown) {
            Throwable fault = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            System.err.println("\nException in thread \"main\" " + fault);
            StackTraceElement[] frames = fault.getStackTrace();
            for (int index = 0; index < Math.min(frames.length, FRAMES_SHOWN); index++) {
                System.err.println("\tat " + frames[index]);
                if (frames[index].getMethodName().equals("main")) {
                    break;
                }
            }
        }
    }
}
