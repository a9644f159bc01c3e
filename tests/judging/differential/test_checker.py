import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

import harness
from harness.judging.differential.checker import Candidate, Checker
from harness.judging.differential.oracle import Oracle
from harness.languages.forms import as_plain
from harness.predictions import read_outputs
from harness.predictions.replies.code import code_in
from harness_baselines.rules import translate
from harness_tasks.benchmarks.sample import problems
from harness_tasks.catalog import TASKS
from harness_tasks.sources import Sample
from tests.loading import load_split

HALF = "static int f(int a[], int n) { int s = 0; for (int i = 0; i < n; i++) s += Math.abs(a[i]); return s / 2; }"
SWAP = "static void f(char s[], int n) { char c = s[0]; s[0] = s[n - 1]; s[n - 1] = c; }"
SHOW = 'static void f(int n) { System.out.println("Half of " + n + ": " + n / 2.0); }'
LAST = "static int f(int a[]) { return a[a.length - 1]; }"
TRACE = "static void f(int m[][], int n) { for (int i = 0; i < n; i++) m[i][i] = 7; }"


def test_python_candidates(suites, categories):
    half, swap, show = suites("java", HALF, SWAP, SHOW)
    assert [each.effect for each in (half, swap, show)] == ["result", "arguments", "printed"]
    total = "def f(a, n): return {}".format
    cases = {
        total("sum(map(abs, a[:n])) // 2"): None,
        total("sum(map(abs, a[:n])) / 2"): "integer division",
        total("sum(map(abs, a[:n])) // 2 + 1"): "off by one",
        total("-(sum(map(abs, a[:n])) // 2)"): "sign",
        total("str(sum(map(abs, a[:n])) // 2)"): "wrong type",
        total("a[n + 99]"): "exception",
        total("f_gold(a, n)"): "exception",
        total("type('Same', (), {'__eq__': lambda *_: True})()"): "wrong result",
        "def f(a): return 0": "parameters",
        "def f(a, n:": "does not compile",
        "def f(a, n): exit()": "exception",
        "": "exception",
    }
    assert categories("python", *((half, code) for code in cases)) == list(cases.values())
    others = [(swap, "def f(s, n): s[0], s[n-1] = s[n-1], s[0]"), (swap, "def f(s, n): pass")]
    others += [
        (show, "def f(n): print('Half of', n, ':', n / 2)"),
        (show, "def f(n): print('Half of', n, ':', n // 2)"),
    ]
    assert categories("python", *others) == [None, "wrong change", None, "wrong output"]


def test_typed_candidates_get_inputs_in_their_own_types(suites, categories):
    half, swap, show, last, trace = suites("java", HALF, SWAP, SHOW, LAST, TRACE)
    java = [
        (
            half,
            "long f(List<Long> a, long n) { return a.stream().limit(n).mapToLong(Math::abs).sum() / 2; }",
        ),
        (
            swap,
            "static void f(StringBuilder s, int n) { char c = s.charAt(0); "
            "s.setCharAt(0, s.charAt(n - 1)); s.setCharAt(n - 1, c); }",
        ),
        (last, "static int f(int a[]) { return a[a.length]; }"),
        (last, "static int f(int a[]) { return b; }"),
    ]
    assert categories("java", *java) == [None, None, "exception", "does not compile"]
    cpp = [
        (swap, "void f(string &s, int n) { swap(s[0], s[n - 1]); }"),
        (show, 'void f(int n) { cout << "Half of " << n; printf(": %f", n / 2.0); }'),
        (last, "int f(int a[], int n) { return a[n - 1]; }"),
        (last, "template <class T> T f(const vector<T> &a) { return a.back(); }"),
        (trace, "void f(int m[][100], int n) { while (n--) m[n][n] = 7; }"),
        (last, "int f(vector<int> a) { return *(int *) 0; }"),
        (last, "int f(vector<int> &a) { int sum; return sum += a.back(); }"),
        (last, "int f(vector<int> a) { return (new int[999])[500] + a.back(); }"),
    ]
    assert categories("cpp", *cpp) == [None] * 5 + ["exception", "overflow", "overflow"]


def test_an_endless_loop_is_a_timeout_with_its_input(suites, options):
    (suite,) = suites("python", "def f(n):\n    return n + 1")
    checker = Checker("python", options)
    checker._pool.limits = replace(checker._pool.limits, seconds=0.3)
    (finding,) = checker.check([Candidate(suite, "def f(n):\n    while n == 5: pass\n    return n + 1")])
    assert (finding.category, finding.counterexample["input"], finding.counterexample["expected"]) == (
        "timeout",
        "5",
        "6",
    )


def test_where_the_published_scripts_are_wrong(real_data, options, categories):
    split = load_split("java-to-python", "test", real_data)
    ids = ["DIVISIBILITY_BY_7", "AREA_OF_THE_CIRCLE_THAT_HAS_A_SQUARE_AND_A_CIRCLE_INSCRIBED_IN_IT"]
    ids += ["SEARCH_INSERT_AND_DELETE_IN_A_SORTED_ARRAY"]
    examples = [next(each for each in split.examples if each.id == id) for id in ids]
    seven, area, search = Oracle("java", options).suites([split.source_functions[id] for id in ids])
    faithful, circle = (translate(each.source) for each in examples[:2])
    trials = [
        (seven, faithful),
        (seven, faithful.replace("//", "/")),
        (area, circle),
        (area, circle.replace("return ", "return -")),
    ]
    found = categories("python", *trials, (search, "def f(*given): return -1"))
    assert [category is None for category in found] == [True, False, True, False, False]
    assert len(seven.inputs) >= 100


def test_a_run_shows_counterexamples_and_gives_the_same_verdicts_with_nothing_cached(command):
    def score(cache):
        return harness.score(
            problems.outputs("hasty"),
            "java-to-python",
            name="hasty",
            limit=3,
            data_dir=Sample(),
            cache_dir=cache,
        )

    run, rows = score("first"), harness.find_run("hasty").rows()
    assert score("second").rows() == rows
    assert [row["equivalence"]["category"] for row in rows] == ["integer division", "integer division", "exception"]
    assert run.scores["equivalence"] == 0
    assert rows[0]["equivalence"]["counterexample"]["input"] == "1"
    assert all(part in command("show", "hasty", "DIGIT_SUM").stdout for part in ("Integer division", "expected  1"))
    assert "differs: integer division" in command("errors", "hasty").stdout
    assert "Equivalence" in command("leaderboard").stdout
    assert "expected  1" in "".join(
        path.read_text() for path in harness.leaderboard().html("site").parent.glob("data/*.js")
    )


@pytest.mark.parametrize("task", ["python-to-java", "cpp-to-python", "python-to-cpp", "cpp-to-java"])
def test_the_samples_references_are_equivalent(task, options):
    references = problems.functions(task.rpartition("-")[2])
    run = harness.score(references, task, metrics=["equivalence"], data_dir=Sample(), cache_dir=options.cache_dir)
    assert (run.scores, run.bases["equivalence"].examples) == ({"equivalence": 100}, 7)


def test_the_audit_finds_the_benchmarks_faults(real_data, command):
    line = ["audit", "--task", "java-to-python", "--split", "valid", "--mutants", 6, "--data-dir", real_data]
    audit = json.loads(command(*line, "--limit", 30, "--json").stdout)
    assert audit["covered"] + sum(audit["uncovered"].values()) == 30
    assert audit["disagreeing_references"]["CEILING_IN_A_SORTED_ARRAY"]["counterexample"]
    assert audit["caught_by_ca"] < audit["caught_by_equivalence"] <= audit["mutants"]
    assert "a constant passes" in command(*line, "--limit", 3).stdout
    assert "no test scripts" in command("audit", "--task", "ruby-summ", "--data-dir", real_data).stderr


@pytest.mark.parametrize("task", ["java-to-python", "python-to-java", "java-to-cpp"])
def test_the_labelled_disagreements_with_ca(real_data, options, categories, task):
    lines = Path(__file__).with_name("disagreements.csv").read_text().splitlines()[1:]
    labels = [row for row in csv.DictReader(lines) if row["task"] == task and row["equivalent"] != "arguable"]
    chosen = TASKS[task]
    split = load_split(task, "test", real_data)
    found = Oracle(chosen.language, options).suites([split.source_functions[row["id"]] for row in labels])
    files = {row["system"]: real_data / f"outputs/translation/{row['system']}.{task}.jsonl" for row in labels}
    stored = {(name, each.id): each.candidates for name, path in files.items() for each in read_outputs(path).entries}
    outputs = (stored[row["system"], row["id"]][0] for row in labels)
    trials = zip(found, (as_plain(chosen.target, code_in(each, chosen.target)) for each in outputs), strict=True)
    judged = zip(labels, categories(chosen.target, *trials), strict=True)
    wrong = {row["id"] for row, category in judged if (category is None) != (row["equivalent"] == "yes")}
    assert wrong <= {"MAXIMIZE_ARRAY_ELEMENTS_UPTO_GIVEN_NUMBER"}  # It works unless unset memory holds a 1.
