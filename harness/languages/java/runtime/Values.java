package harness;

import java.lang.reflect.*;
import java.math.*;
import java.util.*;

/** From the harness's values to Java's, and back as JSON. */
final class Values {
    private static final int DEEPEST = 100;

    /** Returns null, a Boolean, a BigInteger, a Double, a String, a List or a Map. */
    static Object read(StringTokenizer words) {
        String kind = words.nextToken(), number = words.nextToken();
        if (kind.equals("n")) return null;
        if (kind.equals("i")) return new BigInteger(number);
        if (kind.equals("f")) return Double.valueOf(number);
        if (kind.equals("b")) return number.equals("1");
        List<Object> items = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int left = Integer.parseInt(number); left > 0; left--) {
            if (kind.equals("s")) text.appendCodePoint(Integer.parseInt(words.nextToken()));
            else items.add(read(words));
        }
        if (!kind.equals("m")) return kind.equals("s") ? text.toString() : items;
        Map<Object, Object> map = new LinkedHashMap<>();
        items.forEach(pair -> map.put(((List<?>) pair).get(0), ((List<?>) pair).get(1)));
        return map;
    }

    static Object[] arguments(List<?> given, Executable function) throws ReflectiveOperationException {
        Object[] arguments = new Object[given.size()];
        for (int index = 0; index < arguments.length; index++) arguments[index] = converted(given.get(index), function.getGenericParameterTypes()[index]);
        return arguments;
    }

    /** Returns an instance from a constructor that takes these values, or else with them in its fields. */
    static Object made(Class<?> kind, List<?> given) throws ReflectiveOperationException {
        for (Constructor<?> each : kind.getDeclaredConstructors()) {
            each.setAccessible(true);
            if (each.getParameterCount() == given.size()) return each.newInstance(arguments(given, each));
        }
        if (given.isEmpty()) throw new NoSuchMethodException();
        Object instance = made(kind, List.of());
        Iterator<?> values = given.iterator();
        for (Field field : fields(kind)) field.set(instance, converted(values.next(), field.getGenericType()));
        return instance;
    }

    private static List<Field> fields(Class<?> kind) {
        List<Field> own = new ArrayList<>(List.of(kind.getDeclaredFields()));
        own.removeIf(field -> Modifier.isStatic(field.getModifiers()) || field.isSynthetic() || !field.trySetAccessible());
        return own;
    }

    private static boolean isOwn(Class<?> kind) {
        return kind.getClassLoader() instanceof Runner && !kind.isArray();
    }

    static Object converted(Object value, Type type) throws ReflectiveOperationException {
        Class<?> kind = raw(type);
        if (kind == Optional.class) return Optional.ofNullable(converted(value, argument(type, 0)));
        if (value == null) return null;
        if (kind.isEnum()) return value instanceof Number ? kind.getEnumConstants()[((Number) value).intValue()] : kind.getField(text(value)).get(null);
        if (isOwn(kind)) return made(kind, value instanceof Map ? new ArrayList<>(((Map<?, ?>) value).values()) : (List<?>) value);
        if (kind == String.class || kind == CharSequence.class) return text(value);
        if (kind == StringBuilder.class) return new StringBuilder(text(value));
        if (kind == StringBuffer.class) return new StringBuffer(text(value));
        if (value instanceof Map) return map((Map<?, ?>) value, type);
        if (kind.isArray() || Iterable.class.isAssignableFrom(kind) || value instanceof List) return sequence(value, type);
        if (kind.isAssignableFrom(Integer.class) && value instanceof BigInteger && ((BigInteger) value).bitLength() < 32) return ((Number) value).intValue();
        if (kind.isInstance(value)) return value instanceof BigInteger && kind != BigInteger.class ? ((Number) value).longValue() : value;
        Number number = value instanceof Boolean ? (Number) ((Boolean) value ? 1 : 0)
            : value instanceof String && text(value).length() == 1 ? (Number) (int) text(value).charAt(0) : (Number) value;
        switch (kind.getSimpleName().toLowerCase()) {
            case "int": case "integer": return number.intValue();
            case "long": return number.longValue();
            case "short": return number.shortValue();
            case "byte": return number.byteValue();
            case "double": return number.doubleValue();
            case "float": return number.floatValue();
            case "boolean": return number.longValue() != 0;
            case "char": case "character": return (char) number.intValue();
            case "bigdecimal": return new BigDecimal(number.toString());
            default: throw new IllegalArgumentException();
        }
    }

    private static String text(Object value) {
        return value instanceof List ? String.join("", ((List<?>) value).toArray(new String[0])) : value.toString();
    }

    private static Object sequence(Object value, Type type) throws ReflectiveOperationException {
        Class<?> kind = raw(type);
        List<?> items = value.equals("") ? List.of() : value instanceof String ? List.of(text(value).split("")) : (List<?>) value;
        if (kind.isArray()) {
            Type item = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : kind.getComponentType();
            Object array = Array.newInstance(kind.getComponentType(), items.size());
            for (int index = 0; index < items.size(); index++) Array.set(array, index, converted(items.get(index), item));
            return array;
        }
        Collection<Object> made = firstOf(kind, List.of(
            new ArrayList<>(), new Stack<>(), new LinkedList<>(), new ArrayDeque<>(), new HashSet<>(), new LinkedHashSet<>(),
            new TreeSet<>(), new PriorityQueue<>()));
        for (Object each : items) made.add(converted(each, argument(type, 0)));
        return made;
    }

    private static Object map(Map<?, ?> given, Type type) throws ReflectiveOperationException {
        Map<Object, Object> made = firstOf(raw(type), List.of(new LinkedHashMap<>(), new TreeMap<>()));
        for (Map.Entry<?, ?> each : given.entrySet()) made.put(converted(each.getKey(), argument(type, 0)), converted(each.getValue(), argument(type, 1)));
        return made;
    }

    private static <T> T firstOf(Class<?> kind, List<T> choices) {
        for (T each : choices) if (kind.isInstance(each)) return each;
        throw new IllegalArgumentException();
    }

    private static Type argument(Type type, int index) {
        return type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments()[index] : Object.class;
    }

    private static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) return raw(((ParameterizedType) type).getRawType());
        if (type instanceof GenericArrayType) return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        if (type instanceof WildcardType) return raw(((WildcardType) type).getUpperBounds()[0]);
        return type instanceof Class ? (Class<?>) type : Object.class;
    }

    static String json(Object value) {
        return json(value, 0);
    }

    private static String json(Object value, int depth) {
        if (depth > DEEPEST) throw new StackOverflowError("The value holds itself.");
        if (value instanceof Optional) return json(((Optional<?>) value).orElse(null), depth);
        if (value instanceof OptionalInt) return json(((OptionalInt) value).stream().boxed().findAny(), depth);
        if (value instanceof OptionalDouble) return json(((OptionalDouble) value).stream().boxed().findAny(), depth);
        if (value instanceof Float) return json(((Float) value).doubleValue(), depth);
        if (value == null || value instanceof Boolean || value instanceof Number) return String.valueOf(value);
        if (value instanceof CharSequence || value instanceof Character) return quoted(value.toString());
        if (value instanceof Enum) return "{\"enum\":[" + quoted(((Enum<?>) value).name()) + "," + ((Enum<?>) value).ordinal() + "]}";
        List<Object> items = new ArrayList<>();
        boolean isRecord = isOwn(value.getClass()) && !(value instanceof Iterable || value instanceof Map);
        if (isRecord) {
            for (Field field : fields(value.getClass())) items.add(Arrays.asList(field.getName(), valueOf(field, value)));
        } else if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) items.add(Array.get(value, index));
        } else if (value instanceof Map.Entry) {
            Collections.addAll(items, ((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue());
        } else if (value instanceof javafx.util.Pair) {
            Collections.addAll(items, ((javafx.util.Pair<?, ?>) value).getKey(), ((javafx.util.Pair<?, ?>) value).getValue());
        } else if (value instanceof Iterable || value instanceof Map) {
            (value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Iterable<?>) value).forEach(items::add);
        } else {
            return "{\"object\":" + quoted(value.toString()) + "}";
        }
        StringJoiner list = new StringJoiner(",", "[", "]");
        for (Object each : items) list.add(json(each, depth + 1));
        if (isRecord) return "{\"record\":" + list + "}";
        return value instanceof Set ? "{\"set\":" + list + "}" : value instanceof Map ? "{\"map\":" + list + "}" : list.toString();
    }

    private static Object valueOf(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException impossible) {
            return null;
        }
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            if (each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '@') quoted.append(each);
            else quoted.append("\\u").append(Integer.toHexString(0x10000 | each), 1, 5);
        }
        return quoted + "\"";
    }
}
