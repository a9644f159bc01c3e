"""Execution through `harness score`, on the sample and on real systems' outputs."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

import harness
from harness.cli import app
from harness.languages import LANGUAGES
from harness_tasks.benchmarks.sample import problems
from harness_tasks.sources import Sample

HASTY, CAREFUL = problems.outputs("hasty"), problems.outputs("careful")


@pytest.fixture
def score(judge):
    def score(predictions, task="java-to-python", **options):
        judge(task.rpartition("-")[2])  # Skips where the language cannot be run.
        return harness.score(
            predictions, task, **{"data_dir": Sample(), "metrics": ["ca", "ca_without_retry", "bleu"], **options}
        )

    return score


def test_outcomes_rows_and_the_error_tables(score, command):
    hasty, _ = score(HASTY, name="hasty"), score(CAREFUL, name="careful")
    assert hasty.outcomes == {"success": 1, "failure": 1, "error": 4, "timeout": 1}
    assert hasty.scores["ca"] == hasty.scores["ca_without_retry"] == pytest.approx(100 / 7)
    rows = {row["id"]: row for row in hasty.rows()}
    assert (rows["STAIRCASE_WAYS"]["identical"], rows["MIDDLE_ITEM"]["category"]) == (True, "TypeError")
    assert all({"prediction", "extracted", "outcome", "category", "retried"} <= row.keys() for row in rows.values())

    lines = [" ".join(line.split()) for line in command("errors", "hasty", "careful").stdout.splitlines()]
    assert {"error 4 0", "total 7 7", "runtime 4 0", "compilation 0 0", "IndexError 1 0"} <= set(lines)
    assert "list indices must be integers or slices, not A 1 0" in lines
    shown = command("show", "hasty", "MIDDLE_ITEM").stdout
    assert all(part in shown for part in ("int middle(", "items[n / 2]", "items[n // 2]", "not float"))
    assert "1 success, 1 failure" in command("show", hasty.path).stdout


def test_a_models_text_stays_text(score, command):
    hostile = "def f(n):\n    raise ValueError('\x1b[2J[/b]')"
    score({"DIGIT_SUM": hostile}, name="mine", allow_missing=True)
    for output in (command("show", "mine", "DIGIT_SUM").stdout, command("errors", "mine").stdout):
        assert "\\x1b[" in output
        assert "[/b]" in output
        assert "\x1b" not in output


def test_ranked_candidates_get_ca_at_n(score):
    del (first := dict(HASTY))["HALVING_STEPS"]
    run = score({id: [first.get(id, ""), "", CAREFUL[id]] for id in CAREFUL})
    assert (run.scores["ca"], run.scores["ca@3"]) == pytest.approx((100 / 7, 600 / 7))
    assert sum(run.outcomes.values()) == 7


def test_scoring_again_with_fewer_metrics_loses_nothing(score):
    whole = score(CAREFUL)
    again = score(CAREFUL, metrics=["bleu"])
    assert (again.path, again.scores, again.outcomes) == (whole.path, whole.scores, whole.outcomes)
    assert again.rows()[0]["outcome"] == "success"


def test_without_a_jdk_the_predictions_are_saved_with_the_command_that_finishes(score, monkeypatch):
    outputs = {id: code.replace("static", "public static") for id, code in problems.functions("java").items()}
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", "")
    with pytest.raises(harness.HarnessError, match="no java on PATH") as raised:
        harness.score(outputs, "python-to-java", name="my model", limit=3, data_dir=Sample())
    (saved,) = harness.load_runs()
    assert sorted(saved.scores) == ["bleu", "codebleu", "exact_match"]
    monkeypatch.setenv("PATH", path)
    score(outputs, "python-to-java", runs_dir="elsewhere", limit=1)
    monkeypatch.setattr("harness.api.score.data_source", lambda _: Sample())
    app(shlex.split(str(raised.value).partition("to finish: harness ")[2]), standalone_mode=False)
    (finished,) = harness.load_runs()
    assert (finished.scores["ca"], finished.examples) == (100, 3)


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_a_broken_toolchain_stops_the_run(judge, monkeypatch, language):
    judge(language)
    outputs = dict.fromkeys(CAREFUL, "int f(int n) { return n; }")
    with monkeypatch.context() as patch:
        patch.setattr(LANGUAGES[language].toolchain, "proof", "class A {")
        with pytest.raises(harness.HarnessError, match="cannot run a correct program"):
            harness.score(outputs, f"python-to-{language}", data_dir=Sample())
    broken = Path("bin") / {"java": "java", "cpp": "g++"}[language]
    broken.parent.mkdir()
    shutil.copy(shutil.which("false"), broken)
    monkeypatch.setenv("PATH", str(broken.parent.resolve()))
    with pytest.raises(harness.HarnessError, match="does not work"):
        harness.score(outputs, f"python-to-{language}", data_dir=Sample())
    assert all("ca" not in run.scores for run in harness.load_runs())


@pytest.mark.parametrize("task", ["java-to-python", "python-to-java", "java-to-cpp"])
def test_real_outputs_get_the_published_scripts_verdicts(score, real_data, task):
    differing = []
    for system in ("transcoder", "chatgpt"):
        outputs = real_data / "outputs" / "translation" / f"{system}.{task}.jsonl"
        run = score(outputs, task, data_dir=real_data, metrics=["ca"])
        stored = {row["id"]: row["outcome"] for row in map(json.loads, outputs.with_suffix(".verdicts").open())}
        differing += [row["id"] for row in run.rows() if (row["first_outcome"] or row["outcome"]) != stored[row["id"]]]
        assert run.notes == [f"only the functions with test scripts ({len(stored)})"]
        assert (run.official, run.bases["ca"].official) == (False, True)
    # The manual explains these. C++ that reads stray memory can vary.
    expected = ["MAXIMUM_SUM_PAIRS_SPECIFIC_DIFFERENCE_1", "PRIMALITY_TEST_SET_5USING_LUCAS_LEHMER_SERIES"]
    expected += ["STACK_SET_3_REVERSE_STRING_USING_STACK"] * 2
    assert len(differing) <= 6 if task.endswith("cpp") else sorted(differing) == expected * task.endswith("python")


@pytest.mark.parametrize("language", ["java", "cpp"])
def test_odd_paths_change_no_verdict(judge, monkeypatch, tmp_path, language):
    judge(language)
    (odd := tmp_path / "josé, 12:30").mkdir()
    monkeypatch.setenv("TMPDIR", str(odd))
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setattr("tempfile.tempdir", None)
    outputs = ["static int f(int n) { return n == 0 ? 0 : n % 10 + f(n / 10); }"]
    options = {"limit": 1, "metrics": "ca", "data_dir": Sample(), "cache_dir": odd / "cache"}
    assert harness.score(outputs, f"python-to-{language}", **options).scores == {"ca": 100}
