import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.cache.stages import StageCache
from harness.core import Stage


def nothing(context):
    return None


def test_a_key_follows_settings_and_ancestors_but_not_names():
    def key(root_setting, name="leaf", **settings):
        return Stage(name, settings, nothing, (Stage("root", {"value": root_setting}, nothing),)).key

    assert key(1, a=1, b=2) == key(1, "other", b=2, a=1)
    assert len({key(1, a=1), key(2, a=1), key(1, a=2)}) == 3


def test_lineage_lists_a_shared_parent_once_and_first():
    root = Stage("root", {}, nothing)
    left, right = (Stage(name, {"side": name}, nothing, (root,)) for name in ("left", "right"))
    assert [stage.name for stage in Stage("top", {}, nothing, (left, right)).lineage()] == [
        "root",
        "left",
        "right",
        "top",
    ]


def test_an_interrupted_stage_is_not_published_and_finds_its_work_again(tmp_path):
    def build(context):
        if not (context.folder / ".checkpoint").exists():
            (context.folder / ".checkpoint").write_text("half")
            raise KeyboardInterrupt
        (context.folder / "result").write_text((context.folder / ".checkpoint").read_text() + " and half")
        return {"steps": 2}

    cache, stage = StageCache(tmp_path), Stage("work", {}, build)
    with pytest.raises(KeyboardInterrupt):
        cache.need(stage)
    assert cache.state(stage) == "will resume"
    folder = cache.need(stage)
    assert (folder / "result").read_text() == "half and half"
    assert sorted(path.name for path in folder.iterdir()) == ["result", "sizes.json", "stage.json"]
    assert cache.report(stage)["steps"] == 2


def test_two_callers_build_a_stage_once(tmp_path):
    builds = []

    def build(context):
        builds.append(context)
        time.sleep(0.2)

    with ThreadPoolExecutor(2) as pool:
        folders = set(pool.map(lambda _: StageCache(tmp_path).need(Stage("work", {}, build)), range(2)))
    assert len(builds) == len(folders) == 1


SLOW = """
import os, pathlib, time
def slow(sources):
    with open("calls", "a") as file:
        print(os.getpid(), file=file)
    while not pathlib.Path("go").exists():
        time.sleep(0.01)
    return sources
"""


@pytest.mark.parametrize("killed", [False, True])
def test_two_commands_build_a_stage_once_and_a_killed_holder_blocks_nobody(sample_dir, killed):
    Path("mine.py").write_text(SLOW)
    line = [sys.executable, "-m", "harness", "run", "--system", "mine.py:slow", "--task", "ruby-summ", "--limit", "3"]
    with subprocess.Popen([*line, "--data-dir", sample_dir]) as holder:
        while not Path("calls").exists():
            assert holder.poll() is None
            time.sleep(0.01)
        with subprocess.Popen([*line, "--data-dir", sample_dir], stderr=subprocess.PIPE, text=True) as waiter:
            assert any("Waiting for another process" in said for said in waiter.stderr)
            if killed:
                holder.kill()
                holder.wait()
            Path("go").touch()
            waiter.stderr.read()
    assert (holder.returncode, waiter.returncode) == (-9 * killed, 0)
    assert Path("calls").read_text().split() == [str(each.pid) for each in [holder, waiter][: 1 + killed]]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text(path.read_text()[:-1])])
@pytest.mark.parametrize("name", ["deep/result", "stage.json", "sizes.json"])
def test_a_stage_that_lost_part_of_a_file_is_built_again(tmp_path, name, damage, capsys):
    def build(context):
        (context.folder / "deep").mkdir()
        (context.folder / "deep/result").write_text("whole")

    cache, stage = StageCache(tmp_path), Stage("work", {}, build)
    damage(cache.need(stage) / name)
    assert cache.state(stage) == "will run"
    assert (cache.need(stage) / "deep/result").read_text() == "whole"
    assert "was damaged" in capsys.readouterr().err
