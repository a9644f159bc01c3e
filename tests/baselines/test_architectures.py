"""LoRA, the LSTM and the encoder-decoders, against plain padded passes and `generate()`."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, BartConfig, T5Config

import harness
from harness.core import Example, Split
from harness_baselines.backbones import encoder_decoder, families, stock
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.catalog import SYSTEMS
from harness_baselines.modeling.generation import generate
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.modeling.recurrent import Recurrent
from harness_baselines.modeling.search import Search
from harness_baselines.summarizers.stages.storage import load_summarizer
from harness_baselines.training.batches import pair_batch
from harness_baselines.training.step import moved
from harness_experiments import reference
from harness_tasks.benchmarks.sample import summaries
from tests.baselines.test_model import SOURCES, TARGETS, batch_of, devices, disturbed, gradients, small_model
from tests.baselines.test_systems import folder, run, trainings  # noqa: F401

PAIRS = summaries.pairs("python", "train")
DATA = [Split("python", "train", [Example("", *pair) for pair in PAIRS], "", False)]
FAMILIES = {"t5": families.T5, "plbart": families.PLBART, "prophetnet": families.PROPHETNET}


def searched(model, sources, start, search, device):
    found = dict(
        generate(
            model.to(device), sources, [start] * len(sources), search, Hardware(torch.device(device), torch.float32)
        )
    )
    return [found[row] for row in range(len(sources))]


@devices
def test_lora_equals_the_stock_librarys(device):
    model = small_model([])
    model.encoder.add_lora("task", 4, 12)
    model.encoder.stock.set_active_adapters("task")
    model.encoder.train_only("lora")
    disturbed(model).to(device)
    ours = model.loss(moved(batch_of(SOURCES, TARGETS), device))
    expected = reference.loss(model, reference.pad(SOURCES).to(device), reference.pad(TARGETS).to(device))
    assert_close(ours, expected)
    assert_close(gradients(model, ours), gradients(model, expected), atol=2e-5, rtol=1e-3)
    assert sum(weight.numel() for weight in model.encoder.parameters() if weight.requires_grad) == 2 * 2 * 2 * 4 * 64


def lstm_logits(model, source, prefix):
    """One example, with nothing padded or kept."""
    memory, last = model.reader(model.embed(torch.as_tensor(source)))
    states, _ = model.writer(model.embed(torch.as_tensor(prefix)), [each[-2:].flatten().repeat(2, 1) for each in last])
    context = (model.query(states) @ memory.T).softmax(1) @ memory
    return F.linear(model.combine(torch.cat([context, states], 1)).tanh(), model.embeddings.weight, model.bias)


@devices
def test_the_lstm_equals_one_example_at_a_time(device):
    torch.manual_seed(0)
    model = disturbed(Recurrent(90, 16, 2, 2, 0)).eval()
    model.bias.data[reference.END] += 1.5
    logits = torch.cat(
        [lstm_logits(model, source, target[:-1]) for source, target in zip(SOURCES, TARGETS, strict=True)]
    )
    batch, search = batch_of(SOURCES, TARGETS), Search(reference.END, 7, beam=3, n_best=3)
    loss = F.cross_entropy(logits, batch.labels)
    expected = [
        reference.beam_search(
            lambda prefixes, own=source: torch.stack(
                [lstm_logits(model, own, ids)[-1] for ids in prefixes]
            ).log_softmax(1),
            reference.START,
            search,
        )
        for source in SOURCES
    ]
    assert searched(model, SOURCES, reference.START, search, device) == expected
    assert_close(model.loss(moved(batch, device)).cpu(), loss.detach(), atol=1e-4, rtol=1e-4)


@devices
@pytest.mark.parametrize("name", FAMILIES)
def test_an_encoder_decoder_equals_its_stock_model(name, device, tmp_path):
    encoder_decoder.create_random(tmp_path, FAMILIES[name].tiny_shape, DATA, 0)
    model, vocabulary = disturbed(encoder_decoder.load(tmp_path, 0)).eval(), Vocabulary(tmp_path)
    assert model.packed == (name == "plbart")
    code, summaries = zip(*PAIRS[:60:15], strict=True)
    sources = [vocabulary.as_code(ids, 64, "python") for ids in vocabulary.encode(code)]
    targets = [vocabulary.as_summary(ids, 64) for ids in vocabulary.encode(summaries)]
    tokenizer = AutoTokenizer.from_pretrained(tmp_path, src_lang="python")
    assert [ids.tolist() for ids in sources] == tokenizer(list(code)).input_ids

    def logits(source, prefixes):
        prefixes = torch.as_tensor(np.array(prefixes))
        repeated = torch.as_tensor(source).expand(len(prefixes), -1)
        return model.stock(repeated, torch.ones_like(repeated), prefixes, use_cache=False).logits

    batch, (start, *forced) = pair_batch(sources, targets, (64, 64), False), vocabulary.before_summary
    loss = F.cross_entropy(
        torch.cat([logits(s, [t[:-1]])[0] for s, t in zip(sources, targets, strict=True)]), batch.labels
    )
    search = Search(vocabulary.end, 6, 3, 3, 1, next(iter(forced), None))
    with torch.no_grad():
        expected = [
            reference.beam_search(
                lambda prefixes, own=source: logits(own, prefixes)[:, -1].log_softmax(1), start, search
            )
            for source in sources
        ]
    assert searched(model, sources, start, search, device) == expected
    assert_close(model.loss(moved(batch, device)).cpu(), loss.detach(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", FAMILIES)
def test_examples_that_finish_leave_a_stock_models_cache(name, tmp_path):
    encoder_decoder.create_random(tmp_path, FAMILIES[name].tiny_shape, DATA, 0)
    model = disturbed(encoder_decoder.load(tmp_path, 0)).eval()
    with torch.no_grad():
        whole, part = (model.encode(Packed.of(SOURCES), 2) for _ in range(2))
        for decoding, kept in ((whole, None), (part, torch.tensor([1, 3]))):
            decoding.step(torch.arange(8) + 5)
            decoding.reorder(torch.tensor([[1, 0]] * 4), kept)
        expected = whole.step(torch.full([8], 7))[[2, 3, 6, 7]]
        assert_close(part.step(torch.full([4], 7)), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("system", ["lora", "transformer", "seq2seq", "codet5", "plbart", "prophetnet-code"])
def test_a_trained_model_reloads_whole(run, trainings, system):  # noqa: F811
    result = run(system, precision="fp32")
    ((model, changed),) = trainings.values()
    loaded, _ = load_summarizer(folder(result, "backbone"), folder(result, result.stages[1].name))
    assert_close(loaded.state_dict(), model.cpu().state_dict(), atol=0, rtol=0)
    in_encoder = {name for name in changed if name.startswith("encoder.")}
    assert system != "lora" or (len(in_encoder) == 8 and all(".loras." in name for name in in_encoder))


@pytest.mark.parametrize(
    "config",
    [
        T5Config(d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=1),
        BartConfig(**families.BART.tiny_shape | {"activation_function": "relu"}),
    ],
    ids=["t5", "bart that is not packed"],
)
def test_any_encoder_decoders_folder_is_a_backbone(run, tmp_path, config):  # noqa: F811
    tokenizer = stock.byte_pair_tokenizer(DATA, 400, tmp_path)
    config.vocab_size = 448
    for part in (tokenizer, AutoModelForSeq2SeqLM.from_config(config)):
        part.save_pretrained("mine")
    result = run("prophetnet-code", backbone="mine")
    assert "backbone=mine" in result.notes
    assert Vocabulary(folder(result, "backbone")).before_summary == [config.decoder_start_token_id, 0]
    with pytest.raises(harness.HarnessError, match="must be roberta"):
        run("codebert", backbone="mine")


def test_each_system_has_its_papers_backbone():
    names = "roberta graphcodebert polyglot-graphcodebert transformer codet5 plbart"
    assert [SYSTEMS[name].preset("paper").backbone.partition("/")[2] for name in names.split()] == [
        *("roberta-base", "graphcodebert-base", "graphcodebert-base", "codebert-base", "codet5-base", "plbart-base")
    ]
    for preset in ("paper", "small"):
        with pytest.raises(harness.HarnessError, match="backbone=FOLDER"):
            harness.run("prophetnet-code", "ruby-summ", preset=preset)
