"""Whole systems on a decoder-only backbone, trained for a few steps."""

import json
import shutil
from pathlib import Path

import peft
import pytest
import torch
from torch.testing import assert_close
from transformers import AutoModelForCausalLM

import harness
from harness.languages.forms import as_plain, as_tokens
from harness_baselines.modeling import memory
from harness_baselines.modeling.packing import Packed
from harness_baselines.summarizers.stages.storage import load_summarizer
from harness_baselines.training.schedule import Schedule
from harness_baselines.translators.stages.translating import PromptedTranslations
from harness_tasks.benchmarks.sample import summaries
from tests.baselines import test_translation_systems as translation
from tests.baselines.test_exported import predictions
from tests.baselines.test_model import SOURCES
from tests.baselines.test_systems import folder, run, trainings  # noqa: F401
from tests.baselines.test_translation_systems import generated  # noqa: F401
from tests.external import models

LLAMA = {"backbone": "tiny-random-llama", "precision": "fp32"}
THREE = {"languages": "ruby,go,php"}


def test_advfusion_has_the_papers_stages_and_trains_only_their_own_weights(run, trainings):  # noqa: F811
    result = run("advfusion", **LLAMA, **THREE)
    adapters = [f"language adapter {language}" for language in ("ruby", "go", "php")]
    assert list(trainings) == [*adapters, "adversarial phase", "fine-tuning phase ruby"]
    for name, (model, changed) in trainings.items():
        part = "adapted.weights." if name in adapters else "adapted.fusion."
        intended = {key for key, _ in model.named_parameters() if key.startswith(part)}
        assert changed <= intended
        assert all(key.endswith("key.bias") for key in intended - changed)
    loaded, _ = load_summarizer(folder(result, "backbone"), folder(result, "fine-tuning"))
    assert_close(loaded.read(Packed.of(SOURCES)), model.cpu().read(Packed.of(SOURCES)), atol=0, rtol=0)

    (attention,) = harness.attention(result, example="0")
    assert attention.adapters == ["ruby", "go", "php"]
    assert [sum(layer) for layer in attention.shares] == pytest.approx([1, 1, 1])
    assert "".join(attention.pieces) == result.rows()[0]["source"].replace(" ", "")

    trainings.clear()
    plain = run("fusion", **LLAMA, **THREE)
    assert list(trainings) == ["multilingual phase", "fine-tuning phase ruby"]
    assert plain.curves()["multilingual phase"]["train"] != result.curves()["adversarial phase"]["train"]


def test_an_adapter_learns_the_sample(sample_dir):
    settings = LLAMA | {"steps": 150, "learning_rate": 0.01, "reduction_factor": 1, "source_length": 64, "beam": 2}
    result = harness.run("task-adapter", "ruby-summ", preset="tiny", settings=settings, data_dir=sample_dir)
    assert result.scores["smoothed_bleu"] > 50


@pytest.mark.parametrize("system", ["advfusion", "lora"])
def test_an_export_of_a_users_backbone_needs_nothing_else(run, sample_dir, system):  # noqa: F811
    trained = run(system, backbone=models.save("chat", "llama"), **(THREE if system == "advfusion" else {}))
    harness.export(trained, "mine")
    shutil.rmtree("cache")
    shutil.rmtree("llama")
    assert predictions(harness.run("mine", "ruby-summ", limit=4, data_dir=sample_dir)) == predictions(trained)
    Path("a.rb").write_text(trained.rows()[0]["source"].replace("def count", "def count\n"))
    assert [answer.text for answer in harness.apply("mine", "a.rb")] == predictions(trained)[:1]


def test_peft_loads_a_trained_lora(run):  # noqa: F811
    result = run("lora", **LLAMA)
    backbone, saved = folder(result, "backbone"), folder(result, "LoRA")
    stock = peft.PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(backbone), saved / "adapters/task")
    ours, ids = load_summarizer(backbone, saved)[0], torch.tensor(SOURCES[1])[None]
    logits = ours.head(ours.read(Packed.of([SOURCES[1]])))
    assert_close(logits, stock(ids).logits[0], atol=1e-4, rtol=1e-4)
    with stock.disable_adapter():
        assert not torch.allclose(logits, stock(ids).logits[0], atol=1e-2)


def test_a_resumed_run_and_smaller_micro_batches_give_the_same_losses(run, monkeypatch):  # noqa: F811
    def losses(cache):
        monkeypatch.setenv("HARNESS_CACHE_DIR", cache)
        curves = run("advfusion", **LLAMA, languages="ruby,go", dropout=0, checkpoint_seconds=0).curves()
        return [point["loss"] for stage in curves.values() for point in stage["train"]]

    def interrupting(self, step, rate=Schedule.rate):
        steps.append(step)
        if len(steps) == 12:
            raise KeyboardInterrupt
        return rate(self, step)

    expected, steps, sizes = losses("whole"), [], []
    monkeypatch.setattr(Schedule, "rate", interrupting)
    with pytest.raises(KeyboardInterrupt):
        losses("resumed")
    assert losses("resumed") == pytest.approx(expected, rel=1e-5)
    assert steps[8:] == [0, 1, 2, 3, 3, 4, 5]

    def too_large_if_over_five(model, batch, on_gpu):
        sizes.append(len(batch.sources.offsets) - 1)
        return 2**60 * (sizes[-1] > 5 + 3 * on_gpu)

    monkeypatch.setattr(memory, "activation_bytes", too_large_if_over_five)
    assert losses("short of memory") == pytest.approx(expected, rel=1e-3)
    assert {16, 4} <= set(sizes) or torch.cuda.is_available()


@pytest.mark.parametrize(
    ("system", "changes", "config", "message"),
    [
        ("codebert", {}, {}, "is a llama model; this system's backbone must be roberta"),
        ("lora", {"decoder_layers": 3}, {}, "decoder_layers has no effect"),
        ("fusion", {"mask_rate": 0.3}, {}, "mask_rate has no effect"),
        ("lora", {}, {"max_position_embeddings": 64}, "64 positions"),
        ("lora", {}, {"use_sliding_window": True}, "use_sliding_window=True"),
        ("lora", {}, {"rope_scaling": {"type": "dynamic", "factor": 2.0}}, "dynamic rope_scaling"),
    ],
)
def test_what_cannot_work_is_refused(run, system, changes, config, message):  # noqa: F811
    path = Path(models.save("chat", "llama"), "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    with pytest.raises(harness.HarnessError, match=message):
        run(system, backbone="llama", **changes)


@pytest.mark.parametrize("system", translation.TRANSLATORS)
def test_the_translators_take_one_and_show_it_plain_code(generated, system, monkeypatch):  # noqa: F811
    def watched(self, text, into="english", original=PromptedTranslations.as_source):
        ids = original(self, text, into)
        prompts.append(self.vocabulary.decode([*ids.tolist(), self.start(into)]))
        return ids

    prompts, common = [], {"limit": 2, "metrics": ["bleu"], "data_dir": generated}
    monkeypatch.setattr(PromptedTranslations, "as_source", watched)
    settings = translation.brief(system, decontaminate=False, length=256, **LLAMA)
    del settings["denoising_steps"]
    trained = harness.run(system, "python-to-java", preset="tiny", settings=settings, **common)
    assert not any("NEW_LINE" in prompt for prompt in prompts)
    request = "English:\n\n" if system == "sumgen" else "Java:\n\n```java\n"
    source = as_plain("python", trained.rows()[0]["source"])
    assert f"```python\n{source}\n```\n\nThe same function in {request}" in prompts
    harness.export(trained, "mine")
    assert len(harness.probe([trained.path.name], data_dir=generated)) == len(trained.stages) - 1
    shutil.rmtree("cache")
    assert harness.run("mine", "python-to-java", **common).rows() == trained.rows()


@pytest.fixture
def pairs():
    """Ruby to Python, as a user would have them."""
    with Path("ports.jsonl").open("w") as file:
        for split in ("train", "valid", "test"):
            for (ruby, _), (python, _) in zip(
                summaries.pairs("ruby", split), summaries.pairs("python", split), strict=True
            ):
                row = {"source": ruby, "reference": python, "language": "ruby", "target_language": "python"}
                print(json.dumps(row | {"split": split}), file=file)
    return "ports.jsonl"


@pytest.mark.parametrize("system", ["task-adapter", "lora"])
def test_a_users_parallel_task_is_learned_and_exported(pairs, system):
    settings = {"steps": 160, "target_length": 64, "valid_examples": 4} | ({"rank": 32} if system == "lora" else {})
    trained = harness.run(system, pairs, preset="tiny", settings=settings, limit=10)
    assert [(data.split, data.examples) for data in trained.training_data] == [("train", 160), ("valid", 40)]
    assert trained.scores["bleu"] > 50
    harness.export(trained, "mine")
    shutil.rmtree("cache")
    assert predictions(harness.run("mine", pairs, limit=10)) == predictions(trained)
    Path("a.rb").write_text("def add ( user ) @list << user end\n")
    (answer,) = harness.apply("mine", "a.rb")
    assert (answer.target, as_tokens("python", answer.text)[0]) == ("python", "def")
    with pytest.raises(harness.HarnessError, match="translates Ruby into Python"):
        harness.run("mine", "java-to-python")


@pytest.mark.parametrize(
    ("task", "changes", "message"),
    [("java-to-python", {}, "learns from a task's train split"), (None, {"target_length": 8}, "Every training pair")],
)
def test_a_task_with_no_pairs_to_learn_from_is_refused(pairs, task, changes, message):
    with pytest.raises(harness.HarnessError, match=message):
        harness.run("lora", task or pairs, preset="tiny", settings=changes)
