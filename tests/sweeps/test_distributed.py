"""Two processes under torchrun, with gloo on loopback, against one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from harness_experiments import programs
from tests.sweeps import member


def test_two_processes_train_as_one_does_and_resume_each_other(sample_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    if torch.cuda.is_available():
        pytest.skip("compares CPU processes with this one")
    data = sample_dir, programs.write(tmp_path / "programs", 0, train=40, valid=4, test=5)
    expected = member.everything(*data, "alone")
    with pytest.raises(KeyboardInterrupt):
        member.lora(sample_dir, "one then two", stop_at=3)
    line = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
    ]
    root = str(Path(__file__).parents[2])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([root, *sys.path]), "GLOO_SOCKET_IFNAME": "lo"}
    result = subprocess.run([*line, "-m", member.__name__, *data], capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stderr
    first, second = (torch.load(f"{rank}.pt") for rank in range(2))

    assert first["labels"] != second["labels"]
    for own in (first, second):
        assert_close(own["gradients"], expected["gradients"], atol=1e-6, rtol=1e-4)
        assert_close(own["losses"], expected["losses"], atol=0, rtol=2e-4)
        assert own["predictions"] == expected["predictions"]
    assert first["dropout"] != second["dropout"]
    whole = member.losses(member.lora(sample_dir, "alone"))
    assert_close(first["resumed"], whole, atol=0, rtol=2e-4)
    assert first["steps after resuming"] == [3, 4, 5]
    assert_close(member.losses(member.lora(sample_dir, "two then one")), whole, atol=0, rtol=2e-4)

    (printed,) = result.stdout.splitlines()
    assert json.loads(printed)["stages"][1]["hardware"].endswith("2 processes")
    shards = Path("together/stages", json.loads(printed)["stages"][-1]["key"]).glob("predictions.*")
    assert sorted(len(path.read_text().strip().splitlines()) for path in shards) == [2, 3]
