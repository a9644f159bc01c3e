"""Java's standard library, as Python.

A rule is `name(parameter types) result type`, and its Python. {0} is the receiver, {1} the first argument. In a type,
K and V are what the receiver holds, N is the arguments' common number type, and `text` is anything as a string.
"""

import re
from collections.abc import Sequence

from harness_baselines.rules.values import ATOM, COMPARISON, CONDITIONAL, FLOATS, INTEGERS, Unsupported, Value

CONSTANTS = {
    "int.MAX_VALUE": Value("2147483647", "int"),
    "int.MIN_VALUE": Value("-2147483648", "int", COMPARISON),
    "long.MAX_VALUE": Value("9223372036854775807", "long"),
    "long.MIN_VALUE": Value("-9223372036854775808", "long", COMPARISON),
    "double.MAX_VALUE": Value("1.7976931348623157e308", "double"),
    "double.MIN_VALUE": Value("5e-324", "double"),
    "float.MAX_VALUE": Value("3.4028235e38", "float"),
    "float.MIN_VALUE": Value("1.4e-45", "float"),
    "Math.PI": Value("math.pi", "double"),
    "Math.E": Value("math.e", "double"),
}
CONSTANTS |= {f"{type}.POSITIVE_INFINITY": Value("math.inf", type) for type in FLOATS}
CONSTANTS |= {f"{type}.NEGATIVE_INFINITY": Value("-math.inf", type, COMPARISON) for type in FLOATS}

_SAME_IN_MATH = ["sqrt", "log", "log10", "exp", "sin", "cos", "tan", "asin", "acos", "atan"]
_STATIC = {
    "Math": {
        **{f"{name}(double) double": f"math.{name}({{1}})" for name in _SAME_IN_MATH},
        **{f"{name}(double,double) double": f"math.{name}({{1}}, {{2}})" for name in ("atan2", "hypot")},
        "pow(double,double) double": "pow({1}, {2})",
        "cbrt(double) double": "math.cbrt({1})",
        "ceil(double) double": "math.ceil({1})",
        "floor(double) double": "math.floor({1})",
        "round(double) long": "math.floor({1} + 0.5)",
        "toRadians(double) double": "math.radians({1})",
        "toDegrees(double) double": "math.degrees({1})",
        "floorMod(N,N) N": "{1} % {2}",
        "floorDiv(N,N) N": "{1} // {2}",
        "signum(N) N": "_compare({1}, 0)",
        "abs(N) N": "abs({1})",
    },
    "Math int long double": {"max(N,N) N": "max({1}, {2})", "min(N,N) N": "min({1}, {2})"},
    "int long": {
        **{f"{name}(text) long": "int({1})" for name in ("parseInt", "parseLong")},
        **{f"{name}(text,int) long": "int({1}, {2})" for name in ("parseInt", "parseLong", "valueOf")},
        "valueOf(long) long": "int({1})",
        "toString(long) String": "str({1})",
        "toBinaryString(long) String": "format({1}, 'b')",
        "toHexString(long) String": "format({1}, 'x')",
        "bitCount(long) int": "bin({1}).count('1')",
        "compare(long,long) int": "_compare({1}, {2})",
    },
    "double float": {f"{name}(text) double": "float({1})" for name in ("parseDouble", "parseFloat", "valueOf")},
    "String char double float": {"valueOf(text) String": "{1}", "toString(text) String": "{1}"},
    "char": {
        "isDigit(char) boolean": "{1}.isdigit()",
        "isLetter(char) boolean": "{1}.isalpha()",
        "isAlphabetic(char) boolean": "{1}.isalpha()",
        "isLetterOrDigit(char) boolean": "{1}.isalnum()",
        "isWhitespace(char) boolean": "{1}.isspace()",
        "isUpperCase(char) boolean": "{1}.isupper()",
        "isLowerCase(char) boolean": "{1}.islower()",
        "toUpperCase(char) char": "{1}.upper()",
        "toLowerCase(char) char": "{1}.lower()",
        "getNumericValue(char) int": "int({1}, 36) if {1}.isalnum() else -1",
    },
    "Arrays Collections": {
        "sort(_) void": "{1}.sort()",
        "sort(_,reversed) void": "{1}.sort(reverse=True)",
        "sort(_,int,int) void": "_splice({1}, {2}, {3}, sorted({1}[{2}:{3}]))",
        "reverseOrder() reversed": "None",
        "reverse(_) void": "{1}.reverse()",
        "fill(_,K) void": "_splice({1}, 0, None, [{2}] * len({1}))",
        "fill(_,int,int,K) void": "_splice({1}, {2}, {3}, [{4}] * ({3} - {2}))",
        "copyOf(_,int) same": "({1} + [0] * {2})[:{2}]",
        "copyOfRange(_,int,int) same": "{1}[{2}:{3}]",
        "binarySearch(_,K) int": "_search({1}, {2})",
        "equals(_,_) boolean": "{1} == {2}",
        "toString(_) String": "str({1})",
        "stream(_) same": "{1}",
        "max(_) K": "max({1})",
        "min(_) K": "min({1})",
        "frequency(_,K) int": "{1}.count({2})",
    },
    "System": {"arraycopy(_,int,_,int,int) void": "_splice({3}, {4}, {4} + {5}, {1}[{2}:{2} + {5}])"},
    "out": {
        "println() void": "print()",
        "println(text) void": "print({1})",
        **{
            f"printf(text{',_' * n}) void": f"print({{1}} % ({''.join(f'{{{2 + i}}}, ' for i in range(n))}), end='')"
            for n in range(5)
        },
        "print(text) void": "print({1}, end='')",
    },
}
_METHODS = {
    "String StringBuilder": {
        "length() int": "len({0})",
        "charAt(int) char": "{0}[{1}]",
        "toString() String": "''.join({0})",
    },
    "String": {
        "toString() String": "{0}",
        "substring(int) String": "{0}[{1}:]",
        "substring(int,int) String": "{0}[{1}:{2}]",
        "toCharArray() char[]": "list({0})",
        "indexOf(text) int": "{0}.find({1})",
        "indexOf(text,int) int": "{0}.find({1}, {2})",
        "lastIndexOf(text) int": "{0}.rfind({1})",
        "startsWith(text) boolean": "{0}.startswith({1})",
        "endsWith(text) boolean": "{0}.endswith({1})",
        "equalsIgnoreCase(text) boolean": "{0}.lower() == {1}.lower()",
        "toUpperCase() String": "{0}.upper()",
        "toLowerCase() String": "{0}.lower()",
        "trim() String": "{0}.strip()",
        "contentEquals(text) boolean": "{0} == {1}",
        "concat(text) String": "{0} + {1}",
        "repeat(int) String": "{0} * {1}",
        "replace(text,text) String": "{0}.replace({1}, {2})",
        "replaceAll(text,text) String": "re.sub({1}, {2}, {0})",
        "split(text) String[]": "re.split({1}, {0})",
    },
    "StringBuilder": {
        "append(text) same": "_extend({0}, {1})",
        "insert(int,text) same": "_splice({0}, {1}, {1}, {2})",
        "replace(int,int,text) same": "_splice({0}, {1}, {2}, {3})",
        "delete(int,int) same": "_splice({0}, {1}, {2}, [])",
        "deleteCharAt(int) same": "_splice({0}, {1}, {1} + 1, [])",
        "setLength(int) same": "_splice({0}, {1}, None, [])",
        "reverse() same": "_splice({0}, 0, None, {0}[::-1])",
        "setCharAt(int,char) char": "_store({0}, {1}, {2})",
        "substring(int) String": "''.join({0}[{1}:])",
        "substring(int,int) String": "''.join({0}[{1}:{2}])",
    },
    "array": {"sum() K": "sum({0})", "max() K": "max({0})", "min() K": "min({0})"},
    "List Stack Queue": {
        **{
            f"{name}(K) void": "{0}.append({1})"
            for name in ("add", "addLast", "addElement", "offer", "offerLast", "push")
        },
        **{f"{name}(K) void": "{0}.insert(0, {1})" for name in ("addFirst", "offerFirst")},
        **{f"{name}(int) K": "{0}[{1}]" for name in ("get", "elementAt")},
        **{f"{name}() K": "{0}[-1]" for name in ("peek", "peekLast", "getLast", "lastElement")},
        **{f"{name}() K": "{0}.pop()" for name in ("pop", "pollLast", "removeLast")},
        "add(int,K) void": "{0}.insert({1}, {2})",
        "addAll(_) void": "{0}.extend({1})",
        "set(int,K) K": "_store({0}, {1}, {2})",
        "remove(int) K": "{0}.pop({1})",
        "indexOf(K) int": "{0}.index({1}) if {1} in {0} else -1",
        "subList(int,int) same": "{0}[{1}:{2}]",
    },
    "List Queue PriorityQueue": {
        **{f"{name}() K": "{0}[0]" for name in ("peek", "peekFirst", "getFirst", "firstElement", "element")},
        **{f"{name}() K": "{0}.pop(0)" for name in ("poll", "pollFirst", "remove", "removeFirst", "pop")},
        "push(K) void": "{0}.insert(0, {1})",
    },
    "PriorityQueue": {f"{name}(K) void": "bisect.insort({0}, {1})" for name in ("add", "offer")},
    "Set TreeSet": {
        "add(K) boolean": "_add({0}, {1})",
        "addAll(_) void": "{0}.update({1})",
        "remove(K) boolean": "_discard({0}, {1})",
        "first() K": "min({0})",
        "last() K": "max({0})",
    },
    "Map TreeMap": {
        "get(K) V": "{0}.get({1})",
        "getOrDefault(K,V) V": "{0}.get({1}, {2})",
        "put(K,V) V": "_store({0}, {1}, {2})",
        "replace(K,V) V": "_store({0}, {1}, {2})",
        "putIfAbsent(K,V) V": "{0}.setdefault({1}, {2})",
        "remove(K) V": "{0}.pop({1}, None)",
        "containsKey(K) boolean": "{1} in {0}",
        "containsValue(V) boolean": "{1} in {0}.values()",
        "keySet() Set<K>": "list({0})",
        "values() List<V>": "list({0}.values())",
        "entrySet() List<Entry<K,V>>": "list({0}.items())",
    },
    "TreeMap": {"keySet() List<K>": "sorted({0})", "entrySet() List<Entry<K,V>>": "sorted({0}.items())"},
    "Entry Pair": {"getKey() K": "{0}[0]", "getValue() V": "{0}[1]"},
    "*": {
        "size() int": "len({0})",
        "isEmpty() boolean": "not {0}",
        "empty() boolean": "not {0}",
        "clear() void": "{0}.clear()",
        "contains(K) boolean": "{1} in {0}",
        "equals(_) boolean": "{0} == {1}",
        "compareTo(_) int": "_compare({0}, {1})",
        "toArray() K[]": "list({0})",
        "clone() same": "{0}.copy()",
        "toString() String": "str({0})",
        "doubleValue() double": "{0}",
        **{f"{name}() long": "int({0})" for name in ("intValue", "longValue", "getAsInt")},
    },
}

Rules = dict[tuple[str, str, int], tuple[list[str], str, str]]


def _indexed(groups: dict[str, dict[str, str]]) -> Rules:
    """Indexes rules by owner, name and arity. A later group overrides an earlier one."""
    rules: Rules = {}
    for owners, own in groups.items():
        for signature, python in own.items():
            name, listed, result = re.split(r"\(|\) ", signature)
            parameters = listed.split(",") if listed else []
            rules |= {(owner, name, len(parameters)): (parameters, result, python) for owner in owners.split()}
    return rules


_STATIC_RULES, _METHOD_RULES = _indexed(_STATIC), _indexed(_METHODS)
CLASSES = {owner for owner, _, _ in _STATIC_RULES}


def call(owner: Value | str, name: str, arguments: Sequence[Value]) -> Value:
    """Translates a call of a method of an object, or of a class."""
    if isinstance(owner, str):
        receiver, rule = next(iter(arguments), Value("")), _STATIC_RULES.get((owner, name, len(arguments)))
    else:
        keys = ((kind, name, len(arguments)) for kind in (owner.kind, "*"))
        receiver, rule = owner, next((_METHOD_RULES[key] for key in keys if key in _METHOD_RULES), None)
    if rule is None:
        raise Unsupported(f"the method {name}")
    parameters, result, python = rule
    held = receiver.item_types
    variables = {"K": held[0], "V": held[-1], "N": common_type(arguments), "same": receiver.type, "_": ""}

    def resolved(type: str) -> str:
        return re.sub(r"\w+", lambda match: variables.get(match[0], match[0]), type)

    values = [receiver]
    for argument, wanted in zip(arguments, parameters, strict=True):
        if wanted == "reversed" != argument.type:
            raise Unsupported("a comparator")
        values.append(argument.as_text() if wanted == "text" else argument.converted(resolved(wanted)))

    def filled(match: re.Match[str]) -> str:
        enclosed = re.fullmatch(
            r"(?:.*[(\[:]|.*, )?\0(?:[)\]:,].*)?", f"{python[: match.start()]}\0{python[match.end() :]}"
        )
        return values[int(match[1])].at(CONDITIONAL if enclosed and python != match[0] else ATOM)

    outside = re.sub(r"\(.*\)|\[.*\]", "", python) if " if " not in python else " "
    return Value(re.sub(r"\{(\d)\}", filled, python), resolved(result), CONDITIONAL if " " in outside else ATOM)


def common_type(values: Sequence[Value]) -> str:
    types = [value.type for value in values]
    if any(each in FLOATS for each in types):
        return "double"
    return "int" if any(each in (*INTEGERS, "char") for each in types) else ""
