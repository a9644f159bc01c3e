"""Writing a checkpoint, beside saving the whole model and its optimiser."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from harness_baselines.modeling.hardware import Hardware
from harness_baselines.training import checkpoints
from harness_baselines.training.step import Stepper
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, timed
from harness_experiments.speed.models import isolated
from harness_experiments.speed.report import Line
from harness_experiments.speed.workloads import workload


def write(bench: Bench) -> Iterator[Line]:
    for name in ("advfusion", "full"):
        own, stock = (isolated(side, workload(bench, name), bench.folder()) for side in (ours, whole))
        note = " against ".join(f"{side.details['bytes'] / 2**20:,.0f} MiB" for side in (own, stock))
        against = "`torch.save` of the model and optimiser"
        yield Line(f"A checkpoint of `{name}`", own, against, stock, own.result == stock.result, note=note)


def ours(work: Any, folder: Path) -> Measurement:
    stepper = Stepper(model := work.model(0), Hardware.detect(), work.optimizer)
    fill_moments(stepper.optimizer)
    side = timed(checkpoints.save, folder, stepper, checkpoints.History())
    return read_back(side, model, folder, lambda: checkpoints.restore(folder, stepper))


def whole(work: Any, folder: Path) -> Measurement:
    model = work.model(0).to(Hardware.detect().device)
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], fused=True)
    fill_moments(optimizer)
    side = timed(torch.save, [model.state_dict(), optimizer.state_dict()], folder / "whole.pt")
    return read_back(side, model, folder, lambda: model.load_state_dict(torch.load(folder / "whole.pt")[0]))


def fill_moments(optimizer: Any) -> None:
    """By a step that changes no weight."""
    for group in optimizer.param_groups:
        group["lr"] = 0
        for weight in group["params"]:
            weight.grad = torch.ones_like(weight)
    optimizer.step()


def read_back(side: Measurement, model: Any, folder: Path, restore: Callable[..., Any]) -> Measurement:
    trained = [weight.detach() for weight in model.parameters() if weight.requires_grad]
    torch._foreach_zero_(trained)
    restore()
    side.result = [weight.abs().sum().item() for weight in trained]
    side.details["bytes"] = sum(path.stat().st_size for path in folder.iterdir())
    return side
