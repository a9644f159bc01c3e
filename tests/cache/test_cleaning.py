import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

import harness
from harness.cache.stages import StageCache
from harness.core import Stage


def names(entries):
    return sorted(entry.content for entry in entries)


@pytest.fixture
def filled(sample_dir):
    def interrupted(context):
        raise KeyboardInterrupt

    harness.run("name", "ruby-summ", data_dir=sample_dir)
    with pytest.raises(KeyboardInterrupt):
        StageCache(Path("cache")).need(Stage("half", {}, interrupted))
    for path in ("cache/verdicts/ab/c.json", "cache/stages/my notes/a.txt", "cache/corpora/mine/corpus.json"):
        Path(path).parent.mkdir(parents=True)
        Path(path).write_text("{}")


def test_cleaning_removes_only_what_was_asked_for(filled, command):
    listed = command("cache", "list").stdout
    assert all(part in listed for part in ("decode ruby test", "unfinished", "half", "verdicts", "corpora/mine"))
    assert harness.clean_cache() == []
    assert (
        names(harness.clean_cache(unused=True, dry_run=True))
        == names(harness.clean_cache(unused=True))
        == ["ruby test text"]
    )
    assert names(harness.clean_cache(unfinished=True)) == ["half"]
    assert "verdicts" in command("cache", "clean", "verdicts").stdout
    assert names(harness.clean_cache(["stages"])) == ["decode ruby test"]
    assert [entry.name for entry in harness.cache_entries()] == ["corpora/mine"]
    assert Path("cache/stages/my notes/a.txt").exists()


@pytest.mark.parametrize(
    "arguments", [{"names": ["stages/my notes"]}, {"names": [".."]}, {"unused": True, "runs_dir": "none"}]
)
def test_cleaning_refuses_what_would_lose_work(filled, arguments):
    before = harness.cache_entries()
    with pytest.raises(harness.HarnessError):
        harness.clean_cache(**arguments)
    assert harness.cache_entries() == before


def test_unused_spares_what_was_trained_for_another_project_or_an_unfinished_command(filled):
    backbone = Stage("backbone", {"name": "b"}, lambda context: None)
    trained = Stage("trained", {"steps": 9}, lambda context: {"steps": 9}, (backbone,))
    for stage in (backbone, trained):
        StageCache(Path("cache")).need(stage)
    assert names(harness.clean_cache(unused=True)) == ["ruby test text"]
    assert names(harness.clean_cache([f"stages/{trained.key}"])) == ["trained"]


def test_a_stage_that_is_being_built_stays():
    def build(context):
        assert [entry.state for entry in harness.cache_entries()] == ["in use"]
        assert harness.clean_cache(["stages"], unfinished=True) == []

    assert StageCache(Path("cache")).need(Stage("work", {}, build)).is_dir()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("verb", ["run", "sweep"])
def test_a_signal_leaves_no_process_and_no_traceback(sample_dir, verb, number):
    line = [sys.executable, "-m", "harness", verb, "--system", "command:sh -c 'touch started; sleep 600; echo'"]
    line += ["--task", "ruby-summ", "--data-dir", sample_dir]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
    with subprocess.Popen(line, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        while not Path("started").exists():
            assert process.poll() is None
            time.sleep(0.01)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode in (128 + number, -number)
    deadline = time.monotonic() + 10
    while left := [child for child in children if is_alive(child)]:
        if time.monotonic() > deadline:
            for child in left:
                child.kill()
            pytest.fail(f"Still running: {left}")
        time.sleep(0.02)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
