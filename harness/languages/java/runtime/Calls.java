package harness;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.lang.reflect.*;
import java.util.*;

/** Calls a method on each line of inputs, converted to its own parameter types, and reports what it did as JSON. */
public final class Calls {
    private static final PrintStream REPORTS = new PrintStream(new FileOutputStream(FileDescriptor.out));
    private static final Map<Class<?>, String> TYPES = Map.of(
        Integer.class, "int32", Short.class, "int32", Byte.class, "int32", Long.class, "int64", Float.class, "float32",
        Double.class, "float64", Character.class, "char", Boolean.class, "bool", String.class, "string");

    /**
     * `declared` has the parameters' simple type names, which tell overloads apart. `owner` is a Class: a program that
     * named that type could use reflection, and its JVM would not be used again.
     */
    public static void run(Object owner, String name, String declared, int steps) throws Exception {
        each(steps, given -> {
            Method method = method((Class<?>) owner, name, List.of(declared.split(" ")), given.size());
            Object instance = Modifier.isStatic(method.getModifiers()) ? null : Values.made((Class<?>) owner, List.of());
            Object[] arguments = Values.arguments(given, method);
            return "\"result\":" + Values.json(method.invoke(instance, arguments)) + ",\"arguments\":" + Values.json(arguments);
        });
    }

    /** Each of `methods` is a name, and then its parameters' simple type names. */
    public static void runClass(Object owner, int steps, String... methods) throws Exception {
        each(steps, given -> {
            Object instance = Values.made((Class<?>) owner, given.subList(0, given.size() - 1));
            StringJoiner results = new StringJoiner(",", "\"result\":[", "]");
            for (Object each : (List<?>) given.get(given.size() - 1)) {
                List<?> own = (List<?>) ((List<?>) each).get(1);
                List<String> words = List.of(methods[((Number) ((List<?>) each).get(0)).intValue()].split(" "));
                Method method = method((Class<?>) owner, words.get(0), words.subList(1, words.size()), own.size());
                results.add(Values.json(method.invoke(instance, Values.arguments(own, method))));
            }
            return results.toString();
        });
    }

    private interface Call {
        String fields(List<?> given) throws ReflectiveOperationException;
    }

    private static void each(int steps, Call call) throws Exception {
        for (String line : new String(System.in.readAllBytes()).split("\n")) {
            String fields;
            try {
                Trace.start(steps);
                fields = call.fields((List<?>) Values.read(new StringTokenizer(line)));
            } catch (InvocationTargetException wrapper) {
                fields = fault(wrapper.getCause());
            } catch (ReflectiveOperationException | RuntimeException mismatch) {
                fields = "\"undefined\":\"The parameters do not fit the inputs.\"";
            } catch (Error error) {
                fields = fault(error);
            }
            report(fields + Trace.seen());
        }
    }

    private static String fault(Throwable thrown) {
        boolean isFatal = thrown instanceof VirtualMachineError || thrown instanceof LinkageError;
        if (isFatal) System.err.println(thrown);  // So that this JVM is not used again.
        if (thrown instanceof Trace.TooManySteps) return "\"undefined\":" + Values.json(thrown.getMessage());
        return (isFatal ? "\"undefined\":" : "\"thrown\":") + Values.json(thrown.toString());
    }

    private static Method method(Class<?> owner, String name, List<String> declared, int count) {
        Method method = null;
        for (Method each : owner.getDeclaredMethods()) {
            boolean fits = each.getName().equals(name) && each.getParameterCount() == count && !each.isBridge();
            if (fits && (method == null || likeness(each, declared) > likeness(method, declared))) method = each;
        }
        method.setAccessible(true);
        return method;
    }

    private static int likeness(Method method, List<String> declared) {
        int same = 0, index = 0;
        for (Class<?> type : method.getParameterTypes()) {
            if (index < declared.size() && type.getSimpleName().equals(declared.get(index++))) same++;
        }
        return same;
    }

    private static void report(String fields) {
        System.out.flush();
        REPORTS.print("@@harness-call@@{" + fields + "}\n");
    }

    /** Says that a test script got to its last line. */
    public static void end() {
        REPORTS.print("#Results:");
    }

    /** Reports a result for a test script, and gives it back with its own type. */
    public static <T> T result(T value) {
        report("\"result\":" + Values.json(value) + ",\"type\":\"" + (value == null ? "" : TYPES.getOrDefault(value.getClass(), "")) + "\"");
        return value;
    }

    public static int result(int value) { return result((Integer) value); }
    public static long result(long value) { return result((Long) value); }
    public static float result(float value) { return result((Float) value); }
    public static double result(double value) { return result((Double) value); }
    public static char result(char value) { return result((Character) value); }
    public static boolean result(boolean value) { return result((Boolean) value); }
}
