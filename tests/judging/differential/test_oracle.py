"""Which inputs count, for each language's kinds of ill-defined behaviour."""

import gc
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.core import ExecutionOptions
from harness.judging.differential import oracle
from harness.judging.differential.agreement import PLAIN, STRICT
from harness.judging.differential.domain import Domain
from harness.judging.differential.inputs import InputMaker
from harness.judging.differential.signatures import signatures
from harness.judging.printed import same_output
from harness.judging.tests.script import inputs_of
from harness.languages.types import INT, STRING, Parameter, list_of
from harness_tasks.benchmarks.transcoder.problem import RULES
from tests.judging.sources import source
from tests.loading import load_split

FACTORIAL = "int f(int n) { int p = 1; for (int i = 2; i <= n; i++) p *= i; return p; }"


def inputs(suite):
    return [case.arguments for case in suite.cases]


def positive(suite):
    return {value for value in scalars(suite) if value > 0}


def scalars(suite):
    return {value for (value,) in inputs(suite)}


def test_java_inputs_count_only_where_the_source_is_well_defined(suites):
    overflow, cast, endless, zero, order, *uncovered = suites(
        "java",
        f"static {FACTORIAL}",
        "static int f(int n) { return (int) Math.pow(2, n); }",
        "static int f(int n) { int k = 0; while (n != 0) { n -= 2; k++; } return k; }",
        "static double f(int n) { return 1.0 / (n % 2) + n; }",
        "static int f(int[] a) { Set<Integer> s = new HashSet<>(); "
        "for (int x : a) s.add(x); for (int x : s) return x; return 0; }",
        "static int f(int n) { return n + missing(n); }",
        "static int f(int n) { return n - n; }",
        "static int f(Node n) { return 1; }",
        "static double f(int n) { return n * Math.random(); }",
    )
    assert (positive(overflow), max(scalars(cast))) == (set(range(1, 13)), 30)
    assert ({n % 2 for n in scalars(endless)}, {n % 2 for n in scalars(zero)}) == ({0}, {1})
    assert all(len(set(items)) <= 1 for (items,) in inputs(order))
    reasons = ["does not compile", "the same on every input", "has a type", "chance"]
    assert [reason in suite.uncovered for reason, suite in zip(reasons, uncovered, strict=True)] == [True] * 4


@pytest.mark.parametrize(("finished", "covered"), [(20, True), (0, False)])
def test_a_source_stopped_by_the_wall_clock_is_not_cached(tmp_path, monkeypatch, finished, covered):
    monkeypatch.setattr(oracle, "_LIMITS", replace(oracle._LIMITS, seconds=2, wall_factor=1))
    sleeper = f"""calls = []
def f(n):
    calls.append(n)
    if len(calls) > {finished}:
        __import__("time").sleep(600)
    return n + 1
"""
    sources = [source("python", code) for code in (sleeper, "def f(n):\n    return n + 1\n")]
    stopped, whole = oracle.Oracle("python", ExecutionOptions(tmp_path, workers=1)).suites(sources)
    assert (not stopped.uncovered, len(inputs(stopped))) == (covered, finished)
    (kept,) = (tmp_path / "suites").rglob("*.json")
    assert json.loads(kept.read_bytes()) == json.loads(json.dumps(whole.stored()))


def test_python_inputs_count_only_where_other_languages_can_follow(suites):
    overflow, none, wrapped, missing, waiting = suites(
        "python",
        "def f(n):\n    return 1 if n < 2 else n * f(n - 1)",
        "def f(n):\n    if n % 2:\n        return n",
        "def f(n):\n    a = list(range(200))\n    return a[abs(n) - 1]",
        "def f(n):\n    return n + missing(n)",
        "def f(n):\n    q = Queue()\n    if n % 2:\n        q.put(n)\n    return q.get()",
    )
    assert positive(overflow) == set(range(1, 13))
    assert ({n % 2 for n in scalars(none)}, min(map(abs, scalars(wrapped)))) == ({1}, 1)
    assert {n % 2 for n in scalars(waiting)} == {1}
    assert missing.uncovered == "it needs a name that it does not define"


def test_cpp_inputs_count_only_without_undefined_behaviour(suites):
    overflow, unset, after, before, wrap = suites(
        "cpp",
        FACTORIAL,
        "int f(int n) { int x; if (n % 2) x = n; return x; }",
        "int f(int a[], int n) { return a[a[0] > 1 ? n : 0]; }",
        "int f(int a[], int n) { return a[a[0] > 1 ? -1 : 0]; }",
        "unsigned f(unsigned n) { return n - 5; }",
    )
    assert (positive(overflow), {n % 2 for n in scalars(unset)}, min(scalars(wrap))) == (set(range(1, 13)), {1}, 5)
    assert all(items[0] <= 1 or n < len(items) for items, n in inputs(after))
    assert all(items[0] <= 1 for items, _ in inputs(before))


@pytest.mark.parametrize("language", ["java", "python", "cpp"])
def test_a_scripts_inputs_are_read_in_each_language(real_data, language):
    split = load_split("java-to-python", "valid", real_data)
    found = [
        inputs_of(each.scripts[language], RULES[language])
        for each in split.source_functions.values()
        if language in each.scripts
    ]
    assert sum(len(inputs) == 10 for inputs in found) > 0.97 * len(found)
    first = inputs_of(split.source_functions["CEILING_IN_A_SORTED_ARRAY"].scripts[language], RULES[language])[0]
    assert (first[0][:4], first[1:3]) == ([2, 3, 4, 6], [23, 37])


def test_scripts_are_read_in_several_threads_at_once():
    """Python 3.11's parser fails if a collection hands over to a thread that parses at another depth."""
    script = f"#TOFILL\n    param = {[[[n, 1], n] for n in range(500)]}\n    n_success = 0"

    def read(depth):
        return read(depth - 1) if depth else len(inputs_of(script, RULES["python"]))

    gc.callbacks.append(lambda *_: time.sleep(0.001))
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(read, range(12))) == {500}
    finally:
        gc.callbacks.pop()


def test_undeclared_types_are_those_of_the_given_inputs():
    script = "#TOFILL\n    param = [([[[1, 2], [3, 4]]], 1)]\n    n_success = 0"
    first = next(signatures(source("python", "def f(cube, n):\n    return cube[0][0][n]", python=script)))
    assert [each.type for each in first.parameters] == [list_of(INT, 3), INT]


def test_generated_inputs_keep_the_given_relations():
    types = {"a": list_of(INT), "m": list_of(INT, 2), "s": STRING, "n": INT, "k": INT}
    domain = Domain(
        [Parameter(*each) for each in types.items()],
        [[[1, 4, 9, 60 + n], [[0, 1], [1, 0]], "0110", 4, 50 + n] for n in range(10)],
        "",
    )
    maker = InputMaker(domain, random.Random(0))
    rows = list(filter(domain.allows, (maker.row() for _ in range(300))))
    assert len(rows) > 100
    for items, matrix, text, n, k in rows:
        assert (items, len(items), len(text)) == (sorted(items), n, n)
        assert {len(line) for line in matrix} == {len(matrix)}
        assert set(text) <= set("01")
        assert min(*items, k) >= 0
    assert {1, 2} <= {n for _, _, _, n, _ in rows}


def test_inputs_fill_the_type_unless_something_shows_less(suites, options):
    whole, digits, cube = suites(
        "java",
        "static int f(int n) { return n / 2; }",
        "static int f(String s) { return s.charAt(0) - '0'; }",
        "static int f(int a, int b) { if (a > 4 && b == a * a * a + 7) return 1; return a % 2 + 2; }",
    )
    assert (min(scalars(whole)) < -(10**8), max(scalars(whole)) > 10**8, 0 in scalars(whole)) == (True, True, True)
    assert all(text.isdecimal() for text in scalars(digits))
    assert (cube.coverage, 1 in {case.result for case in cube.cases}) == (1, True)
    script = f"#TOFILL\n    param = {[(n,) for n in range(5, 15)]}\n    n_success = 0"
    codes = "def f(n):\n    return n // 2", "def f(n):\n    return -1 if n < -3 else n // 2"
    plain, guarded = oracle.Oracle("python", options).suites([source("python", code, python=script) for code in codes])
    assert min(scalars(plain)) == 0
    assert max(value for value in scalars(guarded) if value < 0) < -3  # Its own branch shows that it expects those.


def test_a_function_gets_the_constants_that_its_file_had(categories):
    count = (
        "static int f(String s) { int[] n = new int[MAX_CHAR]; for (char c : s.toCharArray()) n[c]++; return n['a']; }"
    )
    trace = "static int f(int m[][]) { int t = 0; for (int i = 0; i < N; i++) t += m[i][i]; return t; }"
    diagonal = "def f(m):\n    return sum(m[i][i] for i in range({}))".format
    pairs = [(count, "def f(s): return s.count('a') + MAX_CHAR * 0")]
    pairs += [
        (trace, each) for each in (diagonal("N"), diagonal("len(m)"), f"N = 3\n{diagonal('N')}", diagonal("N - 1"))
    ]
    assert [each is None for each in categories("java", "python", *pairs)] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("expected", "got", "same"),
    [
        (1, True, True),
        (2, True, False),
        (7, 7.0, True),
        (1234567, 1234567.5, False),
        (2.5, 2.50001, True),
        (2.5, -2.5, False),
        (2**31 - 1, float("inf"), True),
        (-(2**31), -(2**63), True),
        (2**31 - 1, -float("inf"), False),
        (["a", "b"], "ab", True),
        ("a", 97, False),
        (5, "5", False),
        (0, None, False),
        ([1, 2], {"pointer": [1, 2, 99]}, True),
        ([1, 2], {"pointer": []}, False),
        ([1, 2], {"tuple": [1, 2]}, True),
        ({"set": [1, 2]}, {"set": [2, 1]}, True),
        ({"map": [[1, 2]]}, {"map": [["1", 2]]}, True),
        ([], {"map": [["pointer", []]]}, False),
    ],
)
def test_the_rules_across_languages(expected, got, same):
    assert PLAIN.same(expected, got) == same


@pytest.mark.parametrize(
    ("expected", "got", "same"),
    [
        ("Sum: 3.0,\n", "Sum:  3, ", True),
        ("Sum", "sum", False),
        ("a b", "ab", False),
        ("0.333333", "0.3333333333333333", True),
        ("-1", "1", False),
        ("007", "7", False),
        ("1234567", "1234567.5", False),
    ],
)
def test_printed_text_is_compared_by_words(expected, got, same):
    assert same_output(expected, got, 1e-4) == same


TAGS = st.sampled_from(["set", "map", "tuple", "pointer", "record", "enum", "other"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TAGS, inner, max_size=2), max_leaves=6)


@given(VALUES, VALUES)
def test_any_two_values_can_be_compared(first, second):
    assert PLAIN.same(first, second) or not STRICT.same(first, second)


@given(st.text("01.e- \na"), st.text("01.e- \na"))
def test_any_two_outputs_can_be_compared(first, second):
    assert same_output(first, first, 1e-4, by_line=True)
    assert same_output(first, second, 1e-4) or not same_output(first, second, 1e-4, by_line=True)
