package harness;

/**
 * What a source function's arithmetic is rewritten to. Each `op` gives back its second operand, after checking that the
 * operation is one that every language agrees on; each `of` gives the result.
 */
public final class Checked {
    static int steps;

    /** An Error, so that the source's own handlers let it pass. */
    static final class Undefined extends Error {
        Undefined(String cause) {
            super(cause, null, false, false);
        }
    }

    public static void step() {
        if (--steps < 0) throw new Undefined("too many steps");
    }

    private static void check(double a, char op, double b, double limit) {
        if (op == '/' || op == '%') {
            if (b == 0) throw new Undefined("division by zero");
        } else if (op == '>' ? a < 0 : op == '<' && b < 0) {
            throw new Undefined("overflow");
        }
        fits(op == '<' ? a * Math.pow(2, b) : op == '>' ? Math.pow(2, b) : of(a, op, b, false), limit);
    }

    private static double fits(double value, double limit) {
        if (!(value >= -limit && value < limit)) throw new Undefined("overflow");
        return value;
    }

    public static int op(int a, char op, int b) { check(a, op, b, 0x1p31); return b; }
    public static long op(int a, char op, long b) { check(a, op, b, 0x1p31); return b; }
    public static double op(int a, char op, double b) { check(a, op, b, 0x1p31); return b; }
    public static long op(long a, char op, long b) { check(a, op, b, 0x1p63); return b; }
    public static double op(long a, char op, double b) { check(a, op, b, 0x1p63); return b; }
    public static double op(double a, char op, double b) { check(a, op, b, Double.MAX_VALUE); return b; }
    public static <T> T op(String a, char op, T b) { return b; }

    public static int of(int a, char op, int b) { return (int) of((long) a, op, op(a, op, b)); }
    public static float of(float a, char op, float b) { return (float) of((double) a, op, b); }
    public static double of(double a, char op, double b) { return of(a, op, b, true); }
    public static String of(String a, char op, Object b) { return a + b; }
    public static String of(Object a, char op, String b) { return a + b; }
    public static String of(String a, char op, String b) { return a + b; }

    public static long of(long a, char op, long b) {
        op(a, op, b);
        return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : op == '/' ? a / b : op == '%' ? a % b : op == '<' ? a << b : a >>> b;
    }

    private static double of(double a, char op, double b, boolean checked) {
        if (checked && (op == '/' || op == '%') && b == 0) throw new Undefined("division by zero");
        return op == '+' ? a + b : op == '-' ? a - b : op == '*' ? a * b : op == '/' ? a / b : a % b;
    }

    /** The operand of a cast to an integer type of this many bits, less one if it is signed. */
    public static <T> T cast(T value, int bits) { return value; }
    public static long cast(long value, int bits) { cast((double) value, bits); return value; }
    public static double cast(double value, int bits) { return fits(bits == 16 && value < 0 ? Double.NaN : value, Math.pow(2, bits)); }
}
