"""What the release stored opens whole, what it trained is not trained again, and its manual's commands still work."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness_baselines.training.schedule import Schedule
from harness_experiments import programs
from tests.commands import test_manual, test_manual_commands
from tests.commands.test_manual_commands import reader  # noqa: F401
from tests.promises import release

RELEASE = "290f86f"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The release's files."""
    folder = tmp_path_factory.mktemp("release")
    archive = shutil.which("git") and subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
    if not archive or archive.returncode:
        pytest.skip(f"needs a clone that has commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def test_what_the_release_stored_opens_and_is_not_trained_again(released, sample_dir, tmp_path, monkeypatch):
    data = programs.write(tmp_path / "data", 0, train=20, valid=4, test=5)
    for language in ("ruby", "go"):
        shutil.copytree(sample_dir / "codexglue" / language, data / "codexglue" / language)
    packages = os.pathsep.join(str(released / name) for name in ("", "tasks", "baselines", "leaderboard"))
    subprocess.run([sys.executable, release.__file__, data], env=os.environ | {"PYTHONPATH": packages}, check=True)
    made = json.loads(Path("made.json").read_text())
    assert Path(made["code"]).is_relative_to(released)

    for name, then in made["runs"].items():
        now = release.facts(harness.find_run(then["path"]))
        assert now["record"].items() >= then["record"].items(), name
        assert all(now[part] == then[part] for part in ("rows", "curves", "resamples")), name
    assert {each["system"] for each in harness.leaderboard().records()} >= set(made["runs"])
    assert harness.attention("advfusion")[0].adapters == ["ruby", "go"]
    assert harness.leaderboard().html("site").exists()

    steps = []
    monkeypatch.setattr(Schedule, "rate", lambda self, step, rate=Schedule.rate: steps.append(step) or rate(self, step))
    for system, (task, _) in release.RUNS.items():
        then, again = made["runs"][system], release.run(system, data)
        assert (str(again.path), again.scores) == (then["path"], then["record"]["scores"])
        assert [stage.key for stage in again.stages] == [stage["key"] for stage in then["record"]["stages"]]
        harness.export(then["path"], f"again-{system}")
        for export in (f"exported-{system}", f"again-{system}"):
            exported = harness.run(export, task, limit=3, metrics=list(again.scores)[:1], data_dir=data)
            assert [row["prediction"] for row in exported.rows()] == [row["prediction"] for row in then["rows"]]
    assert steps == []
    release.unfinished(data)
    assert steps == [4, 5]


def test_the_released_manuals_commands_work(released, reader):  # noqa: F811
    """Those that today's manual still has are tested with it."""
    for page in test_manual_commands.PAGES:
        if (released / "docs" / page).exists():
            then, now = ((docs / page).read_text() for docs in (released / "docs", test_manual.DOCS))
            if test_manual_commands.commands(then) != test_manual_commands.commands(now):
                shutil.rmtree("runs", ignore_errors=True)
                test_manual_commands.run_commands(page, then)


def test_the_released_manuals_programs_are_still_the_ones_that_are_tested(released):
    for page in ("python.md", "plugins.md"):
        then, now = ((docs / page).read_text() for docs in (released / "docs", test_manual.DOCS))
        for language in ("python", "toml", "sh"):
            assert set(test_manual.fenced(then, language)) <= set(test_manual.fenced(now, language))
