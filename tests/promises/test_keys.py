"""The keys of trained stages, as the release computed them. If one changes, users' models are trained again."""

import json
from pathlib import Path

import pytest

from harness_baselines.catalog import create_system
from harness_tasks.catalog import TASKS
from harness_tasks.corpora.training_data import TrainingData
from harness_tasks.sources import Sample

CONFIGS = {
    "roberta": {"model_type": "roberta", "max_position_embeddings": 514},
    "t5": {"model_type": "t5", "is_encoder_decoder": True},
    "plbart": {"model_type": "plbart", "is_encoder_decoder": True, "max_position_embeddings": 1024}
    | {"d_model": 768, "vocab_size": 50005, "decoder_layers": 6},
    "llama": {"model_type": "llama", "max_position_embeddings": 2048}
    | {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30},
}
KEYS = {
    ("advfusion", "roberta"): "615ebf362a918542335e",
    ("fusion", "roberta"): "c68340255438c4b2aad6",
    ("task-adapter", "roberta"): "805ac002551dc5fe8947",
    ("lora", "roberta"): "b9545399da629e87dea8",
    ("codebert", "roberta"): "46a72434c44cfb55f5c3",
    ("polyglot", "roberta"): "ee70c211eae65495c001",
    ("transformer", "roberta"): "ce6c76c948f3e7a16669",
    ("seq2seq", "roberta"): "d15f881a7766cc946120",
    ("codet5", "t5"): "a8d4a7bc5cd678566c3b",
    ("plbart", "plbart"): "e7e0c18aef8bc5ea570f",
    ("sumgen", "plbart"): "2e428916d63420df7ceb",
    ("sumgen-bt", "plbart"): "50554f037d051e3c89f9",
    ("plbart-bt", "plbart"): "953f320432a56d85b813",
    ("advfusion", ""): "8a109b423bfc67754a2b",
    ("codet5", ""): "f85c3fb3da115268365f",
    ("plbart", ""): "82412d89f2ea7298b6dc",
    ("prophetnet-code", ""): "efbc7b4feae9e3624fcf",
    ("sumgen-bt", ""): "0a320d2f95e532a77c65",
    # Decoder-only backbones came after that release.
    ("advfusion", "llama"): "a3e78e02144ff4cfb427",
    ("lora", "llama"): "3a2e54253a64df938a96",
    ("sumgen-bt", "llama"): "d1fcfbc8052c86315f21",
}


def last_key(system, backbone):
    """It depends on the keys of all earlier stages. With no backbone, the preset is `tiny`."""
    if backbone:
        Path(backbone).mkdir(exist_ok=True)
        Path(backbone, "config.json").write_text(json.dumps(CONFIGS[backbone]))
    task = TASKS["java-to-python" if system in ("sumgen", "sumgen-bt", "plbart-bt") else "ruby-summ"]
    preset, settings = ("paper", {"backbone": backbone}) if backbone else ("tiny", {})
    corpus = TrainingData(Sample(), Path("cache"))
    if task.target:
        settings["decontaminate"] = False
        corpus.monolingual = lambda language, *_: corpus.documented(language, "train", False)
    return create_system(system, task, preset, settings, 42).plan(task, corpus).model.key


@pytest.mark.parametrize(("system", "backbone"), KEYS)
def test_a_stage_keeps_its_key(system, backbone):
    assert last_key(system, backbone) == KEYS[system, backbone]
