import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.core import Stage
from harness.stages import StageCache


def nothing(work):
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
    def build(work):
        if not (work.folder / ".checkpoint").exists():
            (work.folder / ".checkpoint").write_text("half")
            raise KeyboardInterrupt
        (work.folder / "result").write_text((work.folder / ".checkpoint").read_text() + " and half")
        return {"steps": 2}

    cache, stage = StageCache(tmp_path), Stage("work", {}, build)
    with pytest.raises(KeyboardInterrupt):
        cache.need(stage)
    assert cache.is_started(stage)
    assert not cache.is_cached(stage)
    folder = cache.need(stage)
    assert (folder / "result").read_text() == "half and half"
    assert sorted(path.name for path in folder.iterdir()) == ["result", "stage.json"]
    assert cache.report(stage)["steps"] == 2


def test_two_callers_build_a_stage_once(tmp_path):
    builds = []

    def build(work):
        builds.append(work)
        time.sleep(0.2)

    with ThreadPoolExecutor(2) as pool:
        folders = set(pool.map(lambda _: StageCache(tmp_path).need(Stage("work", {}, build)), range(2)))
    assert len(builds) == len(folders) == 1
