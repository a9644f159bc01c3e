"""The packed model against the stock libraries' own forward passes. With a GPU, these run there too."""

import copy

import numpy as np
import pytest
import torch
from torch.testing import assert_close
from transformers import RobertaConfig, RobertaForMaskedLM

from harness_baselines.modeling import attention, ops, output
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.masked_lm import MaskedBatch, MaskedLM
from harness_baselines.modeling.packing import Packed, PairBatch
from harness_baselines.training.batches import pack
from harness_baselines.training.schedule import Optimizer
from harness_baselines.training.step import Stepper, moved
from harness_experiments import reference

SHAPE = {
    "vocab_size": 90,
    "hidden_size": 64,
    "intermediate_size": 80,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "type_vocab_size": 1,
}
THREE = ["ruby", "go", "php"]
gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
devices = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=gpu)])


def disturbed(model):
    """New biases are 0 and W_V is the identity, which would hide mistakes in them."""
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(torch.randn_like(weight), alpha=0.08)
    return model


def small_model(adapters, dropout=0.0):
    torch.manual_seed(0)
    return disturbed(reference.summarizer(SHAPE, adapters, 8, layers=2, feed_forward=48, dropout=dropout))


def sequences(lengths, seed=0):
    random = np.random.default_rng(seed)
    return [np.array([reference.START, *random.integers(3, 90, length), reference.END]) for length in lengths]


def batch_of(sources, targets, fill=False):
    inputs = pack([ids[:-1] for ids in targets], 16, fill)
    labels = np.concatenate([ids[1:] for ids in targets])
    labels = np.pad(labels, (0, len(inputs.ids) - len(labels)), constant_values=output.IGNORED)
    return PairBatch(pack(sources, 32, fill), inputs, torch.from_numpy(labels))


def gradients(model, loss):
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    return dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))


def muting(sources, adapter_of_each):
    rows = np.repeat(adapter_of_each, [len(ids) for ids in sources])
    return torch.from_numpy(rows[:, None] == np.arange(len(THREE)))


SOURCES, TARGETS = sequences([0, 17, 5, 30]), sequences([4, 0, 11, 7], seed=1)


@devices
@pytest.mark.parametrize("adapters", [[], ["task"], THREE])
@pytest.mark.parametrize(("fill", "small"), [(False, False), (True, False), (False, True)])
def test_outputs_and_gradients_equal_the_stock_libraries(device, adapters, fill, small, monkeypatch):
    monkeypatch.setattr(attention, "_SMALL_ATTENTION", 2**30 * small)
    monkeypatch.setattr(output, "_CACHED_LOGITS", 2**30 if small else 500)
    model = small_model(adapters).to(device)
    batch = moved(batch_of(SOURCES, TARGETS, fill), device)
    sources, targets = reference.pad(SOURCES).to(device), reference.pad(TARGETS).to(device)
    with torch.no_grad():
        expected = reference.encode(model, sources)[sources != reference.PAD]
        assert_close(model.encoder(batch.sources)[: len(expected)], expected, atol=1e-4, rtol=1e-4)
    ours, stock = model.loss(batch), reference.loss(model, sources, targets)
    assert_close(ours, stock)
    assert_close(gradients(model, ours), gradients(model, stock), atol=2e-5, rtol=1e-3)


@devices
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_stays_close_to_the_fp32_reference(device, dtype):
    if device == "cpu" and dtype == torch.float16:
        pytest.skip("fp16 is for GPUs")
    model = small_model(THREE).to(device)
    stock = reference.loss(model, reference.pad(SOURCES).to(device), reference.pad(TARGETS).to(device))
    expected = torch.cat([gradient.flatten() for gradient in gradients(model, stock).values()])
    model.encoder.compute_in(dtype)
    ours = model.loss(moved(batch_of(SOURCES, TARGETS, fill=True), device))
    got = torch.cat([gradient.flatten() for gradient in gradients(model, ours).values()])
    assert_close(ours, stock, rtol=0.01, atol=0)
    assert (got - expected).norm() / expected.norm() < 0.08


@gpu
def test_attention_for_older_cards_equals_flash_attention(monkeypatch):
    packed = Packed.of(SOURCES).to("cuda")
    qkv = torch.randn(len(packed.ids), 3, 2, 64, device="cuda", dtype=torch.float16, requires_grad=True)
    results = []
    for flash in (True, False):
        monkeypatch.setattr(attention, "has_flash_attention", lambda device, flash=flash: flash)
        attended = attention.attention(*qkv.unbind(1), packed, packed, 0.0, causal=True)
        results.append([attended, *torch.autograd.grad(attended.square().sum(), qkv)])
    assert_close(*results, atol=0.03, rtol=0.02)


@gpu
@pytest.mark.parametrize("precision", ["bf16", "fp16", "fp32"])
def test_cuda_graphs_train_as_plain_steps_do(precision):
    random = np.random.default_rng(0)
    data = [(sequences(random.integers(30, size=6), n), sequences(random.integers(14, size=6), n)) for n in range(8)]
    hardware, curves = Hardware.detect(precision), []
    for graphs in (True, False):
        stepper = Stepper(small_model(THREE), Hardware(hardware.device, hardware.dtype, graphs), Optimizer())
        curves.append(torch.stack([stepper([batch_of(*pair, fill=graphs)], 1e-3) for pair in data * 12]))
    # Training amplifies rounding, so two equal computations stay together only for the first few dozen steps.
    assert_close(*(curve[:32] for curve in curves), rtol=1e-3 if precision == "fp32" else 0.02, atol=0)
    assert all(curve[-8:].mean() < 0.9 * curve[:8].mean() for curve in curves)


def test_masked_lm_equals_the_stock_model():
    torch.manual_seed(0)
    stock = RobertaForMaskedLM(RobertaConfig(**SHAPE))
    model = MaskedLM(stock, train_head=True)
    model.encoder.add_adapter("ruby", 8)
    model.encoder.train_only("adapter")
    stock.roberta.set_active_adapters("ruby")
    disturbed(model).eval()
    padded = reference.pad(SOURCES)
    labels = padded.masked_fill((torch.rand(padded.shape) > 0.3) | (padded == reference.PAD), output.IGNORED)
    flat = labels[padded != reference.PAD]
    chosen = (flat != output.IGNORED).nonzero()[:, 0]
    ours = model.loss(MaskedBatch(Packed.of(SOURCES), chosen, flat[chosen]))
    expected = stock(padded, attention_mask=(padded != reference.PAD).long(), labels=labels).loss
    assert_close(ours, expected)
    assert_close(gradients(model, ours), gradients(model, expected), atol=1e-5, rtol=1e-3)


@devices
@pytest.mark.parametrize("zero", [False, True])
@pytest.mark.parametrize("training", [False, True])
@torch.no_grad()
def test_a_muted_adapter_has_no_influence_in_a_mixed_batch(device, zero, training):
    model = small_model(THREE, dropout=0.3).train(training).to(device)
    packed, muted = Packed.of(SOURCES).to(device), muting(SOURCES, [1, 0, 1, 2]).to(device)

    def encode():
        torch.manual_seed(1)
        return model.encoder(packed, muted, zero)

    before = encode()
    for layer in model.encoder.stock.encoder.layer:
        disturbed(layer.output.adapters["go"])
    after, is_go = encode(), muted[:, 1]
    assert after.isfinite().all()
    assert torch.equal(before[is_go], after[is_go])
    assert (before[~is_go] != after[~is_go]).any(1).all()


@torch.no_grad()
def test_dropping_equals_a_stock_fusion_of_the_other_adapters():
    model, pair = small_model(THREE), small_model(["ruby", "php"])
    weights = {name.replace("ruby,go,php", "ruby,php"): weight for name, weight in model.state_dict().items()}
    assert not pair.load_state_dict(weights, strict=False).missing_keys
    padded = reference.pad(SOURCES)
    expected = reference.encode(pair, padded)[padded != reference.PAD]
    assert_close(model.encoder(Packed.of(SOURCES), muting(SOURCES, [1] * 4)), expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_zeroing_equals_the_stock_fusion_with_zeroed_weights():
    model = small_model(THREE)
    zeroed = copy.deepcopy(model)
    for name, weight in zeroed.named_parameters():
        if ".adapters.go." in name:
            weight.zero_()
    padded = reference.pad(SOURCES)
    expected = reference.encode(zeroed, padded)[padded != reference.PAD]
    assert_close(model.encoder(Packed.of(SOURCES), muting(SOURCES, [1] * 4), True), expected, atol=1e-4, rtol=1e-4)


@torch.no_grad()
def test_fusion_logits_equal_the_stock_ones_under_dropout(monkeypatch):
    """q . b_K cancels in the softmax unless logits are dropped, so only a fixed dropout mask can show it."""
    model, mask = small_model(THREE), torch.tensor([0, 1.1, 1.1])
    monkeypatch.setattr("harness_baselines.modeling.fusion.dropout", lambda logits, p: logits * mask)
    for layer in model.encoder.stock.encoder.layer:
        layer.output.adapter_fusion_layer["ruby,go,php"].dropout.forward = lambda logits: logits * mask
    padded = reference.pad(SOURCES)
    expected = reference.encode(model, padded)[padded != reference.PAD]
    assert_close(model.encoder(Packed.of(SOURCES)), expected, atol=1e-4, rtol=1e-4)


def test_compiled_blocks_serve_every_layer_model_and_batch_size(monkeypatch):
    compiled, compile = [], torch.compile

    def backend(graph, inputs):
        compiled.append(graph)
        return graph

    if torch.cuda.is_available():
        pytest.skip("a process compiles for one backend")
    monkeypatch.setattr(ops, "can_compile", lambda device: True)
    monkeypatch.setattr(torch, "compile", lambda block: compile(block, backend=backend, fullgraph=True))
    counts = []
    for names, size in ((THREE, 4), (["a", "b", "c"], 3)):
        small_model(names).loss(batch_of(SOURCES[:size], TARGETS[:size]))
        counts.append(len(compiled))
    assert counts[0] == counts[1] > 0


def test_cpu_dropout_has_the_right_rate_and_mean_in_every_position():
    torch.manual_seed(0)
    dropped = ops.dropout(torch.ones(100_001, 4), 0.1)
    assert_close((dropped == 0).float().mean(0), torch.full([4], 0.1), atol=0.004, rtol=0)
    assert_close(dropped.mean(0), torch.ones(4), atol=0.005, rtol=0)
    assert ops.dropout(torch.ones(7), 0.1).shape == (7,)


def test_parameter_counts_at_codeberts_shape():
    with torch.device("meta"):
        model = reference.summarizer(reference.CODEBERT, reference.LANGUAGES)

    def count(marker):
        return sum(weight.numel() for name, weight in model.named_parameters() if marker in name)

    assert count(".adapters.ruby.") == 894_528
    assert count(".adapter_fusion_layer.") == 21_252_096
    assert count("decoder.") == 47_267_328
    assert sum(p.numel() for p in model.parameters() if p.requires_grad) == 21_252_096 + 47_267_328 + 590_592
