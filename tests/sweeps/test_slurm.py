import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from tests.sweeps import cluster
from tests.sweeps.test_sweeps import PLUGIN


@pytest.fixture
def slurm():
    if not all(map(shutil.which, cluster.PROGRAMS)) or subprocess.run([*cluster.ISOLATED, "true"]).returncode:
        pytest.skip("needs Slurm, munge and the right to make namespaces")


def test_a_sweep_on_slurm_is_dependent_jobs_that_a_second_command_finds(slurm, sample_dir):
    Path("mine.py").write_text(PLUGIN)
    sweep = (
        f"{sys.executable} -m harness sweep --system mine.py:fragile --task ruby-summ --set words=1,3 --limit 5 --json"
    )
    sweep += (
        f" --data-dir {sample_dir} --slurm --gpu-job partition=gpu --gpu-job gpus-per-node= --cpu-job cpus-per-task=1"
    )
    script = f"""
        scontrol update PartitionName=gpu State=DOWN
        {sweep} 2> first & until grep -q 'logs are in' first; do kill -0 $! || exit; sleep 0.1; done; kill $!
        squeue -h -S i -o '%i %P %E' > queue
        {sweep} 2> second & until grep -q 'logs are in' second; do kill -0 $! || exit; sleep 0.1; done
        scontrol update PartitionName=gpu State=UP
        wait $!
    """
    result = subprocess.run(
        [sys.executable, cluster.__file__, "bash", "-c", script], capture_output=True, text=True, timeout=240
    )
    first, second = Path("first").read_text(), Path("second").read_text()
    assert re.findall(r"Job (\d+)", first) == re.findall(r"Job (\d+)", second) == ["1", "2", "3", "4"]
    assert re.findall(r"(\w+) (?:afterok:(\d))?\S*$", Path("queue").read_text(), re.MULTILINE) == [
        *(("gpu", ""), ("cpu", "1"), ("gpu", ""), ("cpu", "3"))
    ]
    assert (result.returncode, json.loads(result.stdout)["settings"]["words"], Path("calls").read_text()) == (1, 1, "1")
    assert re.search(r"Failed: mine.py:fragile on ruby-summ, words=3\. .*no three.* See .*3_0_log.out", second)


def test_a_key_reaches_the_job_and_none_of_slurms_files(slurm, sample_dir):
    line = [sys.executable, cluster.__file__, sys.executable, "-m", "harness", "sweep", "--task", "ruby-summ"]
    line += ["--system", "command:env KEY=Zq7hunter2x sh -c 'echo ${#KEY}'", "--limit", "2", "--data-dir", sample_dir]
    line += ["--slurm", "--gpu-job", "gpus-per-node=", "--cpu-job", "cpus-per-task=1"]
    subprocess.run(line, capture_output=True, timeout=240, check=True)
    assert harness.load_runs()[0].rows()[0]["prediction"] == "11"
    stored = [path for folder in ("cache", "runs") for path in Path(folder).rglob("*") if path.is_file()]
    assert not [path for path in stored if b"Zq7hunter2x" in path.read_bytes() + bytes(path)]


@pytest.mark.parametrize(
    ("options", "message"), [({"time": "1:00:00"}, "number of minutes"), ({"a b": "c"}, "long options")]
)
def test_a_bad_job_option_is_refused_before_anything_is_submitted(slurm, sample_dir, options, message):
    with pytest.raises(harness.HarnessError, match=message):
        harness.sweep(systems=["name"], tasks=["ruby-summ"], slurm=True, cpu_job=options, data_dir=sample_dir)
