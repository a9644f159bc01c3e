"""Plain, padded implementations on stock modules. Parity tests and benchmarks compare the fast paths with these."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from adapters.composition import Fuse
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import RobertaConfig, RobertaModel

from harness_baselines.modeling.encoder import Encoder
from harness_baselines.modeling.search import Search
from harness_baselines.modeling.summarizer import Summarizer

START, PAD, END = 0, 1, 2
LANGUAGES = ["ruby", "javascript", "go", "python", "java", "php"]
CODEBERT = {"vocab_size": 50265, "max_position_embeddings": 514, "type_vocab_size": 1, "layer_norm_eps": 1e-5}


def summarizer(
    config: dict[str, Any],
    adapters: Sequence[str],
    reduction_factor: int = 16,
    layers: int = 6,
    feed_forward: int = 2048,
    dropout: float = 0.1,
) -> Summarizer:
    """Random weights. No adapters: full fine-tuning; one: a task adapter; several: their fusion."""
    config = RobertaConfig(**config, hidden_dropout_prob=dropout, attention_probs_dropout_prob=dropout)
    encoder = Encoder(RobertaModel(config, add_pooling_layer=False))
    for name in adapters:
        encoder.add_adapter(name, reduction_factor)
    if len(adapters) > 1:
        encoder.add_fusion()
    if adapters:
        encoder.stock.set_active_adapters(Fuse(*adapters) if len(adapters) > 1 else adapters[0])
    encoder.train_only(["encoder", "adapter", "fusion"][min(len(adapters), 2)])
    return Summarizer(encoder, layers, feed_forward, dropout)


def pad(sequences: Sequence[Any], length: int | None = None) -> Tensor:
    padded = pad_sequence([torch.as_tensor(ids) for ids in sequences], batch_first=True, padding_value=PAD)
    return F.pad(padded, (0, length - padded.shape[1] if length else 0), value=PAD)


def encode(model: Any, sources: Tensor) -> Tensor:
    return model.encoder.stock(sources, attention_mask=(sources != PAD).long())[0]


def logits(model: Any, memory: Tensor, source_padding: Tensor, prefixes: Tensor, last_only: bool = False) -> Tensor:
    tables, length = model.encoder.stock.embeddings, prefixes.shape[1]
    positions = torch.arange(length, device=prefixes.device)[None] + PAD + 1
    future = torch.ones(length, length, dtype=torch.bool, device=prefixes.device).triu(1)
    x = tables(prefixes, position_ids=positions)
    x = model.decoder(x, memory, tgt_mask=future, tgt_is_causal=True, memory_key_padding_mask=source_padding)
    return F.linear(model.dense(x[:, -1] if last_only else x).tanh(), tables.word_embeddings.weight)


def loss(model: Any, sources: Tensor, targets: Tensor) -> Tensor:
    predicted = logits(model, encode(model, sources), sources == PAD, targets[:, :-1])
    return F.cross_entropy(predicted.flatten(0, 1), targets[:, 1:].flatten(), ignore_index=PAD)


def beam_search(next_log_probs: Callable[..., Any], start: int, search: Search) -> list[list[int]]:
    """One example, with no cache and no early stop but the paper's. `next_log_probs` maps prefixes to a table."""
    live, finished, top_ended = [(0.0, [start])], [], False
    for length in range(1, search.steps + 1):
        children = []
        for (score, prefix), row in zip(live, next_log_probs([prefix for _, prefix in live]).tolist(), strict=True):
            if length == 1 and search.forced_first is not None:
                children.append((score, [*prefix, search.forced_first]))
                continue
            n = search.no_repeat_ngram
            seen = [prefix[first : first + n] for first in range(len(prefix) - n + 1)] if n else []
            for token, gain in enumerate(row):
                if not seen or [*prefix, token][-n:] not in seen:
                    children.append((score + gain, [*prefix, token]))
        slots = sorted(children, reverse=True)[: search.beam]
        finished += [(score / length**search.length_penalty, ids[:-1]) for score, ids in slots if ids[-1] == search.end]
        live = [(score, ids) for score, ids in slots if ids[-1] != search.end]
        top_ended |= slots[0][1][-1] == search.end
        if not live or (top_ended and len(finished) >= search.beam):
            break
    return [ids[1:] for _, ids in (sorted(finished, reverse=True) + live)[: search.n_best]]


def smoothed_bleu(prediction: str, reference: str) -> float:
    """The definition, with nothing skipped."""
    guess, gold = (re.findall(r"\w+|\S", text.lower()) for text in (prediction, reference))
    guess, gold = (" ".join(tokens).replace("_", " _ ").split() for tokens in (guess, gold))
    total = min(0, 1 - (len(gold) + 1) / (len(guess) + 1))
    for n in range(1, 5):
        ours, theirs = (Counter(tuple(t[i : i + n]) for i in range(len(t) - n + 1)) for t in (guess, gold))
        smoothing = 1 if n > 1 else 2.2250738585072014e-308
        total += (math.log((ours & theirs).total() + smoothing) - math.log(ours.total() + smoothing)) / 4
    return math.exp(total)
