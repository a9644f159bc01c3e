package harness;

/**
 * What a source's arithmetic is rewritten to. Each `op` gives back its second operand, after noting an event if the
 * operation is one that languages disagree on. Each `of` gives Java's own result.
 */
public final class Checked {
    private static void check(double a, char op, double b, double limit) {
        if (op == '/' || op == '%') {
            if (b == 0) Trace.event("division by zero");
            if (op == '%' && limit == Double.MAX_VALUE && Math.abs(a) >= 0x1p53) Trace.event("rounding");
        } else if (op == '>' ? a < 0 : op == '<' && b < 0) {
            Trace.event("overflow");
        }
        if (b != 0) fits(op == '<' ? a * Math.pow(2, b) : op == '>' ? Math.pow(2, b) : plain(a, op, b), limit);
    }

    private static double fits(double value, double limit) {
        if (!(value >= -limit && value < limit)) Trace.event("overflow");
        return value;
    }

    private static double plain(double a, char op, double b) {
        return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : op == '/' ? a / b : a % b;
    }

    private static long plain(long a, char op, long b) {
        return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : op == '/' ? a / b : op == '%' ? a % b : op == '<' ? a << b : a >>> b;
    }

    public static int op(int a, char op, int b) { check(a, op, b, 0x1p31); return b; }
    public static long op(int a, char op, long b) { check(a, op, b, 0x1p31); return b; }
    public static double op(int a, char op, double b) { check(a, op, b, 0x1p31); return b; }
    public static long op(long a, char op, long b) { check(a, op, b, 0x1p63); return b; }
    public static double op(long a, char op, double b) { check(a, op, b, 0x1p63); return b; }
    public static double op(double a, char op, double b) { check(a, op, b, Double.MAX_VALUE); return b; }
    public static <T> T op(String a, char op, T b) { Trace.size(String.valueOf(a).length()); return b; }

    public static int of(int a, char op, int b) {
        op(a, op, b);
        return op == '<' ? a << b : op == '>' ? a >>> b : (int) plain((long) a, op, (long) b);
    }

    public static long of(long a, char op, long b) { return plain(a, op, op(a, op, b)); }
    public static float of(float a, char op, float b) { return (float) of((double) a, op, b); }
    public static double of(double a, char op, double b) { return plain(a, op, op(a, op, b)); }
    public static String of(String a, char op, Object b) { return a + op(a, op, b); }
    public static String of(Object a, char op, String b) { return a + b; }
    public static String of(String a, char op, String b) { return a + op(a, op, b); }

    /** The operand of a cast to an integer type of this many bits, less one if it is signed. */
    public static <T> T cast(T value, int bits) { return value; }
    public static long cast(long value, int bits) { cast((double) value, bits); return value; }
    public static double cast(double value, int bits) {
        fits(bits == 16 && value < 0 ? Double.NaN : value, Math.pow(2, bits));
        return value;
    }
}
