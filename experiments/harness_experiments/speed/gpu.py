"""What only a GPU can show."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, wraps
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from transformers import AutoTokenizer

import harness
from harness_baselines.modeling import attention
from harness_baselines.modeling.hardware import Hardware
from harness_experiments.speed import models, training
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, timed
from harness_experiments.speed.models import ON_GPU, isolated
from harness_experiments.speed.report import Line
from harness_experiments.speed.workloads import workload

PAPER_STEPS = 20_000


def needs_gpu(row: Callable[[Bench], Iterable[Line]]) -> Callable[[Bench], Iterable[Line]]:
    @wraps(row)
    def guarded(bench: Bench) -> Iterable[Line]:
        return row(bench) if ON_GPU else [Line(str(row.__doc__).splitlines()[0].rstrip("."), note="Needs a GPU")]

    return guarded


@needs_gpu
def compilation(bench: Bench) -> Iterator[Line]:
    """Compilation and graph capture.

    That is how much longer the first pass over the batches takes than the second.
    """
    work = workload(bench, "advfusion")
    own_cache, stock_cache = bench.folder(), bench.folder()
    for state in ("an empty", "a filled"):
        own = isolated(start_up, own_cache, training.ours, work, Hardware.detect())
        stock = isolated(start_up, stock_cache, training.stock, work, training.COMPILED)
        same = training.learn_alike(own.result, stock.result, 1e-2)
        yield Line(f"Compiling and capturing AdvFusion with {state} cache", own, stock.details["set-up"], stock, same)


def start_up(folder: Path, side: Any, *arguments: Any) -> Measurement:
    os.environ.update(TORCHINDUCTOR_CACHE_DIR=str(folder), TRITON_CACHE_DIR=str(folder / "triton"))
    measurement = side(*arguments)
    return replace(measurement, seconds=measurement.details["start-up"])


@needs_gpu
def parity(bench: Bench) -> Iterator[Line]:
    """Each step's loss beside the stock fp32 model's."""
    for name in ("mlm-adapter", "task-adapter", "fusion", "full", "sumgen"):
        own = isolated(training.ours, workload(bench, name), Hardware.detect(), dropout=0)
        yield same_losses(f"{name}; {Hardware.detect().name}", own, "stock fp32", fp32_reference(bench, name))


@needs_gpu
def graphs(bench: Bench) -> Iterator[Line]:
    """Each step's loss with and without graphs."""
    for name in ("advfusion", "sumgen"):
        sides = Hardware.detect(), replace(Hardware.detect(), graphs=False)
        replayed, eager = (isolated(training.ours, workload(bench, name), each, dropout=0) for each in sides)
        yield same_losses(f"{name} with graphs", replayed, "`harness` without graphs", eager)


@needs_gpu
def fp16(bench: Bench) -> Iterator[Line]:
    """The path of cards older than Ampere: fp16 without flash attention."""
    for name in ("fusion", "sumgen"):
        own = isolated(without_flash, workload(bench, name))
        yield same_losses(f"{name}; fp16, no flash attention", own, "stock fp32", fp32_reference(bench, name))


def without_flash(work: Any) -> Measurement:
    with patch.object(attention, "has_flash_attention", lambda device: False):
        return training.ours(work, Hardware.detect("fp16"), dropout=0)


@cache
def fp32_reference(bench: Bench, name: str) -> Measurement:
    return isolated(training.stock, workload(bench, name), training.FP32, dropout=0)


def same_losses(work: str, own: Measurement, against: str, other: Measurement) -> Line:
    """With no dropout, only rounding parts the two curves. The later steps depend on the gradients too."""
    losses, expected = own.details["losses"], other.details["losses"]
    gaps = [abs(loss / wanted - 1) for loss, wanted in zip(losses, expected, strict=True)]
    same = gaps[0] < 0.005 and fmean(gaps) < 0.02 and own.result[1] < own.result[0]
    note = f"Loss {losses[0]:.3f} to {losses[-1]:.3f}, against {expected[0]:.3f} to {expected[-1]:.3f}"
    return Line(work, own, against, other, same, note=f"{note}; {fmean(gaps):.2%} apart, at most {max(gaps):.2%}")


@needs_gpu
def projection(bench: Bench) -> Iterator[Line]:
    """The whole `advfusion` run, projected from one with fewer steps."""
    steps = bench.size(1500, 10)
    run = isolated(shortened_run, bench, steps)
    stages = run.details["stages"].values()
    more = sum(seconds * (PAPER_STEPS / done - 1) for done, seconds in stages)
    yield Line(f"`advfusion` with {steps:,} steps a phase and {steps // 5} an adapter", run)
    note = f"{(run.seconds + more) / 60:.0f} minutes. A projection, which scales each stage's start-up too"
    yield Line(f"The same with {PAPER_STEPS:,} steps a stage", Measurement(run.seconds + more), note=note)


def shortened_run(bench: Bench, steps: int) -> Measurement:
    backbone = bench.folder()
    models.summarizer(bench, []).encoder.stock.save_pretrained(backbone)
    AutoTokenizer.from_pretrained(bench.tokenizer).save_pretrained(backbone)
    settings = {"mlm_steps": steps // 5, "multilingual_steps": steps, "steps": steps, "warmup_steps": steps // 15}
    settings |= {"backbone": str(backbone)} | bench.size({}, {"batch_size": 4, "valid_examples": 4, "target_length": 8})
    folders: dict[str, Any] = {"data_dir": bench.data_dir, "runs_dir": bench.folder(), "cache_dir": bench.folder()}
    run = timed(harness.run, "advfusion", "ruby-summ", settings=settings, limit=bench.size(None, 4), **folders)
    stages = {stage.name: (stage.steps, stage.seconds) for stage in run.result.stages if stage.steps}
    return Measurement(run.seconds, details={"stages": stages})
