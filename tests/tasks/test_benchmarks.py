"""HumanEval-X, PolyHumanEval and AVATAR-TC, and TransCoder's sources into other targets."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.core import Declaration
from harness.languages.entry import function_names
from harness.predictions.replies.answers import answer_in
from harness_tasks.benchmarks.directions import SIX_LANGUAGES
from harness_tasks.benchmarks.poly_humaneval.cases import read_cases
from harness_tasks.catalog import TASKS, tasks_named
from harness_tasks.sources import Sample
from tests.external.conftest import server  # noqa: F401
from tests.external.endpoints import completion
from tests.loading import load_split

pytestmark = pytest.mark.usefixtures("built_toolchains")


def into(benchmark, target):
    return f"{benchmark}:{'java' if target == 'python' else 'python'}-to-{target}"


def stored(path):
    return [json.loads(line) for line in gzip.open(path, "rt")]


def differences(rows, task, real_data):
    predictions = {row["id"]: row["prediction"] for row in rows}
    run = harness.score(predictions, task, subset=True, metrics=["ca"], data_dir=real_data)
    passed = {row["id"]: row["outcome"] == "success" for row in run.rows() if "outcome" in row}
    assert len(set(passed.values())) == 2
    return {row["id"] for row in rows if passed.get(row["id"], row["passed"]) != row["passed"]}


@pytest.mark.parametrize("benchmark", ["humaneval-x", "poly-humaneval"])
@pytest.mark.parametrize("target", SIX_LANGUAGES)
def test_each_reference_completes_its_declaration(real_data, benchmark, target):
    task = TASKS[into(benchmark, target)]
    split = load_split(task.name, "test", real_data)
    assert (len(split.examples), split.official, len(tasks_named(benchmark))) == (164, True, 30)
    assert len(split.tests) >= 158
    named = [
        each for each in split.examples if split.declarations[each.id].name in function_names(target, each.reference)
    ]
    assert len(named) >= 162
    malformed = ("38", "94") if (benchmark, target) == ("humaneval-x", "cpp") else ()
    for id, _, reference in (each for each in named if each.id not in malformed):
        declaration = split.declarations[id]
        assert answer_in(f"Sure:\n```{target}\n{reference}\n```", task, declaration).split() == reference.split()
        if reference.startswith(declaration.text):
            assert answer_in(reference.removeprefix(declaration.text), task, declaration).split() == reference.split()


@pytest.mark.parametrize("target", ["go", "rust", "javascript"])
def test_poly_humanevals_outputs_get_their_owners_verdicts(real_data, target):
    rows = stored(real_data / f"outputs/poly-humaneval/codellama.python-to-{target}.jsonl.gz")
    assert not differences(rows, into("poly-humaneval", target), real_data)


@pytest.mark.parametrize("target", ["python", "java", "go", "javascript"])
def test_humaneval_xs_bodies_get_their_owners_verdicts(real_data, target):
    rows = stored(real_data / f"outputs/humaneval-x/bodies.{target}.jsonl.gz")[:40]
    # The manual explains these.
    assert differences(rows, into("humaneval-x", target), real_data) <= {"7", "62", "119", "136", "143", "151"}


def test_avatars_programs_get_their_owners_verdicts(real_data):
    rows = stored(real_data / "outputs/avatar-tc/codet5.python-to-java.jsonl.gz")
    rows = [row for row in rows if row["id"].startswith("atcoder")][:25]
    assert not differences(rows, "avatar-tc:python-to-java", real_data)


def test_humanevals_own_files_are_read_with_their_samples(real_data, tmp_path):
    rows = [{"task_id": "HumanEval/23", "completion": f"    return {body}\n"} for body in ("len(string)", "0", "1")]
    (file := tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = harness.score(file, "humaneval-x:java-to-python", subset=True, metrics="ca,pass@2", data_dir=real_data)
    assert (run.scores["pass@1"], run.scores["pass@2"]) == pytest.approx((100 / 3, 200 / 3))
    row = {"task_id": "Go/23", "prompt": "code translation\nGo:", "generation": "return len(str)\n}\n\nPython:\ndef"}
    file.write_text(json.dumps(row))
    assert harness.score(file, "humaneval-x:cpp-to-go", subset=True, data_dir=real_data).scores["ca"] == 100


def test_a_problem_that_needs_a_library_is_named_and_left_out(real_data):
    run = harness.score(
        {"162": "}", "23": "return string.length\n}"}, "humaneval-x:go-to-javascript", subset=True, data_dir=real_data
    )
    assert (run.scores["ca"], run.bases["ca"].examples) == (100, 1)
    assert "problems that need a library are not run (162)" in run.notes


def test_the_audit_names_wrong_references_and_constant_answers(real_data):
    audit = harness.audit("humaneval-x:python-to-javascript", data_dir=real_data)
    assert audit.failing_released_reference == list(audit.reasons) == ["112", "155"]
    assert len(harness.audit("avatar-tc:java-to-python", limit=4, data_dir=real_data).passed_by_a_constant) == 4


def test_a_model_is_asked_in_the_authors_form(real_data, server):  # noqa: F811
    server.answer = lambda *_: completion("    return True")
    run = harness.run("openai:m", "humaneval-x:go-to-python", limit=1, data_dir=real_data)
    assert run.outcomes["failure"] == 1
    prompt = run.rows()[0]["prompt"][-1]["content"]
    assert prompt.startswith("code translation\nGo:\nfunc HasCloseElements(")
    assert prompt.endswith("\ndef has_close_elements(numbers: List[float], threshold: float) -> bool:")


def test_transcoders_sources_are_scored_in_other_targets(monkeypatch):
    right = "fn digit_sum(n: i32) -> i32 { if n > 0 { n % 10 + digit_sum(n / 10) } else { 0 } }"
    outputs = {"DIGIT_SUM": right, "MIDDLE_ITEM": "fn middle(a: &[i32], n: usize) -> i32 { a[n / 3] }"}
    with (
        monkeypatch.context() as patch,
        pytest.raises(harness.HarnessError, match=r"no rustc on PATH\. Install.*saved"),
    ):
        patch.setenv("PATH", "")
        harness.score(outputs, "python-to-rust", subset=True, data_dir=Sample())
    (saved,) = harness.load_runs()
    assert harness.score(saved, data_dir=Sample()).scores == {"equivalence": 50}


def test_many_directions_are_a_matrix(real_data, command):
    line = ["sweep", "--system", "copy", "--task", "poly-humaneval", "--limit", 1, "--metrics", "bleu"]
    assert command(*line, "--data-dir", real_data).returncode == 0
    board = harness.leaderboard()
    assert len({record["task"] for record in board.records()}) == 30
    lines = board.format("markdown").splitlines()
    assert [each for each in lines if each.startswith("#")] == ["### poly-humaneval, BLEU, test split (BLEU, into)"]
    assert sum(each.startswith("| copy, from") for each in lines) == 6
    assert any(each.startswith("| copy, mean of 30") for each in lines)
    assert "mean of 30" in board.html("site").read_text()


@pytest.mark.parametrize(
    ("target", "head", "reply", "code"),
    [
        ("python", "def f(n):\n", "    return n\n\nprint(f(", "def f(n):\n    return n"),
        ("python", "def f(n):\n", "def g(n):\n    return n", "def g(n):\n    return n"),
        ("python", "def f(n):\n", "```python\n    return n\n```", "def f(n):\n    return n"),
        ("java", "class S {\nint f() {\n", "return 1; }\nThat is it.", "class S {\nint f() {\nreturn 1; }\n}"),
        ("cpp", "int f() {\n", "return 1", "int f() {\nreturn 1"),
    ],
)
def test_a_reply_is_a_body_or_a_whole_function(target, head, reply, code):
    assert answer_in(reply, TASKS[into("humaneval-x", target)], Declaration("f", head)) == code


SCALARS = st.none() | st.booleans() | st.integers() | st.text('a"\\:{}=> )', max_size=6)


@given(
    st.lists(st.recursive(SCALARS, st.lists, max_leaves=4), min_size=1, max_size=3),
    st.dictionaries(st.text("a=>", max_size=3), st.integers()),
)
def test_typed_cases_are_read_as_they_were_written(arguments, result):
    pairs = ", ".join(f"{json.dumps(key)}=>{value}" for key, value in result.items())
    text = f"problem P/1 {{\nfunc f(a:int) -> int\n({json.dumps(arguments)[1:-1]}:list<any>) -> {{{pairs}}}\n}}"
    assert read_cases(text, "file") == {"P/1": [(arguments, {"map": list(map(list, result.items()))}, "f")]}
