package harness;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.*;

/** Calls a method on each line of inputs, converted to its own parameter types, and reports what it did as JSON. */
public final class Calls {
    public static void run(Class<?> owner, String name, String marker, int steps, String... inputs) throws Exception {
        for (String line : String.join("", inputs).split(";")) {
            List<?> given = (List<?>) read(new StringTokenizer(line));
            String report;
            try {
                Checked.steps = steps;
                report = call(owner, name, given);
            } catch (InvocationTargetException thrown) {
                if (thrown.getCause() instanceof VirtualMachineError) {
                    System.err.println(thrown.getCause());  // So that this JVM is not used again.
                }
                report = "{\"fault\":" + json(thrown.getCause().toString()) + "}";
            } catch (ReflectiveOperationException | RuntimeException mismatch) {
                report = "{\"fault\":\"The parameters do not fit the inputs.\"}";
            }
            System.out.flush();
            Support.report(marker + report);
        }
    }

    private static String call(Class<?> owner, String name, List<?> given) throws ReflectiveOperationException {
        Method method = Arrays.stream(owner.getDeclaredMethods())
            .filter(each -> each.getName().equals(name) && each.getParameterCount() == given.size())
            .min(Comparator.comparing(Method::toString)).orElseThrow();
        Object[] arguments = new Object[given.size()];
        Arrays.setAll(arguments, index -> converted(given.get(index), method.getGenericParameterTypes()[index]));
        Object instance = null;
        if (!Modifier.isStatic(method.getModifiers())) {
            Constructor<?> constructor = owner.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        method.setAccessible(true);
        return "{\"result\":" + json(method.invoke(instance, arguments)) + ",\"arguments\":" + json(arguments) + "}";
    }

    private static Object read(StringTokenizer tokens) {
        String kind = tokens.nextToken(), value = tokens.nextToken();
        if (kind.equals("i")) return Long.valueOf(value);
        if (kind.equals("f")) return Double.valueOf(value);
        if (kind.equals("b")) return value.equals("1");
        List<Object> items = new ArrayList<>();
        for (int left = Integer.parseInt(value); left > 0; left--) {
            items.add(kind.equals("s") ? String.valueOf((char) Integer.parseInt(tokens.nextToken())) : read(tokens));
        }
        return kind.equals("s") ? text(items) : items;
    }

    private static String text(Object value) {
        return value instanceof List ? String.join("", ((List<?>) value).toArray(new String[0])) : value.toString();
    }

    private static Object converted(Object value, Type type) {
        Class<?> kind = raw(type);
        if (kind == String.class || kind == CharSequence.class) return text(value);
        if (kind == StringBuilder.class) return new StringBuilder(text(value));
        if (kind == StringBuffer.class) return new StringBuffer(text(value));
        if (kind.isArray() || Collection.class.isAssignableFrom(kind)) return sequence(value, type);
        if (kind.isInstance(value)) return value instanceof Long && kind != Long.class ? (Object) ((Long) value).intValue() : value;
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
            case "biginteger": return java.math.BigInteger.valueOf(number.longValue());
            default: throw new IllegalArgumentException();
        }
    }

    private static Object sequence(Object value, Type type) {
        Class<?> kind = raw(type);
        List<?> items = value.equals("") ? List.of() : value instanceof String ? List.of(text(value).split("")) : (List<?>) value;
        if (kind.isArray()) {
            Type item = type instanceof GenericArrayType ? ((GenericArrayType) type).getGenericComponentType() : kind.getComponentType();
            Object array = Array.newInstance(kind.getComponentType(), items.size());
            for (int index = 0; index < items.size(); index++) Array.set(array, index, converted(items.get(index), item));
            return array;
        }
        Type item = type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments()[0] : Object.class;
        Collection<Object> made = kind.isAssignableFrom(ArrayList.class) ? new ArrayList<>()
            : kind.isAssignableFrom(Stack.class) ? new Stack<>() : new LinkedList<>();
        items.forEach(each -> made.add(converted(each, item)));
        return made;
    }

    private static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType) return raw(((ParameterizedType) type).getRawType());
        if (type instanceof GenericArrayType) return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        return type instanceof Class ? (Class<?>) type : Object.class;
    }

    private static String json(Object value) {
        if (value == null || value instanceof Boolean || value instanceof Number) return String.valueOf(value);
        List<String> items = new ArrayList<>();
        if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) items.add(json(Array.get(value, index)));
        } else if (value instanceof Map.Entry) {
            items.addAll(List.of(json(((Map.Entry<?, ?>) value).getKey()), json(((Map.Entry<?, ?>) value).getValue())));
        } else if (value instanceof Iterable || value instanceof Map) {
            (value instanceof Map ? ((Map<?, ?>) value).entrySet() : (Iterable<?>) value).forEach(each -> items.add(json(each)));
        } else {
            StringBuilder text = new StringBuilder("\"");
            for (char each : value.toString().toCharArray()) {
                text.append(each < ' ' || each > '~' || each == '"' || each == '\\' ? String.format("\\u%04x", (int) each) : each);
            }
            return text + "\"";
        }
        String list = "[" + String.join(",", items) + "]";
        return value instanceof Set || value instanceof Map ? "{\"unordered\":" + list + "}" : list;
    }
}
