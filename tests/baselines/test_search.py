"""The batched, cached search against a plain search over the stock modules."""

from functools import partial

import pytest
import torch

from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.search import Search, _top, beam_search
from harness_experiments import reference
from tests.baselines.test_model import THREE, devices, sequences, small_model

SOURCES = sequences([3, 25, 9, 1, 14, 6, 20, 11])


@pytest.fixture(scope="module")
def model():
    """Briefly trained to copy, so that its hypotheses depend on the source and end at different steps."""
    model = small_model(THREE)
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], 3e-3)
    targets = reference.pad([[*ids[:-1][:22], reference.END] for ids in SOURCES])
    for _ in range(45):
        optimizer.zero_grad()
        reference.loss(model, reference.pad(SOURCES), targets).backward()
        optimizer.step()
    return model.eval()


def next_log_probs(model, source, prefixes):
    memory = reference.encode(model, reference.pad([source])).expand(len(prefixes), -1, -1)
    return reference.logits(model, memory, None, torch.tensor(prefixes), last_only=True).log_softmax(1)


@devices
@pytest.mark.parametrize(
    "options",
    [
        {"beam": 1},
        {"beam": 10},
        {"beam": 4, "n_best": 4},
        {"beam": 5, "n_best": 2, "length_penalty": 1.0},
        {"beam": 3, "n_best": 3, "forced_first": 7},
        {"beam": 3, "no_repeat_ngram": 1},
        {"beam": 3, "n_best": 2, "no_repeat_ngram": 2, "length_penalty": 0.6},
        {"beam": 3, "n_best": 3, "steps": 4},
    ],
    ids=str,
)
@torch.no_grad()
def test_equals_the_plain_search(model, device, options):
    search = Search(reference.END, **{"steps": 24, **options})
    expected = [
        reference.beam_search(partial(next_log_probs, model.cpu(), ids), reference.START, search) for ids in SOURCES
    ]
    decoding = model.to(device).encode(Packed.of(SOURCES).to(device), search.beam)
    assert beam_search(decoding, torch.full([len(SOURCES)], reference.START, device=device), search) == expected
    assert len({len(hypotheses[0]) for hypotheses in expected}) > 1


class Table:
    """A model whose next logits are a random function of the last two pieces."""

    def __init__(self, table, beam):
        self.table, self.beam = table, beam
        self.examples = torch.arange(len(table)).repeat_interleave(beam)
        self.last = torch.zeros_like(self.examples)

    def step(self, pieces):
        before, self.last = self.last, pieces
        return self.table[self.examples, before, pieces]

    def reorder(self, parents, kept):
        kept = slice(None) if kept is None else kept
        self.last = self.last.view(-1, self.beam).gather(1, parents)[kept].flatten()
        self.examples = self.examples.view(-1, self.beam)[kept].flatten()


@pytest.mark.parametrize("seed", range(40))
def test_equals_the_plain_search_on_random_models(seed):
    torch.manual_seed(seed)
    table, beam = 2 * torch.randn(6, 7, 7, 7), 1 + seed % 9
    search = Search(2, 1 + seed % 5, beam, 1 + seed // 2 % beam, seed % 3 / 2, no_repeat_ngram=[0, 0, 3, 2][seed % 4])

    def lookup(own, prefixes):
        return torch.stack([own[[0, *prefix][-2], prefix[-1]] for prefix in prefixes]).log_softmax(1)

    expected = [reference.beam_search(partial(lookup, own), 0, search) for own in table]
    ours = beam_search(Table(table, beam), torch.zeros(len(table), dtype=torch.long), search)
    assert ours == expected


def test_grouped_top_k_equals_topk():
    values = torch.randn(5, 64 * 40, generator=torch.Generator().manual_seed(0))
    values[0, 64:74] += 10  # All ten in one group.
    for ours, expected in zip(_top(values, 10), values.topk(10), strict=True):
        assert torch.equal(ours, expected)
