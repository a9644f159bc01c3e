package harness;

import java.util.*;

/** What the probes in a source have seen during one call. Each probe gives back its argument. */
public final class Trace {
    private static final int MOST_PROBES = 4096, MOST_ITEMS = 20_000;
    private static final boolean[] BRANCHES = new boolean[2 * MOST_PROBES];
    private static final double[] PENDING = new double[MOST_PROBES], LEFT = PENDING.clone(), RIGHT = PENDING.clone();
    private static final int[] ORDERS = new int[MOST_PROBES];
    private static final Set<String> EVENTS = new TreeSet<>();
    private static int steps = Integer.MAX_VALUE, used;

    /** An Error, so that the source's own handlers let it pass. */
    static final class TooManySteps extends Error {
        TooManySteps() {
            super("too many steps", null, false, false);
        }
    }

    static void start(int most) {
        steps = most;
        Arrays.fill(BRANCHES, 0, 2 * used, false);
        Arrays.fill(ORDERS, 0, used, 0);
        EVENTS.clear();
        used = 0;
    }

    /** The fields of a report. */
    static String seen() {
        List<Object> branches = new ArrayList<>(), comparisons = new ArrayList<>();
        for (int number = 0; number < 2 * used; number++) {
            if (BRANCHES[number]) branches.add(number);
            if (number < used && ORDERS[number] > 0) comparisons.add(List.of(number, ORDERS[number], LEFT[number], RIGHT[number]));
        }
        return ",\"events\":" + Values.json(EVENTS.toArray()) + ",\"branches\":" + branches + ",\"comparisons\":" + comparisons;
    }

    static void event(String name) {
        EVENTS.add(name);
    }

    public static void step() {
        if (--steps < 0) throw new TooManySteps();
    }

    /** An array's length. */
    public static int size(int count) {
        if (count > MOST_ITEMS * 50 || (count > MOST_ITEMS && (steps -= count / 64) < 0)) throw new TooManySteps();
        return count;
    }

    public static boolean branch(int number, boolean condition) {
        BRANCHES[2 * slot(number) + (condition ? 1 : 0)] = true;
        return condition;
    }

    private static int slot(int number) {
        used = Math.max(used, number % MOST_PROBES + 1);
        return number % MOST_PROBES;
    }

    private static double number(Object value) {
        return value instanceof Number ? ((Number) value).doubleValue() : value instanceof Character ? (Character) value : Double.NaN;
    }

    public static double left(int number, double value) { return PENDING[slot(number)] = value; }
    public static int left(int number, int value) { left(number, (double) value); return value; }
    public static long left(int number, long value) { left(number, (double) value); return value; }
    public static float left(int number, float value) { left(number, (double) value); return value; }
    public static boolean left(int number, boolean value) { left(number, Double.NaN); return value; }
    public static <T> T left(int number, T value) { left(number, number(value)); return value; }

    public static double right(int number, double value) {
        int at = slot(number);
        double other = PENDING[at], distance = Math.abs(other - value);
        if (Double.isFinite(distance)) {
            if (ORDERS[at] == 0 || (distance > 0 && (LEFT[at] == RIGHT[at] || distance < Math.abs(LEFT[at] - RIGHT[at])))) {
                LEFT[at] = other;
                RIGHT[at] = value;
            }
            ORDERS[at] |= other < value ? 1 : other == value ? 2 : 4;
        }
        return value;
    }

    public static int right(int number, int value) { right(number, (double) value); return value; }
    public static long right(int number, long value) { right(number, (double) value); return value; }
    public static float right(int number, float value) { right(number, (double) value); return value; }
    public static boolean right(int number, boolean value) { return value; }
    public static <T> T right(int number, T value) { right(number, number(value)); return value; }
}
