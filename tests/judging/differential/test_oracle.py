"""Which inputs count, for each language's kinds of ill-defined behaviour."""

import gc
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from harness.languages.parameters import Parameter
from hypothesis import given
from hypothesis import strategies as st

from harness.core import ExecutionOptions
from harness.judging.differential import oracle
from harness.judging.differential.agreement import agree
from harness.judging.differential.inputs import generated
from harness.judging.differential.signatures import signatures
from harness.judging.tests.script import inputs_of
from harness_tasks.benchmarks.transcoder.problem import RULES
from tests.judging.sources import source
from tests.loading import load_split

FACTORIAL = "int f(int n) { int p = 1; for (int i = 2; i <= n; i++) p *= i; return p; }"


def scalars(suite):
    return {value for (value,) in suite.inputs}


def test_java_inputs_count_only_where_the_source_is_well_defined(suites):
    overflow, cast, endless, zero, order, *uncovered = suites(
        "java",
        f"static {FACTORIAL}",
        "static int f(int n) { return (int) Math.pow(2, n); }",
        "static int f(int n) { int k = 0; while (n != 0) { n -= 2; k++; } return k; }",
        "static double f(int n) { return 1.0 / (n % 2) + n; }",
        "static int f(int[] a) { Set<Integer> s = new HashSet<>(); "
        "for (int x : a) s.add(x); for (int x : s) return x; return 0; }",
        "static int f(int n) { return n + MAX; }",
        "static int f(int n) { return n > 0 ? 1 : 0; }",
        "static int f(Node n) { return 1; }",
        "static double f(int n) { return n * Math.random(); }",
    )
    assert (scalars(overflow), max(scalars(cast))) == (set(range(1, 13)), 30)
    assert ({n % 2 for n in scalars(endless)}, {n % 2 for n in scalars(zero)}) == ({0}, {1})
    assert all(len(set(items)) == 1 for (items,) in order.inputs)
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
    assert (not stopped.uncovered, len(stopped.inputs)) == (covered, finished)
    (kept,) = (tmp_path / "suites").rglob("*.json")
    assert json.loads(kept.read_bytes()) == vars(whole)


def test_python_inputs_count_only_where_other_languages_can_follow(suites):
    overflow, none, wrapped, missing, waiting = suites(
        "python",
        "def f(n):\n    return 1 if n < 2 else n * f(n - 1)",
        "def f(n):\n    if n % 2:\n        return n",
        "def f(n):\n    return list(range(200))[n - 3]",
        "def f(n):\n    return n + MAX",
        "def f(n):\n    q = Queue()\n    if n % 2:\n        q.put(n)\n    return q.get()",
    )
    assert scalars(overflow) == set(range(1, 13))
    assert ({n % 2 for n in scalars(none)}, min(scalars(wrapped))) == ({1}, 3)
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
    assert (scalars(overflow), {n % 2 for n in scalars(unset)}, min(scalars(wrap))) == (set(range(1, 13)), {1}, 5)
    assert all(items[0] <= 1 or n < len(items) for items, n in after.inputs)
    assert all(items[0] <= 1 for items, _ in before.inputs)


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


def test_a_scripts_inputs_of_three_dimensions_are_not_imitated():
    script = "#TOFILL\n    param = [([[[1, 2], [3, 4]]], 1)]\n    n_success = 0"
    found = signatures(source("python", "def f(cube, n):\n    return cube[0][0][n]", python=script))
    assert [given for _, given in found] == [[]]


def test_generated_inputs_keep_the_given_relations():
    parameters = [
        Parameter(*each) for each in (("a", "int", 1), ("m", "int", 2), ("s", "string"), ("n", "int"), ("k", "int"))
    ]
    given_rows = [[[1, 4, 9, 60 + n], [[0, 1], [1, 0]], "0110", 4, 50 + n] for n in range(10)]
    rows = generated(parameters, given_rows, "", 200)
    assert (rows[:10], len(rows), rows) == (given_rows, 200, generated(parameters, given_rows, "", 200))
    for items, matrix, text, n, k in rows:
        assert (items, len(items), len(text)) == (sorted(items), n, n)
        assert {len(line) for line in matrix} == {len(matrix)}
        assert set(text) <= set("01")
        assert min(*items, k) >= 1
    assert {1, 2} <= {n for _, _, _, n, _ in rows}


@pytest.mark.parametrize(
    ("expected", "got", "effect", "same"),
    [
        (1, True, "result", True),
        (2, True, "result", False),
        (7, 7.0, "result", True),
        (1234567, 1234567.5, "result", False),
        (2.5, 2.50001, "result", True),
        (2.5, -2.5, "result", False),
        (2**31 - 1, float("inf"), "result", True),
        (-(2**31), -(2**63), "result", True),
        (2**31 - 1, -float("inf"), "result", False),
        (["a", "b"], "ab", "result", True),
        ("a", 97, "result", False),
        (5, "5", "result", False),
        (0, None, "result", False),
        ([1, 2], {"prefix": [1, 2, 99]}, "result", True),
        ({"unordered": [1, 2]}, {"unordered": [2, 1]}, "result", True),
        ("Sum: 3.0 true\n", "sum:  3 True", "printed", True),
        ("1 2", "12", "printed", False),
        ("0.333333", "0.3333333333333333", "printed", True),
        ("-1", "1", "printed", False),
    ],
)
def test_the_rules_across_languages(expected, got, effect, same):
    assert agree(expected, got, effect) == same


VALUES = st.recursive(st.none() | st.integers() | st.floats(allow_nan=False) | st.text(), st.lists, max_leaves=5)


@given(VALUES, VALUES)
def test_any_two_values_can_be_compared(first, second):
    assert agree(first, first, "result")
    assert agree(first, second, "result") in (True, False)
