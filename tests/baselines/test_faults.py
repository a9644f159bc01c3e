"""Damaged checkpoints and models, divergence, and a lack of memory or of disk space."""

import errno
import os
from pathlib import Path

import pytest
import torch
from safetensors import SafetensorError

import harness
from harness.support import files
from harness_baselines.modeling.recurrent import Recurrent
from harness_baselines.summarizers.stages import fine_tuning
from harness_baselines.training import checkpoints
from harness_baselines.training.schedule import Schedule
from tests.baselines.test_systems import folder, run  # noqa: F401


@pytest.fixture
def lstm(run, monkeypatch):  # noqa: F811
    """Trains, noting the steps. `rates` replaces a step's learning rate, or raises in its place."""

    def lstm(cache="cache", rates=None, **changes):
        def rate(self, step):
            lstm.steps.append(step)
            if isinstance(own := (rates or {}).get(step), BaseException):
                raise own
            return own or original(self, step)

        lstm.steps = []
        monkeypatch.setattr(Schedule, "rate", rate)
        monkeypatch.setenv("HARNESS_CACHE_DIR", cache)
        lstm.run = run("seq2seq", checkpoint_seconds=0, **changes)
        return lstm.run.curves(), [row["prediction"] for row in lstm.run.rows()]

    original = Schedule.rate
    if torch.cuda.is_available():
        pytest.skip("compares results bit for bit")
    return lstm


def cut(path):
    path.write_bytes(path.read_bytes()[:5000])


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(("damages", "first"), [([cut], 3), ([flip], 3), ([Path.unlink], 3), ([cut, cut], 0)])
def test_a_damaged_checkpoint_gives_way_to_the_one_before(lstm, damages, first):
    with pytest.raises(KeyboardInterrupt):
        lstm(rates={4: KeyboardInterrupt()})
    paths = sorted(Path("cache").rglob(".*.pt"))
    assert [path.name for path in paths] == [checkpoints.NAME, checkpoints.PREVIOUS]
    for damage, path in zip(damages, paths, strict=False):
        damage(path)
    assert (lstm(), lstm.steps) == (lstm("whole"), list(range(first, 6)))
    assert not list(Path("cache").rglob(".*.pt"))


@pytest.mark.parametrize("step", [2, 5])
def test_weights_that_turn_nan_are_neither_checkpointed_nor_published(lstm, step):
    with pytest.raises(harness.HarnessError, match=f"diverged by step {step + 1}"):
        lstm(rates={step: float("inf")})
    assert (lstm(), lstm.steps) == (lstm("whole"), list(range(step, 6)))


def test_training_that_ran_out_of_memory_resumes_with_smaller_micro_batches(lstm):
    with pytest.raises(harness.HarnessError, match="micro_batch_size"):
        lstm(rates={4: torch.OutOfMemoryError()}, dropout=0, precision="fp32")
    (resumed,) = lstm(micro_batch_size=3, dropout=0, precision="fp32")[0].values()
    assert lstm.steps == [4, 5]
    (whole,) = lstm("whole", dropout=0, precision="fp32")[0].values()
    assert resumed["train"] == [pytest.approx(point, rel=1e-4) for point in whole["train"]]


def test_decoding_halves_its_batches_when_memory_runs_out(lstm, monkeypatch):
    def encode(self, sources, *rest, original=Recurrent.encode):
        if len(sources.offsets) - 1 > most:
            torch.empty(2**60, dtype=torch.uint8)
        return original(self, sources, *rest)

    expected, most = lstm("whole", precision="fp32"), 1
    monkeypatch.setattr(Recurrent, "encode", encode)
    assert lstm(precision="fp32") == expected
    most = 0
    with pytest.raises(harness.HarnessError, match="decoding one example"):
        lstm(precision="fp32", beam=2)


def test_a_full_disk_is_named_and_costs_no_saved_step(lstm, monkeypatch):
    def replacing(path):
        return open("/dev/full", "wb", buffering=0) if len(lstm.steps) == 4 else files.replacing(path)  # noqa: PTH123

    def save(*_):
        raise SafetensorError(f"Error while serializing: I/O error: {os.strerror(errno.ENOSPC)} (os error 28)")

    for module, name, failing in ((checkpoints, "replacing", replacing), (fine_tuning, "save_summarizer", save)):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(harness.HarnessError, match="no space left in cache"):
            patch.setattr(module, name, failing)
            lstm()
    assert lstm.steps == [3, 4, 5]
    assert (lstm(), lstm.steps) == (lstm("whole"), [])


def test_every_truncated_file_of_the_cache_and_the_run_is_made_again(lstm):
    expected = lstm()
    for path in (*Path("cache").rglob("*"), *Path("runs").rglob("*")):
        if path.is_file():
            os.truncate(path, path.stat().st_size // 2)
    assert lstm() == expected
    assert len(harness.clean_cache()) == len(list(Path("cache/stages").glob("*/"))) > 5
    assert {entry.state for entry in harness.cache_entries()} == {"finished"}


@pytest.mark.parametrize("system", ["codebert", "hf:"])
def test_a_truncated_model_is_refused_in_one_message(run, sample_dir, system):  # noqa: F811
    backbone = folder(run("codet5" if system == "hf:" else system), "backbone").rename("mine")
    cut(backbone / "model.safetensors")
    with pytest.raises(harness.HarnessError, match="Cannot load the model mine"):
        harness.run("hf:mine", "ruby-summ", data_dir=sample_dir) if system == "hf:" else run(system, backbone="mine")
