"""What each process of a team does in `test_team`, and what one process does alone."""

import sys
from contextlib import suppress
from unittest.mock import patch

import torch

import harness
from harness.api.run import current_processes
from harness.cli import app
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.training.schedule import Optimizer, Schedule
from harness_baselines.training.step import Stepper
from tests.baselines.test_model import THREE, batch_of, sequences, small_model

BRIEF = {"steps": 6, "batch_size": 5, "valid_examples": 3, "precision": "fp32", "checkpoint_seconds": 0}
STEPS = []


def losses(run):
    return {
        f"{stage} {kind}": torch.tensor([point["loss"] for point in points])
        for stage, curves in run.curves().items()
        for kind, points in curves.items()
    }


def lora(data, cache, stop_at=None):
    def rate(self, step, original=Schedule.rate):
        if step == stop_at:
            raise KeyboardInterrupt
        STEPS.append(step)
        return original(self, step)

    STEPS.clear()
    with patch.object(Schedule, "rate", rate):
        return harness.run("lora", "ruby-summ", preset="tiny", settings=BRIEF, limit=1, data_dir=data, cache_dir=cache)


def everything(summaries, programs, cache):
    processes = current_processes()
    stepper = Stepper(small_model(THREE), Hardware(torch.device("cpu"), torch.float32), Optimizer(), processes)
    batch = batch_of(
        processes.shard(sequences([3, 30, 5, 21, 0])), processes.shard(sequences([1, 13, 0, 11, 2], seed=1))
    )
    stepper([batch], 0)

    common = {"preset": "tiny", "limit": 3, "cache_dir": cache}
    fusion = BRIEF | {"languages": "ruby,go", "mlm_steps": 3, "multilingual_steps": 3}
    translator = BRIEF | {"denoising_steps": 2, "sumgen_steps": 2, "steps": 3, "m": 1, "decontaminate": False}
    translator |= {"output_length": 8, "generated_length": 8, "summary_length": 8}
    runs = [
        harness.run("advfusion", "ruby-summ", settings=fusion, data_dir=summaries, **common),
        harness.run("sumgen-bt", "java-to-python", settings=translator, metrics=["bleu"], data_dir=programs, **common),
    ]
    return {
        "labels": len(batch.labels),
        "gradients": {name: weight.grad for name, weight in stepper.weights.items()},
        "losses": losses(runs[0]) | losses(runs[1]),
        "predictions": [row["prediction"] for run in runs for row in run.rows()],
    }


if __name__ == "__main__":
    summaries, programs = sys.argv[1:]
    result = everything(summaries, programs, "together")
    result["resumed"], result["steps after resuming"] = losses(lora(summaries, "one then two")), list(STEPS)
    with suppress(KeyboardInterrupt):
        lora(summaries, "two then one", stop_at=3)
    result["dropout"] = torch.rand(1).item()
    torch.save(result, f"{current_processes().rank}.pt")
    line = "run --system seq2seq --task ruby-summ --preset tiny --set steps=2 --limit 5 --json --cache-dir together"
    app([*line.split(), "--data-dir", summaries])
