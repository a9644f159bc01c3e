"""Training steps beside the stock libraries, on the same real, varied batches. Making the batch is timed too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_map_only

from harness.support.parallel import batched
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.output import IGNORED
from harness_baselines.training.step import Stepper
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, now, timed
from harness_experiments.speed.models import ON_GPU, isolated
from harness_experiments.speed.report import Line, Target
from harness_experiments.speed.workloads import workload

STOCK_MICRO_BATCH = 128


class SetUp(NamedTuple):
    name: str
    precision: str = "auto"
    grouped: bool = False
    compiled: bool = False
    searches: int = 1
    """How many calls of `generate()` make a back-translation step's sources."""


FP32 = SetUp("dynamic padding", "fp32")
COMPILED = SetUp("compiled, fixed padding", compiled=True, searches=2)
GPU_SET_UPS = SetUp("dynamic padding"), SetUp("grouped by length", grouped=True, searches=4), COMPILED


def target_of(name: str) -> Target:
    if ON_GPU:
        return Target(5, 9) if name == "advfusion" else Target(3, 5)
    return Target(3, 6) if name in ("advfusion", "fusion") else Target(2, 4)


def step(bench: Bench, name: str) -> Iterator[Line]:
    work, stock = workload(bench, name), best_stock(bench, "fusion" if name == "advfusion" else name)
    precisions = ["auto"] if ON_GPU or Hardware.detect().dtype == torch.float32 else ["fp32", "auto"]
    for precision in precisions:
        hardware = Hardware.detect(precision)
        own = isolated(ours, work, hardware)
        losses = " against ".join("{:.3f} to {:.3f}".format(*side.result) for side in (own, stock))
        yield Line(
            f"A step of {len(work.steps[0])}; {hardware.name}",
            own,
            stock.details["set-up"],
            stock,
            learn_alike(own.result, stock.result, 1e-4 if hardware.dtype == torch.float32 else 1e-2),
            target_of(name) if precision == precisions[0] else None,
            f"Held-out loss {losses}",
        )


def learn_alike(losses: Any, expected: Any, tolerance: float) -> bool:
    """The sides draw their own dropout, so after the steps they agree only roughly."""
    (before, after), (start, end) = losses, expected
    return abs(before - start) <= tolerance * start and abs(after - end) <= abs(start - end) / 4 + start / 200


@cache
def best_stock(bench: Bench, name: str) -> Measurement:
    """Generating and training are each taken from the set-up that does it fastest."""
    work = workload(bench, name)
    sides = [isolated(stock, work, set_up) for set_up in (GPU_SET_UPS if ON_GPU else [FP32])]
    best = min(sides, key=lambda side: side.details["training"])
    seconds = best.details["training"] + min(side.details["generating"] for side in sides)
    every = {side.details["set-up"]: side.seconds for side in sides}
    return replace(best, seconds=seconds, details=best.details | {"all": every})


def ours(work: Any, hardware: Hardware, dropout: float = 0.1) -> Measurement:
    model = work.model(dropout)
    stepper = Stepper(model, hardware, work.optimizer)

    def loss(examples: Sequence[Any]) -> Tensor:
        (batch,) = work.batches(examples, plain=True)
        return model.loss(tree_map_only(torch.Tensor, lambda tensor: tensor.to(hardware.device), batch))

    def train(examples: Sequence[Any]) -> Tensor:
        return stepper(work.batches(examples, hardware.graphs), work.rate)

    return measured(model, work.steps, work.generator(model, hardware), train, loss, work.probe)


def stock(work: Any, set_up: SetUp, dropout: float = 0.1) -> Measurement:
    hardware = Hardware.detect(set_up.precision)
    model, device, dtype = work.stock_model(dropout).to(hardware.device), hardware.device, hardware.dtype
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, work.rate, weight_decay=0, fused=True)
    scaler = torch.amp.GradScaler(device.type, enabled=dtype == torch.float16)
    loss_of = torch.compile(work.stock_loss) if set_up.compiled else work.stock_loss

    def padded(examples: Sequence[Any], fixed: bool) -> Any:
        (batch,) = work.batches(examples, plain=True)
        return work.padded(batch, work.fixed_lengths if fixed else (None, None))

    def applied(function: Callable[..., Any], tensors: Sequence[Any]) -> Tensor:
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            return function(model, *(tensor.to(device) for tensor in tensors))

    def train(examples: Sequence[Any]) -> Tensor:
        examples = sorted(examples, key=work.length) if set_up.grouped else examples
        batches = [padded(some, set_up.compiled) for some in batched(examples, STOCK_MICRO_BATCH)]
        labels, total = [int((tensors[-1] != IGNORED).sum()) for tensors in batches], torch.zeros((), device=device)
        optimizer.zero_grad()
        for tensors, count in zip(batches, labels, strict=True):
            part = applied(loss_of, tensors) * (count / sum(labels))
            scaler.scale(part).backward()
            total += part.detach()
        if work.optimizer.clip_norm:
            scaler.unscale_(optimizer)
            torch.nn.utils.clip_grad_norm_(weights, work.optimizer.clip_norm)
        scaler.step(optimizer)
        scaler.update()
        return total

    def loss(examples: Sequence[Any]) -> Tensor:
        return applied(work.stock_loss, padded(examples, False))

    generate = work.stock_generator(model, hardware, len(work.steps[0]) // set_up.searches)
    side = measured(model, work.grouped_steps() if set_up.grouped else work.steps, generate, train, loss, work.probe)
    side.details["set-up"] = f"stock {str(dtype).removeprefix('torch.')}, {set_up.name}"
    return side


def measured(
    model: Any,
    steps: Sequence[Any],
    generate: Any,
    train: Callable[..., Tensor],
    loss: Callable[..., Tensor],
    probe: Sequence[Any],
) -> Measurement:
    """The seconds a step, and the probe's loss before and after. A GPU first meets every shape once."""

    @torch.no_grad()
    def held_out_loss() -> float:
        model.eval()
        value = loss(probe).item()
        model.train()
        return value

    def run(steps: Sequence[Any]) -> tuple[float, float]:
        began, generating = now(), 0.0
        for examples in steps:
            if generate:  # Reading the clock waits for the device, which other steps must not.
                made = timed(generate, examples)
                examples, generating = made.result, generating + made.seconds
            losses.append(train(examples))
        return now() - began, generating

    losses, before = list[Tensor](), held_out_loss()
    warm_up, _ = run(steps if ON_GPU else steps[:1])
    seconds, generating = run(steps)
    details = {
        "generating": generating / len(steps),
        "training": (seconds - generating) / len(steps),
        "start-up": warm_up - seconds if ON_GPU else None,
        "losses": torch.stack(losses).tolist(),
    }
    return Measurement(seconds / len(steps), (before, held_out_loss()), details)
