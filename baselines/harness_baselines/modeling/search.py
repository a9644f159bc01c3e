"""The beam search, batched over examples. It knows a model only through `Decoding`."""

from dataclasses import dataclass
from typing import Protocol

import torch
import torch.nn.functional as F
from torch import Tensor

_GROUP = 64
_CPU_ROWS = 16
_USUAL_NUCLEUS = 256


class Decoding(Protocol):
    """A model that has encoded a batch of sources, with `beam` hypotheses for each."""

    def step(self, tokens: Tensor) -> Tensor:
        """Appends [examples * beam] tokens, and gives the next logits, [examples * beam, vocabulary]."""

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        """Hypothesis j of example i now continues `parents[i, j]`; then only the `kept` examples go on."""


def parent_rows(parents: Tensor, kept: Tensor | None) -> Tensor:
    """A reordering, for a model that has one row of state for each hypothesis."""
    rows = parents + parents.shape[1] * torch.arange(len(parents), device=parents.device)[:, None]
    return (rows if kept is None else rows[kept]).flatten()


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_p: float


@dataclass(frozen=True)
class Search:
    end: int
    steps: int
    beam: int = 1
    n_best: int = 1
    length_penalty: float = 0
    """A finished hypothesis scores its log-probability over length ** length_penalty."""
    forced_first: int | None = None
    no_repeat_ngram: int = 0
    other_ends: tuple[int, ...] = ()
    """Tokens that count as `end`."""
    sampling: Sampling | None = None
    """With a beam of 1, each token is drawn instead of being the most likely."""


def beam_search(decoding: Decoding, starts: Tensor, search: Search) -> list[list[list[int]]]:
    """Returns each example's `n_best` hypotheses, best first, without its token of `starts` and the end token.

    As in CodeXGLUE, a hypothesis that ends holds its slot for that step and has no children; the search stops once
    the top slot has ended and `beam` hypotheses have; and unfinished ones rank behind all finished ones. It also
    stops, with the same result, as soon as no live hypothesis can enter the n best.
    """
    beam, n_best, examples, device = search.beam, search.n_best, len(starts), starts.device
    results: list[list[list[int]]] = [[] for _ in range(examples)]
    rows = torch.arange(examples, device=device)
    live = torch.full((examples, beam, search.steps + 1), search.end, device=device)
    live[:, :, 0] = starts[:, None]
    scores = F.pad(torch.zeros(examples, 1, device=device), (0, beam - 1), value=-torch.inf)
    best, best_scores = live[:, :n_best].clone(), scores.new_full((examples, n_best), -torch.inf)
    finished, top_ended = torch.zeros_like(rows), torch.zeros_like(rows, dtype=torch.bool)

    for length in range(1, search.steps + 1):
        logits = decoding.step(live[:, :, length - 1].flatten())
        gains, tokens = _continuations(logits, live[:, :, :length].flatten(0, 1), search)
        scores, chosen = (scores[:, :, None] + gains.view(len(rows), beam, -1)).flatten(1).topk(beam)
        parents = chosen // gains.shape[1]
        live = live.take_along_dim(parents[:, :, None], dim=1)
        live[:, :, length] = tokens.view(len(rows), -1).gather(1, chosen)

        ended = (live[:, :, length] == search.end) & scores.isfinite()
        final_scores = (scores / length**search.length_penalty).masked_fill(~ended, -torch.inf)
        best_scores, chosen = torch.cat([best_scores, final_scores], dim=1).topk(n_best)
        best = torch.cat([best, live], dim=1).take_along_dim(chosen[:, :, None], dim=1)
        scores = scores.masked_fill(ended, -torch.inf)
        finished, top_ended = finished + ended.sum(1), top_ended | ended[:, 0]

        kindest_length = search.steps if search.length_penalty >= 0 else length
        hopeless = scores.amax(1) / kindest_length**search.length_penalty <= best_scores[:, -1]
        done = hopeless | (top_ended & (finished >= beam)) | (length == search.steps)
        kept = None
        if done.any():
            hypotheses = torch.cat([best, live], dim=1)[done, :, 1 : length + 1]
            real = torch.cat([best_scores, scores], dim=1)[done].isfinite()
            first = (~real).byte().argsort(dim=1, stable=True)[:, :n_best]
            answers = hypotheses.take_along_dim(first[:, :, None], dim=1).tolist()
            for row, answer, count in zip(rows[done].tolist(), answers, real.sum(1).tolist(), strict=True):
                results[row] = [ids[: [*ids, search.end].index(search.end)] for ids in answer[:count]]
            kept = (~done).nonzero()[:, 0]
            if not len(kept):
                break
            rows, live, scores, best, best_scores, finished, top_ended = (
                state[kept] for state in (rows, live, scores, best, best_scores, finished, top_ended)
            )
        decoding.reorder(parents, kept)
    return results


def _continuations(logits: Tensor, history: Tensor, search: Search) -> tuple[Tensor, Tensor]:
    """Returns the best next log-probabilities and tokens. On a CPU, a few rows at a time stay in its cache."""
    rows, parts = len(logits) if logits.is_cuda else _CPU_ROWS, []
    for some, their_history in zip(logits.split(rows), history.split(rows), strict=True):
        # A single hypothesis has no rival, so its logits need no normalising.
        log_probs = some.log_softmax(1, dtype=torch.float32) if search.beam > 1 else some.float()
        _constrain(log_probs, their_history, search)
        parts.append(_drawn(log_probs, search.sampling) if search.sampling else _top(log_probs, search.beam))
    gains, tokens = map(torch.cat, zip(*parts, strict=True))
    for other in search.other_ends:
        tokens.masked_fill_(tokens == other, search.end)
    return gains, tokens


def _drawn(logits: Tensor, sampling: Sampling) -> tuple[Tensor, Tensor]:
    """Nucleus sampling. The whole vocabulary is sorted only if its likeliest tokens do not hold the nucleus."""
    probabilities = (logits / sampling.temperature).softmax(1)
    top, tokens = probabilities.topk(min(_USUAL_NUCLEUS, logits.shape[1]))
    if top.sum(1).min() < sampling.top_p:
        top, tokens = probabilities.sort(descending=True)
    drawn = tokens.gather(1, (top * (top.cumsum(1) - top < sampling.top_p)).multinomial(1))
    return logits.gather(1, drawn), drawn


def _constrain(log_probs: Tensor, history: Tensor, search: Search) -> None:
    length, n = history.shape[1], search.no_repeat_ngram
    if length == 1 and search.forced_first is not None:
        log_probs.fill_(-torch.inf)[:, search.forced_first] = 0
    elif 0 < n <= length:
        ngrams = history.unfold(1, n, 1)  # [hypotheses, count, n]
        repeats = (ngrams[:, :, :-1] == history[:, None, length - n + 1 :]).all(2)
        log_probs.scatter_add_(1, ngrams[:, :, -1], torch.where(repeats, -torch.inf, 0.0))


def _top(values: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """`topk` of wide rows: the k best values lie in the k groups with the best maxima."""
    if values.shape[1] % _GROUP or values.shape[1] <= k * _GROUP:
        return values.topk(min(k, values.shape[1]))
    groups = values.unflatten(1, (-1, _GROUP)).amax(2).topk(k).indices
    columns = (groups[:, :, None] * _GROUP + torch.arange(_GROUP, device=values.device)).flatten(1)
    top, chosen = values.gather(1, columns).topk(k)
    return top, columns.gather(1, chosen)
