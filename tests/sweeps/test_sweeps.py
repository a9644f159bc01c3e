import json
import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

import harness
from harness.metrics.execution import ComputationalAccuracy
from harness.sweeps.jobs import Job
from harness.sweeps.local import run_locally
from harness_baselines.sweeps import SWEEPS
from harness_tasks.sources import Sample

PLUGIN = """
import os, pathlib
def fragile(sources, words=1):
    if words == 2 and not pathlib.Path("mended").exists():
        os.kill(os.getpid(), 9)
    if words == 3 and not pathlib.Path("mended").exists():
        raise ValueError("no three")
    with open("calls", "a") as file:
        file.write(str(words))
    return [" ".join(source.split()[:words]) for source in sources]
"""


def test_the_plan_has_each_shared_stage_once(sample_dir, command):
    line = "sweep --system advfusion,fusion,rules --task ruby-summ,go-summ --seed 1,2 --preset tiny --dry-run"
    result = command(*line.split(), "--set", "steps=3,4", "--set", "advfusion.mute=zero", "--data-dir", sample_dir)
    kinds = ["backbone", "language adapter", "adversarial", "multilingual", "fine-tuning", "decode", "score"]
    lines = result.stdout.splitlines()
    assert [sum(kind in line.partition("(")[0] for line in lines) for kind in kinds] == [2, 12, 2, 2, 16, 16, 16]
    assert lines[-1] == "will run    score fusion on go-summ, steps=4, seed 2"
    assert not Path("runs").exists()


def test_one_failure_stops_nothing_else_and_the_same_command_resumes(sample_dir, command):
    Path("mine.py").write_text(PLUGIN)
    line = ["sweep", "--system", "mine.py:fragile,name", "--task", "ruby-summ", "--set", "words=1,2,3,4"]
    line += ["--limit", "5", "--reuse"]
    line += ["--data-dir", sample_dir]
    first = command(*line, "--system", "prophetnet-code")
    assert first.returncode == 1
    killed, raised, unplanned = (
        next(own for own in first.stderr.splitlines()[::-1] if part in own)
        for part in ("words=2", "words=3", "prophetnet")
    )
    assert ("was killed" in killed, "no three" in raised, "backbone=FOLDER" in unplanned) == (True, True, True)
    assert first.stdout.count("fragile") == 2
    Path("mended").touch()
    second = command(*line, "--json")
    assert [json.loads(each)["settings"].get("words") for each in second.stdout.splitlines()] == [1, 2, 3, 4, None]
    assert (second.returncode, Path("calls").read_text()) == (0, "1423")
    assert {own.split()[0] for own in command(*line, "--dry-run").stdout.splitlines()} == {"cached"}


def test_a_sweep_trains_and_its_runs_are_those_of_run(sample_dir):
    common = {"preset": "tiny", "limit": 4, "data_dir": sample_dir}
    settings = {"steps": 3, "valid_examples": 2, "languages": "ruby,go"}
    result = harness.sweep(systems=["polyglot"], tasks=["ruby-summ", "go-summ"], settings=settings, **common)
    assert (result.failures, len(result.plan)) == ({}, 6)
    alone = harness.run("polyglot", "go-summ", settings=settings, **common)
    assert (alone.path, alone.stages, alone.scores) == (
        result.runs[1].path,
        result.runs[1].stages,
        result.runs[1].scores,
    )


def test_a_run_that_was_stopped_before_its_last_score_is_not_taken_as_finished(monkeypatch):
    def measure(self, submission, original=ComputationalAccuracy.measure):
        if self.name == "ca@2":
            raise KeyboardInterrupt
        return original(self, submission)

    Path("mine.py").write_text("def two(sources):\n    return [['a', 'b']] * len(sources)")
    common = {"metrics": ["ca"], "limit": 1, "data_dir": Sample()}
    monkeypatch.setattr(ComputationalAccuracy, "measure", measure)
    with pytest.raises(KeyboardInterrupt):
        harness.run("mine.py:two", "java-to-python", **common)
    (run,) = harness.sweep(systems=["mine.py:two"], tasks=["java-to-python"], **common).runs
    assert list(run.scores) == ["ca", "ca@2"]


@pytest.mark.parametrize("name", SWEEPS)
def test_every_named_sweep_asks_only_for_what_exists(name):
    result = harness.sweep(name, preset="tiny", dry_run=True, data_dir=".")
    runs = {"summarization": 84, "adapters": 24, "muting": 30, "translation": 11, "m": 20, "corpus": 6, "beams": 12}
    assert len(result.failures) == runs.get(name, 90)
    assert all(" has no " in cause and "hub" not in cause for cause in result.failures.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "sumarization"}, "Did you mean 'summarization'"),
        ({"systems": ["fusion"]}, "Give --system and --task"),
        ({"systems": ["fusion"], "tasks": ["java-to-cpp"]}, "None of these systems"),
        ({"name": "adapters", "settings": {"stepz": 3}}, "Did you mean 'steps'"),
        ({"name": "adapters", "settings": {"codebert.mute": "zero"}}, "Unknown setting 'mute'"),
        ({"name": "adapters", "settings": {"steps": [3, 0]}}, "codebert on ruby-summ, steps=0: Cannot set steps"),
        ({"name": "adapters", "settings": {"steps": range(1, 10**9)}}, "past the limit of 5,000"),
        ({"name": "adapters", "gpu_job": {"time": 5}}, "are for --slurm"),
    ],
)
def test_a_mistake_is_refused_before_any_work(arguments, message):
    with pytest.raises(harness.HarnessError, match=message):
        harness.sweep(**arguments)
    assert not Path("cache").exists()


def meet(name, *others):
    """Ends only if the others run at the same time."""
    Path(name).write_text(os.environ["CUDA_VISIBLE_DEVICES"])
    deadline = time.monotonic() + 60
    while not all(Path(other).exists() for other in others):
        if time.monotonic() > deadline:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.01)


def test_independent_jobs_run_side_by_side_each_on_its_gpu():
    together = {"a": True, "b": True, "scoring": False}
    jobs = [Job(name, name, partial(meet, name, *together), frozenset(), gpu) for name, gpu in together.items()]
    jobs += [Job("bad", "bad", partial(int, "x"), frozenset("ab"), False)]
    jobs += [Job("child", "child", partial(meet, "child"), frozenset(["bad"]), True)]
    failures = run_locally(jobs, ["3", "GPU-5"])
    assert [Path(name).read_text() for name in together] == ["3", "GPU-5", ""]
    assert list(failures) == ["bad", "child"]
    assert not Path("child").exists()
