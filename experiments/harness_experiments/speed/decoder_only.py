"""SmolLM2-135M, with its real weights: the `small` preset's training steps, and `hf:` on real prompts."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

import harness
from harness_baselines.backbones.families import SUMMARY_PROMPT
from harness_baselines.external.hub_model import HubModel
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.settings import SMALL_DECODER_ONLY
from harness_baselines.training.batches import causal_batch
from harness_experiments import causal_reference
from harness_experiments.reference import LANGUAGES
from harness_experiments.speed import data, training
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, fastest, timed
from harness_experiments.speed.models import ON_GPU, isolated
from harness_experiments.speed.report import Line, Target
from harness_experiments.speed.workloads import PROBED, Masking

CODE, SUMMARY = 96, 32


class Prompted(Masking):
    """As in masked language modelling, there is one sequence, and only some of its tokens have labels."""

    fixed_lengths = (CODE + SUMMARY,)

    def __init__(self, bench: Bench, adapters: Sequence[str]) -> None:
        self.bench, self.adapters = bench, adapters
        tokenizer = AutoTokenizer.from_pretrained(SMALL_DECODER_ONLY)
        *request, start = tokenizer.encode(SUMMARY_PROMPT)
        size, count = bench.size((64, 40) if ON_GPU else (8, 3), (4, 2))
        pairs = data.drawn(data.pairs(bench, "ruby"), size * count + PROBED, 0)
        self.sources = [np.array(tokenizer.encode(code)[: CODE - len(request)] + request) for code, _ in pairs]
        self.targets = [
            np.array([start, *tokenizer.encode(summary)[: SUMMARY - 2], tokenizer.eos_token_id]) for _, summary in pairs
        ]
        self.steps = np.arange(size * count).reshape(count, size).tolist()
        self.probe = list(range(size * count, len(pairs)))

    def _backbone(self) -> Any:
        layers = self.bench.size({}, {"num_hidden_layers": 2})
        return AutoModelForCausalLM.from_pretrained(SMALL_DECODER_ONLY, **layers).requires_grad_(False)

    def model(self, dropout: float) -> Any:
        model = CausalLM(self._backbone())
        torch.manual_seed(0)
        causal_reference.adapted(model, self.adapters)
        for weight in model.adapted.weights.parameters():  # As after some training, so that the fusion has a gradient.
            torch.nn.init.normal_(weight, std=0.02)
        return model

    def stock_model(self, dropout: float) -> Any:
        return causal_reference.Stock(self._backbone(), self.model(dropout).adapted)

    def length(self, row: Any) -> Any:
        return len(self.sources[row]) + len(self.targets[row])

    def batches(self, rows: Sequence[Any], fill: bool = False, plain: bool = False) -> list[Any]:
        sources, targets = ([side[row] for row in rows] for side in (self.sources, self.targets))
        return [causal_batch(sources, targets, (CODE, SUMMARY), fill)]

    @staticmethod
    def stock_loss(model: Any, *tensors: Tensor) -> Tensor:
        ids, labels = tensors
        return F.cross_entropy(model.model(ids, use_cache=False).logits.flatten(0, 1), labels.flatten())


def step(bench: Bench, name: str) -> Iterator[Line]:
    work, hardware = Prompted(bench, LANGUAGES if name == "fusion" else ["task"]), Hardware.detect()
    set_ups = training.GPU_SET_UPS if ON_GPU else training.GPU_SET_UPS[:2]
    stock = fastest(isolated(training.stock, work, set_up) for set_up in set_ups)
    own = isolated(training.ours, work, hardware)
    yield Line(
        f"A step of {len(work.steps[0])}; {hardware.name}",
        own,
        stock.details["set-up"],
        stock,
        training.learn_alike(own.result, stock.result, 1e-4 if hardware.dtype == torch.float32 else 1e-2),
        training.target_of(name),
        "Held-out loss " + " against ".join("{:.3f} to {:.3f}".format(*side.result) for side in (own, stock)),
    )


def decoding(bench: Bench) -> Iterator[Line]:
    count = bench.size(1024 if ON_GPU else 48, 2)
    side = partial(isolated, replies, bench, count)
    own, stock = side(None), fastest(map(side, bench.size((64, 256) if ON_GPU else (8, 16), [2])))
    equal = np.mean([ours == theirs for ours, theirs in zip(own.result, stock.result, strict=True)])
    yield Line(
        f"`hf:`, {count:,} Ruby summaries of up to {SUMMARY} tokens; {Hardware.detect().name}",
        own,
        f"`generate()` at its best batch size, {stock.details['size']}",
        stock,
        bool(equal >= (0.95 if Hardware.detect().dtype == torch.float32 else 0.3)),  # Rounding decides near ties.
        Target(2, 4),
        f"{equal:.0%} of the replies are the same",
    )


def replies(bench: Bench, count: int, stock_batch_size: int | None) -> Measurement:
    """Only the decoding is timed, as both sides load the model alike."""
    measured = []

    def predict(model: Any, sources: Any, original: Callable[..., Any] = HubModel.predict) -> Any:
        model.packed = not stock_batch_size
        measured.append(timed(list, original(model, sources)))
        return iter(measured[0].result)

    with patch.object(HubModel, "predict", predict):
        run = harness.run(
            f"hf:{SMALL_DECODER_ONLY}-Instruct",
            "ruby-summ",
            sample=count,
            settings={"max_new_tokens": SUMMARY, "batch_size": stock_batch_size},
            data_dir=bench.data_dir,
            runs_dir=bench.folder(),
            cache_dir=bench.folder(),
        )
    measured[0].result = [row.get("reply", row["prediction"]) for row in run.rows()]
    measured[0].details["size"] = stock_batch_size
    return measured[0]
