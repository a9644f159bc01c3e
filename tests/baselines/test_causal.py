"""The packed Llama and Qwen against transformers' own forward pass and `generate()`."""

import copy
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from harness_baselines.modeling import attention, causal, graphs, memory, ops, output
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.packing import Packed, shared_prefixes
from harness_baselines.modeling.search import Sampling, Search, _drawn, beam_search
from harness_baselines.training.batches import causal_batch, micro_batches
from harness_baselines.training.step import moved
from harness_experiments import causal_reference, reference
from harness_experiments.reference import END
from tests.baselines.test_model import SOURCES, TARGETS, THREE, devices, disturbed, gradients, sequences
from tests.baselines.test_translator import replayed_on_cpu

SHAPE = {"vocab_size": 90, "hidden_size": 48, "intermediate_size": 80, "num_hidden_layers": 3}
SHAPE |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.2}
LLAMA_3 = {"low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 16}
FAMILIES = {
    "SmolLM2": ("llama", {"tie_word_embeddings": True, "rope_theta": 1e5}),
    "DeepSeek-Coder": ("llama", {"num_key_value_heads": 4, "rope_scaling": {"type": "linear", "factor": 4.0}}),
    "Llama 3": ("llama", {"mlp_bias": True, "rope_scaling": {"rope_type": "llama3", "factor": 8.0, **LLAMA_3}}),
    "Qwen2.5-Coder": ("qwen2", {}),
    "Qwen3": ("qwen3", {"head_dim": 16}),
}
PROMPTS = [np.concatenate([[5, 6, 7], ids]) for ids in sequences(np.random.default_rng(1).integers(0, 30, 40))]


def models(family="SmolLM2", adapters=()):
    """Ours, and a stock model that applies the very same added weights."""
    torch.manual_seed(0)
    kind, changes = FAMILIES[family]
    config = transformers.AutoConfig.for_model(kind, **SHAPE | changes)
    stock = disturbed(transformers.AutoModelForCausalLM.from_config(config)).requires_grad_(False).eval()
    model = causal_reference.adapted(CausalLM(copy.deepcopy(stock)), adapters, reduction_factor=8)
    disturbed(model.adapted)
    return model.eval(), causal_reference.Stock(stock, model.adapted)


@devices
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("adapters", [["task"], ["lora"], THREE])
@pytest.mark.parametrize("fill", [False, True])
def test_loss_and_gradients_equal_the_stock_forward_pass(device, family, adapters, fill, monkeypatch):
    monkeypatch.setattr(attention, "_SMALL_ATTENTION", 2**30 * fill)
    monkeypatch.setattr(output, "_CACHED_LOGITS", 2**30 if fill else 500)
    model, stock = (each.to(device) for each in models(family, adapters))
    ours = model.loss(moved(causal_batch(SOURCES, TARGETS, (32, 16), fill), device))
    expected = stock.loss(*moved(causal_reference.padded(SOURCES, TARGETS), device))
    assert_close(ours, expected)
    assert_close(gradients(model, ours), gradients(model, expected), atol=2e-5, rtol=1e-3)


@pytest.mark.parametrize("zero", [False, True])
def test_muting_each_examples_own_adapter_equals_the_plain_fusion(zero):
    model, stock = models(adapters=THREE)
    batch, own = causal_batch(SOURCES, TARGETS, (32, 16), False), F.one_hot(torch.tensor([0, 2, 1, 2])).bool()
    unmuted = model.loss(batch)
    ours = model.loss(batch._replace(muted=own.repeat_interleave(batch.sources.offsets.diff(), 0), zero=zero))
    stock.muted, stock.zero = own, zero
    expected = stock.loss(*causal_reference.padded(SOURCES, TARGETS))
    assert_close(ours, expected)
    assert_close(gradients(model, ours), gradients(model, expected), atol=2e-5, rtol=1e-3)
    assert abs(ours - unmuted) > 1e-3


@pytest.mark.parametrize("adapters", [["task"], ["lora"], THREE])
def test_new_adapters_change_nothing(adapters):
    model, _ = models()
    before = model.read(Packed.of(SOURCES))
    assert_close(causal_reference.adapted(model, adapters).read(Packed.of(SOURCES)), before)


def test_half_precision_stays_close():
    model, _ = models(adapters=THREE)
    batch = causal_batch(SOURCES, TARGETS, (32, 16), True)
    expected = model.loss(batch)
    model.compute_in(torch.bfloat16)
    assert_close(model.loss(batch), expected, rtol=0.02, atol=0)
    assert all(weight.dtype == torch.float32 for weight in model.adapted.parameters())


@torch.no_grad()
def searched(model, search, prompts=PROMPTS, device="cpu", graphs=False):
    decoding = model.to(device).encode(Packed.of([ids[:-1] for ids in prompts]).to(device), search.beam, graphs)
    return beam_search(decoding, torch.tensor([ids[-1] for ids in prompts], device=device), search)


@devices
@pytest.mark.parametrize("family", FAMILIES)
def test_greedy_output_equals_generate(device, family, monkeypatch):
    monkeypatch.setattr(ops, "_LARGE_WEIGHT", 0)
    monkeypatch.setitem(causal._PROMPT_TOKENS, device, 100)
    (model, stock), ends = models(family, THREE), list(range(2, 10))
    prompts = [*PROMPTS[:12], PROMPTS[11], PROMPTS[11][:1]]
    ours = searched(model, Search(END, 40, other_ends=tuple(ends[1:])), prompts, device)
    for prompt, (found,) in zip(prompts, ours, strict=True):
        ids = torch.tensor(prompt, device=device)[None]
        made = stock.to(device).model.generate(ids, max_new_tokens=40, eos_token_id=ends, pad_token_id=1)
        assert found == [id for id in made[0, len(prompt) :].tolist() if id not in ends]
    assert len({len(ids) for (ids,) in ours}) > 3


def test_prompts_of_one_token_need_no_reading():
    model, _ = models()
    assert (
        searched(model, Search(END, 5), [PROMPTS[0][:1]])
        == searched(model, Search(END, 5), [PROMPTS[0][:1], PROMPTS[1]])[:1]
    )


@pytest.mark.parametrize("penalty", [0, 1, -0.5])
@torch.no_grad()
def test_beams_equal_the_plain_search(penalty):
    (model, stock), search = models("Qwen3", ["lora"]), Search(END, 20, 3, 3, penalty)
    for prompt, ours in zip(PROMPTS[:6], searched(model, search, PROMPTS[:6]), strict=True):

        def next_log_probs(prefixes, prompt=prompt):
            return stock.model(torch.tensor([[*prompt[:-1], *ids] for ids in prefixes])).logits[:, -1].log_softmax(1)

        assert ours == reference.beam_search(next_log_probs, int(prompt[-1]), search)


@pytest.mark.parametrize("beam", [1, 3])
def test_decoding_steps_can_be_replayed(monkeypatch, beam):
    (model, _), search, captures = models(adapters=THREE), Search(END, 40, beam, beam, 1), []
    monkeypatch.setattr(graphs, "recorder", lambda: SimpleNamespace(capture=replayed_on_cpu(captures)))
    assert searched(model, search, graphs=True) == searched(model, search)
    assert captures


@given(st.lists(st.lists(st.integers(0, 2), max_size=5), min_size=1, max_size=6))
def test_tokens_share_a_place_only_if_they_share_their_whole_prefix(lists):
    distinct, places = shared_prefixes([np.array(ids, np.int64) for ids in lists])
    prefixes = [ids[: end + 1] for ids in lists for end in range(len(ids))]
    assert [prefixes[distinct[place]] for place in places] == prefixes
    twice = shared_prefixes([np.array(ids, np.int64) for ids in lists for _ in range(2)])[0]
    assert len(twice) == len(distinct)


@pytest.mark.parametrize(("temperature", "top_p"), [(0.1, 0.7), (3, 0.9)])
def test_sampling_draws_from_the_nucleus_of_transformers(temperature, top_p):
    torch.manual_seed(0)
    logits = torch.randn(1, 400)
    expected = transformers.TopPLogitsWarper(top_p)(None, logits / temperature).softmax(1)[0]
    counts = Counter(_drawn(logits.expand(20_000, -1), Sampling(temperature, top_p))[1].flatten().tolist())
    assert set(counts) == set(expected.nonzero().flatten().tolist())
    assert max(abs(count / 20_000 - expected[id]) for id, count in counts.items()) < 0.01


@pytest.mark.parametrize("adapters", [["task"], ["lora"], THREE])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_memory_estimate_bounds_what_the_backward_pass_keeps(adapters, dtype, monkeypatch):
    monkeypatch.setattr(attention, "_SMALL_ATTENTION", 0)
    model, kept = models(adapters=adapters)[0].train(), {}
    model.rate, batch = 0.1, causal_batch(sequences([60] * 30), sequences([10] * 30), (64, 16), False)
    model.compute_in(dtype)

    def note(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        model.loss(batch)
    assert sum(kept.values()) <= memory.activation_bytes(model, batch, on_gpu=False) <= 2.5 * sum(kept.values())


def test_a_backbone_of_one_and_a_half_billion_weights_fits_24_gib_with_the_paper_preset():
    """Qwen2.5-Coder-1.5B's shape with the fusion, on a step of 64 of the longest examples."""
    shape = {"hidden_size": 1536, "intermediate_size": 8960, "num_hidden_layers": 28, "tie_word_embeddings": True}
    config = transformers.Qwen2Config(vocab_size=151_936, num_attention_heads=12, num_key_value_heads=2, **shape)
    with torch.device("meta"):
        model = causal_reference.adapted(CausalLM(transformers.Qwen2ForCausalLM(config)), reference.LANGUAGES)
    model.compute_in(torch.bfloat16)
    card = SimpleNamespace(memory=24 * 2**30, on_gpu=True)
    assert 1.5e9 < sum(weight.numel() for weight in model.parameters() if not weight.requires_grad) < 1.6e9

    def collate(rows):
        return causal_batch(sequences([254] * len(rows)), sequences([126] * len(rows)), (256, 128), True)

    batches = micro_batches(range(64), 64, collate, lambda batch: memory.fits(model, card, batch))
    needed = memory.weight_bytes(model) + max(memory.activation_bytes(model, batch, True) for batch in batches)
    searching = card.memory // 3
    assert needed + searching < card.memory
    assert len(batches) <= 32
    assert sum(int((batch.labels != output.IGNORED).sum()) for batch in batches) == 64 * 127
