"""What only a GPU can show: its own precision, real graphs, real memory and NCCL."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from torch.testing import assert_close

import harness
from harness_baselines.modeling import memory
from harness_baselines.modeling.causal import CausalLM
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.search import Search
from harness_baselines.training.batches import causal_batch
from harness_baselines.training.schedule import Optimizer
from harness_baselines.training.step import Stepper
from harness_experiments import causal_reference, reference
from tests.baselines import test_causal as causal
from tests.baselines import test_translation_systems as translation
from tests.baselines.test_model import THREE, gpu, sequences
from tests.baselines.test_systems import run  # noqa: F401
from tests.baselines.test_translation_systems import generated  # noqa: F401

pytestmark = gpu


def assert_finite_losses(result):
    losses = [point["loss"] for stage in result.curves().values() for curve in stage.values() for point in curve]
    assert losses
    assert all(map(math.isfinite, losses))


@pytest.mark.parametrize("system", ["lora", "seq2seq", "codet5", "plbart", "prophetnet-code"])
def test_a_summarizer_runs_in_the_cards_precision(run, system):  # noqa: F811
    assert_finite_losses(run(system, precision="auto", micro_batch_size=5))


@pytest.mark.parametrize("system", ["advfusion", "lora"])
def test_a_decoder_only_summarizer_runs_in_the_cards_precision(run, system):  # noqa: F811
    assert_finite_losses(run(system, precision="auto", backbone="tiny-random-llama"))


@pytest.mark.parametrize("backbone", ["tiny-random", "tiny-random-llama"])
def test_back_translation_runs_in_the_cards_precision(generated, backbone):  # noqa: F811
    settings = translation.brief("sumgen-bt", decontaminate=False, precision="auto", micro_batch_size=4)
    if backbone == "tiny-random-llama":
        del settings["denoising_steps"]
    settings["backbone"] = backbone
    options = {"preset": "tiny", "limit": 3, "metrics": ["bleu"], "data_dir": generated}
    assert_finite_losses(harness.run("sumgen-bt", "java-to-python", settings=settings, **options))


@pytest.mark.parametrize("beam", [1, 3])
def test_a_decoder_only_model_decodes_from_graphs_as_it_does_plainly(beam):
    (model, _), search = causal.models("Qwen3", THREE), Search(reference.END, 40, beam, beam, 1)
    assert causal.searched(model, search, device="cuda", graphs=True) == causal.searched(model, search, device="cuda")


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_a_decoder_only_model_trains_from_graphs_as_it_does_on_a_cpu(precision):
    random = np.random.default_rng(0)
    data = [(sequences(random.integers(30, size=6), n), sequences(random.integers(14, size=6), n)) for n in range(4)]
    curves = []
    for hardware in (Hardware.detect(precision), Hardware(torch.device("cpu"), torch.float32)):
        stepper = Stepper(causal.models("Qwen3", ["task"])[0].train(), hardware, Optimizer())
        losses = [stepper([causal_batch(*pair, (32, 16), hardware.graphs)], 6e-3) for pair in data * 6]
        curves.append(torch.stack(losses).cpu())
    assert_close(*curves, rtol=0.03, atol=0)
    assert curves[0][-4:].mean() < 0.95 * curves[0][:4].mean()


@pytest.mark.parametrize("adapters", [["lora"], reference.LANGUAGES])
def test_the_memory_estimate_bounds_a_step(adapters):
    """SmolLM2-135M's shape."""
    shape = {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30, "tie_word_embeddings": True}
    config = transformers.LlamaConfig(vocab_size=49_152, num_attention_heads=9, num_key_value_heads=3, **shape)
    model = causal_reference.adapted(CausalLM(transformers.LlamaForCausalLM(config), 0.1), adapters)
    batch = causal_batch(sequences([254] * 8), sequences([126] * 8), (256, 128), True)
    before = torch.cuda.memory_allocated()
    stepper = Stepper(model.train(), Hardware.detect(), Optimizer())
    torch.cuda.reset_peak_memory_stats()
    for _ in range(2):
        stepper([batch], 1e-3)
    used = torch.cuda.max_memory_allocated() - before
    estimate = memory.weight_bytes(model) + memory.activation_bytes(model, batch, on_gpu=True)
    assert used <= estimate <= 3 * used


def test_a_group_of_one_process_adds_up_through_nccl(tmp_path):
    (script := tmp_path / "member.py").write_text(
        "import torch\n"
        "from harness_baselines.training.distributed import add_up, join\n"
        "processes, tensors = join(), [torch.ones(2, 3, device='cuda'), torch.tensor(2.0, device='cuda')]\n"
        "add_up(tensors)\n"
        "print(processes.all_gather([each.sum().item() for each in tensors]))\n"
    )
    line = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", script]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    result = subprocess.run(line, capture_output=True, text=True, env=environment, timeout=120)
    assert result.returncode == 0, result.stderr
    assert "[[6.0, 2.0]]" in result.stdout
