"""The built wheel, in an environment that has the dependencies but not this checkout."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = [
    "harness",
    "tasks/harness_tasks",
    "baselines/harness_baselines",
    "leaderboard/harness_leaderboard",
    "experiments/harness_experiments",
]


def test_the_wheel_is_whole_and_runs_beside_a_users_own_tasks_py(tmp_path):
    def call(*line):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        result = subprocess.run(line, capture_output=True, text=True, env=environment)
        assert result.returncode == 0, result.stderr
        return result.stdout

    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", ROOT)
    (wheel,) = tmp_path.glob("code_harness-*.whl")
    sources = {
        path.relative_to((ROOT / package).parent).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == sources

    venv.create("env", symlinks=True)
    call(
        sys.executable,
        "-m",
        "pip",
        "--python",
        "env/bin/python",
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
        wheel,
    )
    (site,) = Path("env").glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    for name in ("baselines", "leaderboard"):
        Path(f"{name}.py").write_text("raise SystemExit('shadowed')")
    Path("tasks.py").write_text("def mine(split):\n    yield {'code': f'def {split}_all', 'summary': 'test a all .'}")
    for launcher in (["env/bin/harness"], ["env/bin/python", "-m", "harness"]):
        run = call(*launcher, "run", "--system", "name", "--task", "tasks.py:mine", "--json")
        assert json.loads(run)["scores"]["smoothed_bleu"] > 0
    assert str(site) in call("env/bin/python", "-c", "import harness_tasks; print(harness_tasks.__file__)")
    assert "CodeBERT" in call("env/bin/harness", "leaderboard", "--published")
