"""A system whose weights the harness cannot see is asked again."""

import json
import sys
from pathlib import Path

import pytest

import harness
from harness_tasks.sources import Sample

PLUGIN = "import pathlib\ndef f(sources): return [pathlib.Path('weights').read_text()] * len(sources)"


@pytest.fixture(params=["model.py:f", "command:sh -c 'cat weights'"])
def system(request):
    Path("model.py").write_text(PLUGIN)
    return request.param


def run(system, weights, **options):
    Path("weights").write_text(weights)
    return harness.run(system, "ruby-summ", limit=3, data_dir=Sample(), **options)


def answer(run):
    return run.rows()[0]["prediction"]


def test_new_weights_get_a_new_run_and_the_old_one_stays(system):
    assert [answer(run(system, weights)) for weights in ("old", "new", "new")] == ["old", "new", "new"]
    assert sorted(map(answer, harness.load_runs())) == ["new", "old"]


def test_reuse_takes_the_latest_answers(system):
    run(system, "old")
    run(system, "new")
    assert answer(run(system, "newest", reuse=True)) == "new"


def test_apply_and_sweeps_ask_again_too(system, sample_dir):
    Path("a.rb").write_text("def a\n  1\nend\n")
    for weights in ("old", "new"):
        Path("weights").write_text(weights)
        assert harness.apply(system, "a.rb")[0].text == weights
        assert (
            answer(harness.sweep(systems=[system], tasks=["ruby-summ"], limit=2, data_dir=sample_dir).runs[0])
            == weights
        )


def test_a_run_that_waits_for_a_score_is_finished_in_place(system, command, monkeypatch):
    Path("weights").write_text("static int f(int n) { return n; }")
    settings = {"batch_size": 2} if system.endswith(":f") else {"timeout": 99}
    options = {"limit": 2, "settings": settings, "metrics": ["bleu", "ca"], "data_dir": Sample()}
    with monkeypatch.context() as patch:
        patch.setattr("harness.languages.java.toolchain.Jvm.proof", "class A {")
        with pytest.raises(harness.HarnessError, match=r"to finish: harness score runs/\S+$"):
            harness.run(system, "python-to-java", **options)
    (waiting,) = harness.load_runs()
    finished = harness.score(waiting.path, data_dir=Sample())
    assert (waiting.pending, finished.pending, list(finished.scores)) == (["ca"], [], ["bleu", "ca"])
    assert (finished.path, finished.settings, finished.notes) == (waiting.path, waiting.settings, waiting.notes)
    assert len(harness.load_runs()) == 1


def test_a_metric_is_added_to_a_stored_run(system, command):
    Path("mine.py").write_text("def brief(prediction, reference): return len(prediction) < 9")
    before = run(system, "short")
    after = json.loads(command("score", before.path, "--metrics", "mine.py:brief", "--json").stdout)
    assert after["scores"] == before.scores | {"brief": 100}
    assert len(harness.load_runs()) == 1
    assert "cannot be changed" in command("score", before.path, "--limit", 1).stderr


@pytest.mark.parametrize("reply", ["I cannot help with that.", ""])
def test_apply_does_not_pass_off_a_declined_translation(command, reply):
    Path("A.java").write_text("class A { static int f(int n) { return n; } }")
    result = command(
        "apply", "A.java", "--to", "python", "--system", f"command:{sys.executable} -c 'print(\"{reply}\")'"
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "A.java:1: f:" in result.stderr
