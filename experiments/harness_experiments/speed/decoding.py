"""Beam search on real sources. Random weights never end a hypothesis, so every search has a fixed number of steps."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch

from harness.metrics.smoothed_bleu import sentence_score
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.search import Search
from harness_baselines.modeling.translator import Translator
from harness_baselines.summarizers.recipes import Architecture
from harness_baselines.summarizers.stages.prediction import summarize
from harness_experiments import reference
from harness_experiments.reference import END, LANGUAGES, PAD
from harness_experiments.speed import data, models
from harness_experiments.speed.bench import Bench
from harness_experiments.speed.measuring import Measurement, fastest, timed
from harness_experiments.speed.models import LANGUAGE_TOKENS, ON_GPU, isolated
from harness_experiments.speed.report import Line, Target

STEPS, BEAM, RESCORED = 20, 10, 8
START = LANGUAGE_TOKENS["english"]


def beam(bench: Bench) -> Iterator[Line]:
    """At PLBART-base's shape, as `generate()` cannot drive the summarizer's decoder."""
    count = bench.size(3072 if ON_GPU else 32, 4)
    code, _ = zip(*data.drawn(data.pairs(bench, "javascript", "test"), count, 0), strict=True)
    sources = [data.vocabulary(bench).as_code(ids, 256) for ids in data.vocabulary(bench).encode(code)]
    own = isolated(searched, bench, sources, packed_search)
    sizes = bench.size((128, 512) if ON_GPU else (4, 16), [4])
    stock = fastest(isolated(searched, bench, sources, stock_search, size=size) for size in sizes)
    (outputs, score), (expected, stock_score) = own.result, stock.result
    yield Line(
        f"Beam {BEAM}, {STEPS} steps, {count:,} examples; {Hardware.detect().name}",
        own,
        f"`generate()` at its best batch size, {stock.details['size']}",
        stock,
        abs(score / stock_score - 1) < 0.01,  # Rounding decides between hypotheses that are nearly tied.
        Target(6, 10) if ON_GPU else Target(3, 5),
        f"{count / own.seconds:,.1f} against {count / stock.seconds:,.1f} examples a second; the outputs' fp32 loss is "
        f"{score:.3f} against {stock_score:.3f}, and {fmean(map(list.__eq__, outputs, expected)):.0%} are identical",
    )


def endless_plbart(bench: Bench) -> Any:
    model = models.plbart(bench, tie_word_embeddings=False)  # Tied, a random model only repeats its input.
    model.final_logits_bias[0, END] = -1e4
    return model.requires_grad_(False).eval()


def searched(bench: Bench, sources: Any, searcher: Callable[..., Any], **options: Any) -> Measurement:
    search = searcher(endless_plbart(bench), Hardware.detect(), **options)
    search(sources[: max(1, len(sources) // 8)])
    side = timed(search, sources)
    del search
    ids, outputs = reference.pad(sources[:RESCORED]), torch.tensor([[START, *ids] for ids in side.result[:RESCORED]])
    loss = endless_plbart(bench)(ids, ids != PAD, outputs[:, :-1], labels=outputs[:, 1:].contiguous()).loss
    side.result, side.details = (side.result, loss.item()), options
    return side


def packed_search(stock: Any, hardware: Hardware) -> Callable[..., list[list[int]]]:
    model = Translator(stock).to(hardware.device).eval()
    model.compute_in(hardware.dtype)

    def search(sources: Any) -> list[list[int]]:
        found = dict(generate(model, sources, [START] * len(sources), Search(END, STEPS, BEAM), hardware))
        return [found[row][0] for row in range(len(sources))]

    return search


def stock_search(stock: Any, hardware: Hardware, size: int) -> Callable[..., list[list[int]]]:
    model = stock.to(hardware.device, hardware.dtype)

    def search(sources: Any) -> list[list[int]]:
        waiting, found = np.argsort([len(ids) for ids in sources]).tolist(), dict[int, list[int]]()
        for first in range(0, len(waiting), size):
            rows = waiting[first : first + size]
            ids = reference.pad([sources[row] for row in rows]).to(hardware.device)
            answers = model.generate(
                ids, attention_mask=ids != PAD, decoder_start_token_id=START, num_beams=BEAM, max_new_tokens=STEPS
            )
            found |= zip(rows, answers[:, 1:].tolist(), strict=True)
        return [found[row] for row in range(len(sources))]

    return search


def validation(bench: Bench) -> Iterator[Line]:
    """As a fusion's stage chooses its checkpoint."""
    count = bench.size(1000 if ON_GPU else 32, 4)
    pairs = data.drawn(data.pairs(bench, "ruby", "valid"), count, 0)
    own = isolated(validated, bench, data.vocabulary(bench), pairs)
    work = f"Decoding and scoring {count:,} examples with the fusion, beam {BEAM}, {STEPS} steps"
    yield Line(f"{work}; {Hardware.detect().name}", own, note=f"{count / own.seconds:,.1f} examples a second")


def validated(bench: Bench, vocabulary: Vocabulary, pairs: Sequence[Any]) -> Measurement:
    hardware, architecture = Hardware.detect(), Architecture(256, STEPS, 6, 2048, 0.1)
    model = models.summarizer(bench, LANGUAGES).eval()
    model.compute_in(hardware.dtype)
    model.to(hardware.device)
    sources = [vocabulary.as_code(ids, 256) for ids in vocabulary.encode(code for code, _ in pairs)]

    def bleu(sources: Any) -> float:
        summaries = summarize(model, architecture, vocabulary, sources, BEAM, hardware)
        return fmean(sentence_score(summary, pairs[row][1]) for row, summary in summaries)

    bleu(sources[:2])
    return timed(bleu, sources)
