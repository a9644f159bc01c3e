"""The packed PLBART and BART against transformers' own forward pass and `generate()`."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import BartConfig, BartForConditionalGeneration, PLBartConfig, PLBartForConditionalGeneration

from harness_baselines.modeling import attention, graphs, ops, output
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.search import Search, beam_search
from harness_baselines.modeling.translator import Translator
from harness_baselines.training.schedule import Optimizer
from harness_baselines.training.step import Stepper, moved
from harness_experiments import reference
from harness_experiments.reference import END, PAD
from tests.baselines.test_model import SOURCES, TARGETS, batch_of, devices, disturbed, gpu, gradients, sequences

SHAPE = {"vocab_size": 90, "d_model": 64, "dropout": 0, "attention_dropout": 0, "forced_eos_token_id": None}
SHAPE |= {"encoder_layers": 2, "encoder_attention_heads": 2, "encoder_ffn_dim": 80}
SHAPE |= {"decoder_layers": 3, "decoder_attention_heads": 4, "decoder_ffn_dim": 48}
FAMILIES = {
    "plbart": (PLBartForConditionalGeneration, PLBartConfig),
    "bart": (BartForConditionalGeneration, BartConfig),
}
MANY = sequences(np.random.default_rng(1).integers(1, 45, 80))
STARTS = torch.tensor([88, 89] * 40)


def translator(family="plbart", **options):
    torch.manual_seed(0)
    kind, config = FAMILIES[family]
    stock = disturbed(kind(config(**SHAPE)))
    stock.final_logits_bias.normal_(std=0.3)
    return Translator(stock, **options)


def stock_logits(model, sources, prefixes):
    device = model.stock.device
    sources = reference.pad(sources).to(device)
    return model.stock(sources, sources != PAD, reference.pad(prefixes).to(device)).logits


@pytest.fixture(scope="module")
def copier():
    """Briefly trained to copy, so that its outputs depend on the source and end at very different steps."""
    model = translator()
    stepper = Stepper(model, Hardware(torch.device("cpu"), torch.float32), Optimizer())
    targets = [np.append(start, ids[1:]) for start, ids in zip(STARTS.tolist(), MANY, strict=True)]
    for step in range(120):
        stepper([batch_of(MANY[step % 4 :: 4], targets[step % 4 :: 4])], 3e-3)
    return model.eval()


@devices
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("fill", "smoothing", "small"), [(False, 0, False), (True, 0.1, False), (True, 0.1, True)])
def test_logits_loss_and_gradients_equal_transformers(device, family, fill, smoothing, small, monkeypatch):
    monkeypatch.setattr(attention, "_SMALL_ATTENTION", 2**30 * small)
    monkeypatch.setattr(output, "_CACHED_LOGITS", 2**30 if small else 500)
    model = translator(family, label_smoothing=smoothing).to(device)
    batch = moved(batch_of(SOURCES, TARGETS, fill), device)
    labels = reference.pad([ids[1:] for ids in TARGETS]).to(device)
    expected = stock_logits(model, SOURCES, [ids[:-1] for ids in TARGETS])[labels != PAD]
    logits = model.stock.lm_head(model(batch)) + model.stock.final_logits_bias
    assert_close(logits[: len(expected)], expected, atol=1e-4, rtol=1e-4)
    ours, stock = model.loss(batch), F.cross_entropy(expected, labels[labels != PAD], label_smoothing=smoothing)
    assert_close(ours, stock)
    assert_close(gradients(model, ours), gradients(model, stock), atol=2e-5, rtol=1e-3)


def searched(model, device="cpu", beam=1, graphs=False, **options):
    with torch.no_grad():
        decoding = model.to(device).encode(Packed.of(MANY).to(device), beam, graphs)
        return beam_search(decoding, STARTS.to(device), Search(END, 50, beam, beam, **options))


@devices
@pytest.mark.parametrize("no_repeat", [0, 3])
def test_greedy_output_equals_generate(copier, device, no_repeat, monkeypatch):
    monkeypatch.setattr(ops, "_LARGE_WEIGHT", 0)
    ours = searched(copier, device, no_repeat_ngram=no_repeat)
    for first, start in enumerate(STARTS[:2].tolist()):
        sources = reference.pad(MANY[first::2]).to(device)
        options = {"decoder_start_token_id": start, "max_new_tokens": 50, "no_repeat_ngram_size": no_repeat}
        expected = copier.stock.generate(sources, attention_mask=sources != PAD, **options).tolist()
        assert ours[first::2] == [[ids[1 : [*ids, END].index(END)]] for ids in expected]
    assert len({len(ids) for (ids,) in ours}) > 10


@torch.no_grad()
def test_beams_equal_the_plain_search(copier):
    ours = searched(copier, beam=3, length_penalty=1)
    for row in range(6):

        def next_log_probs(prefixes, row=row):
            return stock_logits(copier, [MANY[row]] * len(prefixes), prefixes)[:, -1].log_softmax(1)

        assert ours[row] == reference.beam_search(next_log_probs, int(STARTS[row]), Search(END, 50, 3, 3, 1))


class Recording(TorchDispatchMode):
    """A CUDA graph's rules on a CPU: capture changes nothing and reads no value; replay repeats the same operations
    on the same tensors, whatever Python would do by then."""

    def __init__(self):
        super().__init__()
        self.calls, self.written = [], []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        assert not {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags)
        if operation._schema.is_mutable:
            self.written.append((arguments[0], arguments[0].clone()))
        result = operation(*arguments, **options or {})
        if not operation.is_view:
            self.calls.append((operation, arguments, options or {}, result))
        return result

    def replay(self):
        for operation, arguments, options, result in self.calls:
            for old, new in zip(tree_leaves(result), tree_leaves(operation(*arguments, **options)), strict=True):
                old.copy_(new)


def replayed_on_cpu(captures):
    def capture(function):
        with Recording() as graph:
            result = function()
        for tensor, before in reversed(graph.written):
            tensor.copy_(before)
        captures.append(graph)
        return graph, result

    return capture


@pytest.mark.parametrize("beam", [1, 3])
def test_decoding_steps_can_be_replayed(copier, monkeypatch, beam):
    captures = []
    monkeypatch.setattr(graphs, "recorder", lambda: SimpleNamespace(capture=replayed_on_cpu(captures)))
    assert searched(copier, beam=beam, graphs=True) == searched(copier, beam=beam)
    assert 2 <= len(captures) <= 5


@gpu
@pytest.mark.parametrize("beam", [1, 3])
def test_decoding_from_cuda_graphs_equals_plain_decoding(copier, beam):
    for _ in range(2):
        assert searched(copier, "cuda", beam, graphs=True) == searched(copier, "cuda", beam)


@devices
def test_micro_batches_make_the_step_of_one_stock_batch(device):
    model = translator().to(device)
    plain = copy.deepcopy(model)
    options = {"betas": (0.9, 0.98), "weight_decay": 0.1}
    hardware = Hardware(torch.device(device), torch.float32, graphs=device == "cuda")
    stepper = Stepper(model, hardware, Optimizer(**options, epsilon=1e-4, clip_norm=0.1))
    optimizer = torch.optim.AdamW(plain.parameters(), 1e-2, eps=1e-4, **options)
    labels = reference.pad([ids[1:] for ids in TARGETS]).to(device)
    for _ in range(3):
        parts = [batch_of(SOURCES[rows], TARGETS[rows], hardware.graphs) for rows in (slice(1), slice(1, 4))]
        loss = F.cross_entropy(stock_logits(plain, SOURCES, [ids[:-1] for ids in TARGETS]).mT, labels, ignore_index=PAD)
        assert_close(stepper(parts, 1e-2), loss)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 0.1)
        optimizer.step()
    assert_close(model.state_dict(), plain.state_dict(), atol=1e-4, rtol=1e-3)
