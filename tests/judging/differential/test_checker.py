import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

import harness
from harness.judging.differential import checker
from harness.judging.differential.comparing import SourceComparison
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


def test_python_candidates(categories):
    half, swap, show = HALF, SWAP, SHOW
    total = "def f(a, n): return {}".format
    cases = {
        total("sum(map(abs, a[:n])) // 2"): None,
        total("sum(map(abs, a[:n])) / 2"): "integer division",
        total("sum(map(abs, a[:n])) // 2 + 1"): "off by one",
        total("-(sum(map(abs, a[:n])) // 2)"): "sign",
        total("str(sum(map(abs, a[:n])) // 2)"): "wrong type",
        total("a[n + 99]"): "exception",
        total("f_gold(a, n)"): "exception",
        total("type('Same', (), {'__eq__': lambda *_: True})()"): "wrong type",
        "def f(a, b, c): return 0": "parameters",
        "def f(a, n:": "does not compile",
        "def f(a, n): exit()": "exception",
        "": "exception",
    }
    assert categories("java", "python", *((half, code) for code in cases)) == list(cases.values())
    others = [(swap, "def f(s, n): s[0], s[n-1] = s[n-1], s[0]"), (swap, "def f(s, n): pass")]
    others += [
        (show, "def f(n): print(f'Half of {n}:', n / 2)"),
        (show, "def f(n): print(f'Half of {n}:', n // 2)"),
    ]
    assert categories("java", "python", *others) == [None, "wrong change", None, "wrong output"]


def test_typed_candidates_get_inputs_in_their_own_types(categories):
    half, swap, show, last, trace = HALF, SWAP, SHOW, LAST, TRACE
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
    assert categories("java", "java", *java) == [None, None, "exception", "does not compile"]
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
    assert categories("java", "cpp", *cpp) == [None] * 5 + ["exception", "overflow", "overflow"]


def test_an_endless_loop_is_a_timeout_with_its_input(findings, monkeypatch):
    monkeypatch.setattr(checker, "_LIMITS", replace(checker._LIMITS, seconds=0.3))
    pair = "def f(n):\n    return n + 1", "def f(n):\n    while n == 5: pass\n    return n + 1"
    (finding,) = findings("python", "python", pair)
    assert (finding.category, finding.counterexample["input"], finding.counterexample["expected"]) == (
        "timeout",
        "5",
        "6",
    )


def test_where_the_published_scripts_are_wrong(real_data, options):
    split = load_split("java-to-python", "test", real_data)
    seven, area = "DIVISIBILITY_BY_7", "AREA_OF_THE_CIRCLE_THAT_HAS_A_SQUARE_AND_A_CIRCLE_INSCRIBED_IN_IT"
    faithful, circle = (translate(split.source_functions[id].text) for id in (seven, area))
    trials = [(seven, faithful), (seven, faithful.replace("//", "/")), (area, circle)]
    trials += [
        (area, circle.replace("return ", "return -")),
        ("SEARCH_INSERT_AND_DELETE_IN_A_SORTED_ARRAY", "def f(*a): return -1"),
    ]
    found = SourceComparison(TASKS["java-to-python"], split.source_functions, options).check(trials)
    assert [finding.passed for finding in found] == [True, False, True, False, False]
    assert found[0].inputs >= 100
    assert len(list((options.cache_dir / "suites").rglob("*.json"))) < 100  # No other source of the split was run.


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


def test_the_audit_finds_the_benchmarks_faults(real_data, command, built_toolchains):
    line = ["audit", "--task", "java-to-python", "--split", "valid", "--mutants", 6, "--data-dir", real_data]
    audit = json.loads(command(*line, "--limit", 12, "--json").stdout)
    assert audit["covered"] + sum(audit["uncovered"].values()) == 12
    assert audit["disagreeing_references"]["CEILING_IN_A_SORTED_ARRAY"]["counterexample"]
    assert audit["caught_by_ca"] < audit["caught_by_equivalence"] <= audit["mutants"]
    assert "a constant passes" in command(*line, "--limit", 3).stdout
    assert "no test scripts" in command("audit", "--task", "ruby-summ", "--data-dir", real_data).stderr


@pytest.mark.parametrize("task", ["java-to-python", "python-to-java", "java-to-cpp"])
def test_the_labelled_disagreements_with_ca(real_data, options, task):
    lines = Path(__file__).with_name("disagreements.csv").read_text().splitlines()[1:]
    labels = [row for row in csv.DictReader(lines) if row["task"] == task and row["equivalent"] != "arguable"]
    chosen = TASKS[task]
    split = load_split(task, "test", real_data)
    files = {row["system"]: real_data / f"outputs/translation/{row['system']}.{task}.jsonl" for row in labels}
    stored = {(name, each.id): each.candidates for name, path in files.items() for each in read_outputs(path).entries}
    trials = [(row["id"], code_in(stored[row["system"], row["id"]][0], chosen.target)) for row in labels]
    judged = zip(labels, SourceComparison(chosen, split.source_functions, options).check(trials), strict=True)
    assert not [row["id"] for row, finding in judged if finding.passed != (row["equivalent"] == "yes")]
