import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.api.folders import cache_folder
from harness.cache.stages import StageCache
from harness.core import Example, ExecutionOptions
from harness.judging.pool import WorkerPool
from harness_baselines import floors
from harness_baselines.retrieval import Index
from harness_baselines.rules import translate
from harness_experiments import templates
from harness_tasks.benchmarks.codexglue import Summaries
from harness_tasks.sources import Folder, Sample
from tests.judging import scripted


def test_the_templates_are_the_best_on_the_valid_split(real_data, tmp_path):
    examples = Summaries(Folder(real_data), StageCache(tmp_path)).valid("ruby").examples
    (constant, _), (name, score) = (templates.best(own, examples) for own in (templates.CONSTANTS, templates.NAMES))
    assert (constant, name) == floors.TEMPLATES["ruby"]
    assert harness.run("name", "ruby-summ", split="valid", data_dir=real_data).scores["smoothed_bleu"] == pytest.approx(
        score
    )


def test_floors_stand_beside_any_run_once():
    def shown(**options):
        return sorted(
            (each["system"], "floor" in each["notes"]) for each in harness.leaderboard("ruby-summ", **options).records()
        )

    harness.score(["a"] * 40, "ruby-summ", name="mine", data_dir=Sample())
    assert shown() == [("constant", True), ("mine", False), ("name", True)]
    assert (shown(floors=False), len(harness.load_runs())) == ([("mine", False)], 1)
    assert harness.compare("name", "mine").metrics["smoothed_bleu"].difference < 0
    for system in ("name", "retrieval"):
        harness.run(system, "ruby-summ", data_dir=Sample())
    assert shown() == [("constant", True), ("mine", False), ("name", True), ("retrieval", True)]


def test_copying_is_the_floor_of_translation():
    run = harness.run("rules", "java-to-python", data_dir=Sample())
    assert run.scores["ca"] == 100
    assert {each["metric"] for each in harness.leaderboard().records() if each["system"] == "copy"} == {
        "bleu",
        "exact_match",
        "codebleu",
    }
    assert harness.run("copy", "java-to-python", metrics=["ca"], data_dir=Sample()).scores["ca"] == 0


def test_retrieval_goes_by_the_words_of_identifiers():
    examples = [
        Example(str(n), code, "") for n, code in enumerate(["def parse_header", "def save_file", "def open_file x"])
    ]
    index = Index(examples)
    assert [each.id for each in index.nearest("saveFile ( )", 2)] == ["1", "2"]
    assert [each.id for each in index.nearest("def save_file", 5)] == ["2", "0"]
    assert [each.id for each in index.nearest("( )", 1) + index.nearest("unknown", 1)] == ["0", "0"]


# Each method, the arguments that it is tried on, and what Java gives.
METHODS = [
    ("static int f(int a, double b) { int x = a / 2; x *= b; return x + (int) (a / b); }", (7, 1.5), 8),
    (
        "static String f(String s) { char c = s.charAt(0); c++; return 1 + 2 + s + c + (c - 'a') + true; }",
        ("ab",),
        "3abb1true",
    ),
    (
        "static int f(int n) { int s = 0; for (int i = 0; i < n; i += 2) { if (i == 2) continue; s += i; } return s; }",
        (7,),
        10,
    ),
    ("static int f(int n) { int s = 0; for (int i = 0; i < n; i++) { n--; s++; } return s; }", (6,), 3),
    ("static int f(int n) { do { n--; if (n > 2) continue; n -= 10; } while (n > 0); return n; }", (5,), -8),
    (
        "static int f(int[] a) { int i = 0, b[] = new int[3]; b[i++] += a[0]; return b[i] = b[0] + ++i + i--; }",
        ([5],),
        9,
    ),
    (
        "static int f(int n) { switch (n) { case 0: n++; case 1: n += 2; break; default: n = 9; } return n; }",
        (0,),
        3,
    ),
    ("static boolean f(int n) { return (n & 1) == 0 == !(n > 9) && (n ^ 1) > n; }", (4,), True),
    (
        "static int max(int len, int sum) { int max = Math.max(len, sum); return len > 0 ? max(0, max) : max; }",
        (3, 2),
        3,
    ),
    ("static int f(int n) { int[][] t = new int[n][n]; t[0][0] = 1; return t[1][0] + t.length - (2 - 1); }", (2,), 1),
    (
        "static String f(String s) { return new StringBuilder(s).append(1).append('x').reverse().toString(); }",
        ("ab",),
        "x1ba",
    ),
    (
        "static int f(int n) { StringBuilder b = new StringBuilder(); b.append(n).append(n); return b.length(); }",
        (7,),
        2,
    ),
    (
        """static int f(int[] a) { Map<Integer, Integer> m = new TreeMap<>(); Stack<Integer> s = new Stack<>();
        for (int x : a) m.put(x, m.getOrDefault(x, 0) + 1);
        for (Map.Entry<Integer, Integer> e : m.entrySet()) s.push(e.getKey() * e.getValue());
        Queue<Integer> q = new LinkedList<>(s); return s.peek() * 10 + q.peek(); }""",
        ([3, 1, 3],),
        61,
    ),
]


def test_the_rules_keep_javas_meaning():
    scripts = [
        f"def f_gold({', '.join('abcdefgh'[: len(given)])}): return {wanted!r}\n#TOFILL\nparameters_set = {given}\n"
        'if f_filled(*parameters_set) == f_gold(*parameters_set):\n    pass\nprint("#Results: 1, 1")\n'
        for _, given, wanted in METHODS
    ]
    pairs = [(script, translate(java)) for script, (java, _, _) in zip(scripts, METHODS, strict=True)]
    verdicts = scripted.verdicts(WorkerPool("python", ExecutionOptions(cache_folder())), pairs, ["f", "max_"])
    assert [code for (_, code), verdict in zip(pairs, verdicts, strict=True) if verdict.outcome != "success"] == []


def test_the_rules_on_real_functions(real_data):
    assert harness.run("rules", "java-to-python", split="valid", metrics=["ca"], data_dir=real_data).scores["ca"] > 80
    for code, _ in Folder(real_data).read("java", "train", raw=True):
        compile(translate(code), "translation", "exec")


@given(
    st.lists(
        st.sampled_from(
            [
                "int",
                "x",
                "=",
                "1",
                ";",
                "(",
                ")",
                "[",
                "]",
                "{",
                "}",
                "if",
                "for",
                "return",
                "new",
                "+",
                "++",
                ".",
                "f",
                "'a'",
                ",",
                "?",
                ":",
                "break",
            ]
        ),
        max_size=12,
    )
)
def test_any_method_gives_python_or_a_comment(tokens):
    assert translate(f"static int f ( int x ) {{ {' '.join(tokens)} }}").startswith(("def ", "# No rule", "import "))
