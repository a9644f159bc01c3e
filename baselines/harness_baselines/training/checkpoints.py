"""All that an interrupted stage needs to go on as if it had not stopped."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from torch import Tensor

from harness.support.files import replacing
from harness.support.terminal import log
from harness.support.versioned import check_format
from harness_baselines.training.step import Stepper

FORMAT = 1
NAME, PREVIOUS = ".checkpoint.pt", ".previous.pt"


@dataclass
class History:
    losses: list[float] = field(default_factory=list)
    """One for each step done. That count also fixes the learning rate and the position in the data."""
    validations: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, float] | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    seconds: float = 0

    @property
    def validations_since_best(self) -> int:
        return sum(each["step"] > self.best["step"] for each in self.validations) if self.best else 0


def save(folder: Path, stepper: Stepper, history: History) -> None:
    """The one before it stays, in case this one is damaged later."""
    own = torch.get_rng_state(), torch.cuda.get_rng_state() if stepper.hardware.on_gpu else None
    state = {
        "format": FORMAT,
        "history": vars(history),
        "weights": stepper.weights,
        "optimizer": stepper.optimizer.state_dict(),
        "scaler": stepper.scaler.state_dict(),
        "random": stepper.processes.all_gather(own),
    }
    if stepper.processes.is_main:
        with suppress(FileNotFoundError):
            (folder / NAME).replace(folder / PREVIOUS)
        with replacing(folder / NAME) as file:
            torch.save(state, file)


def restore(folder: Path, stepper: Stepper) -> History:
    """Resumes from the newest whole checkpoint, with any number of processes."""
    if rank := stepper.processes.rank:  # All have made the same weights, but each needs its own dropout.
        torch.manual_seed(int(torch.randint(2**62, (rank,))[-1]))
    for unfinished in folder.glob(f".{NAME}.*"):
        unfinished.unlink(missing_ok=True)
    state = _read(folder / NAME) or _read(folder / PREVIOUS)
    stepper.processes.all_gather(None)  # None writes before all have read.
    if not state:
        return History()
    set_weights(stepper, state["weights"])
    stepper.optimizer.load_state_dict(state["optimizer"])
    if state["scaler"]:
        stepper.scaler.load_state_dict(state["scaler"])
    for random, gpu_random in state["random"][rank : rank + 1]:
        torch.set_rng_state(random)
        if stepper.hardware.on_gpu and gpu_random is not None:
            torch.cuda.set_rng_state(gpu_random)
    return History(**state["history"])


def _read(path: Path) -> dict[str, Any] | None:
    try:
        with ZipFile(path) as archive:
            if damaged := archive.testzip():  # torch does not check the sums that it writes.
                raise BadZipFile(damaged)
        state = torch.load(path, map_location="cpu", weights_only=True)
    except FileNotFoundError:
        return None
    except BadZipFile:
        log(f"The checkpoint {path} is damaged, so training goes on from before it", "yellow")
        path.unlink(missing_ok=True)
        return None
    check_format(state, path, FORMAT)
    return state


@torch.no_grad()
def set_weights(stepper: Stepper, weights: dict[str, Tensor]) -> None:
    for name, weight in stepper.weights.items():
        weight.copy_(weights[name])
