"""The training loop."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch

from harness.core import HarnessError, StageContext
from harness.support.terminal import progress
from harness_baselines.modeling.hardware import Hardware, is_out_of_memory
from harness_baselines.training import checkpoints
from harness_baselines.training.checkpoints import History
from harness_baselines.training.schedule import Schedule
from harness_baselines.training.step import Stepper, moved

_CURVE_POINTS = 200
_SECONDS_BETWEEN_READINGS = 0.5


@dataclass(frozen=True)
class Objective:
    """What a stage trains and validates on, for one process's share of the examples."""

    batches: Callable[[int, bool], Sequence[Any]]
    """A step's micro-batches, given its number and whether to add fillers."""
    valid: Callable[[], Iterable[Any]]
    bleu: Callable[[], float] | None = None
    """If given, the weights that do best on it are kept, and otherwise the last. It covers all processes."""


def train(
    context: StageContext,
    model: Any,
    objective: Objective,
    schedule: Schedule,
    hardware: Hardware,
    checkpoint_seconds: float,
) -> dict[str, Any]:
    """Trains the model's unfrozen weights, from the stage's checkpoint if it has one. Returns the report."""
    stepper = Stepper(model, hardware, schedule.optimizer, context.processes)
    history = checkpoints.restore(context.folder, stepper)
    first = len(history.losses)
    began = saved = read = time.monotonic()
    origin = began - history.seconds
    unread, tokens = [], 0

    model.train()
    with progress(context.name, schedule.steps, first) as update, _memory_advice(context.name):
        for step in range(first, schedule.steps):
            if schedule.patience and history.validations_since_best >= schedule.patience:
                break
            batches = objective.batches(step, hardware.graphs)
            unread.append(stepper(batches, schedule.rate(step)))
            tokens += sum(len(batch.sources.ids) for batch in batches)

            done = step + 1
            validating = done % schedule.validate_every == 0 or done == schedule.steps
            saving = context.processes.broadcast(time.monotonic() - saved >= checkpoint_seconds)
            if validating or saving or time.monotonic() - read >= _SECONDS_BETWEEN_READINGS:
                history.losses += torch.stack(unread).tolist()  # Waits for the device, so not at every step.
                loss, unread, read = fmean(history.losses[-len(unread) :]), [], time.monotonic()
                # A loss tells of the weights before its step, so those that may be kept are checked too.
                if not math.isfinite(loss) or ((validating or saving) and not stepper.is_finite()):
                    raise HarnessError(
                        f"{context.name} has diverged by step {done}: its loss or weights are not finite. "
                        "Lower the learning rate, or set precision=fp32."
                    )
                update(done, f"loss {loss:.3f}  {context.processes.size * tokens / (read - began):,.0f} tokens/s")
            if validating:
                _validate(stepper, objective, history)
            if saving:
                history.seconds = time.monotonic() - origin
                checkpoints.save(context.folder, stepper, history)
                saved = time.monotonic()

    model.eval()
    if history.best:
        checkpoints.set_weights(stepper, history.best_weights)
    return {
        "seconds": time.monotonic() - origin,
        "hardware": hardware.name + (f", {context.processes.size} processes" if context.processes.size > 1 else ""),
        "steps": len(history.losses),
        "kept_step": history.best["step"] if history.best else schedule.steps,
        "trainable_parameters": sum(weight.numel() for weight in stepper.weights.values()),
        "curves": {"train": _loss_curve(history.losses), "valid": history.validations},
    }


@contextmanager
def _memory_advice(name: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise HarnessError(
            f"Memory ran out in {name}. With a lower --set micro_batch_size=N, it goes on from its last checkpoint."
        ) from None


@torch.no_grad()
def _validate(stepper: Stepper, objective: Objective, history: History) -> None:
    model = stepper.model.eval()
    batches = (moved(batch, stepper.hardware.device) for batch in objective.valid())
    own = [(model.loss(batch), len(batch.labels)) for batch in batches]
    losses, labels = zip(*stepper.processes.concatenate((float(loss), count) for loss, count in own), strict=True)
    result = {"step": len(history.losses), "loss": fmean(losses, labels)}
    if objective.bleu:
        result["bleu"] = objective.bleu()
        if not history.best or result["bleu"] > history.best["bleu"]:
            history.best = result
            history.best_weights = {name: weight.to("cpu", copy=True) for name, weight in stepper.weights.items()}
    history.validations.append(result)
    model.train()


def _loss_curve(losses: Sequence[float]) -> list[dict[str, float]]:
    width = math.ceil(len(losses) / _CURVE_POINTS)
    return [
        {"step": min(first + width, len(losses)), "loss": fmean(losses[first : first + width])}
        for first in range(0, len(losses), width)
    ]
