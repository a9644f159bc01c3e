"""Machines that differ from this one, and checkpoints that are older than its torch."""

import json
import os
import pickle
import warnings
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file
from sentencepiece import SentencePieceTrainer
from torch.testing import assert_close
from typer.testing import CliRunner

import harness
from harness.cli import app
from harness_baselines.backbones.legacy_format import is_legacy, read_legacy
from harness_baselines.catalog import create_system
from harness_baselines.modeling import hardware
from harness_baselines.modeling.recurrent import Recurrent
from harness_baselines.summarizers.recipes import Architecture
from harness_baselines.summarizers.stages.storage import save_summarizer
from harness_tasks.benchmarks.sample import summaries
from harness_tasks.catalog import TASKS
from tests.baselines.test_systems import folder, run  # noqa: F401
from tests.baselines.test_transcoder import Call
from tests.external import models, test_hub


def old_file(content, path="old.bin"):
    torch.save(content, path, _use_new_zipfile_serialization=False)
    return Path(path)


def test_the_old_format_gives_every_tensor_back():
    whole = torch.randn(6, 8)
    views = {"whole": whole, "turned": whole.T, "part": whole[2:, 1::2], "scalar": whole[1, 1], "empty": torch.ones(0)}
    kinds = {str(dtype): (9 * whole).to(dtype) for dtype in (torch.half, torch.bfloat16, torch.long, torch.bool)}
    content = {"model": torch.nn.Linear(2, 3).state_dict(), "more": {"views": views, "kinds": kinds}, "epoch": 3}
    path = old_file(content | {"parameter": torch.nn.Parameter(whole)})
    assert is_legacy(path)
    assert_close(read_legacy(path), content | {"parameter": whole}, atol=0, rtol=0)
    torch.save(content, "new.bin")
    assert not is_legacy(Path("new.bin"))


def test_an_old_file_cannot_reach_past_its_storages():
    path = old_file({"a": torch.zeros(5)})
    whole = path.read_bytes()
    assert whole.count(b"K\x05\x85") == whole.count(b"K\x05N") == 1
    for damaged, error in [(whole.replace(b"K\x05\x85", b"K\x09\x85"), RuntimeError), (whole[:-1], EOFError)]:
        path.write_bytes(damaged)
        with pytest.raises(error):
            read_legacy(path)
    path.write_bytes(whole.replace(b"K\x05N", pickle.dumps(2**50, protocol=2)[2:-1] + b"N"))
    with pytest.raises(EOFError):
        read_legacy(path)


def test_a_backbone_in_the_old_format_loads_and_runs_no_code(run, monkeypatch):  # noqa: F811
    """Laid out as codebert-base is. torch itself is not asked, so this holds for every version of it."""
    backbone = folder(run("codebert"), "backbone")
    transformers.AutoTokenizer.from_pretrained(backbone).save_pretrained("old")
    (encoder := transformers.AutoModel.from_pretrained(backbone)).config.save_pretrained("old")
    old_file(encoder.state_dict(), "old/pytorch_model.bin")
    monkeypatch.setattr(torch, "load", None)
    loaded = load_file(folder(run("task-adapter", backbone="old"), "backbone") / "model.safetensors")
    for name, weight in encoder.state_dict().items():
        assert name.startswith("pooler") or loaded[f"roberta.{name}"].equal(weight)
    old_file(encoder.state_dict() | {"extra": Call(os.mkdir, "harm")}, "old/pytorch_model.bin")
    with pytest.raises(harness.HarnessError, match=r"Cannot load the model old .*mkdir"):
        run("task-adapter", backbone="old")
    assert not Path("harm").exists()


def test_hf_loads_the_old_format_and_a_tokenizer_that_is_only_a_sentencepiece_model():
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(models.save("seq2seq", "new"))
    model.config.save_pretrained("old")
    old_file(model.state_dict(), "old/pytorch_model.bin")
    texts = (text for pair in summaries.pairs("ruby", "train") for text in pair)
    SentencePieceTrainer.train(sentence_iterator=texts, model_prefix="old/spiece", vocab_size=100, minloglevel=2)
    Path("old/tokenizer_config.json").write_text(json.dumps({"extra_ids": 0}))
    assert all(row["prompt_tokens"] > 20 for row in test_hub.run("old").rows())


def test_an_lstm_saves_when_its_weights_are_views_of_one_buffer(tmp_path):
    model = Recurrent(30, 8, 1, 1, 0)
    weights = list(model.reader.parameters())
    flat = torch.cat([weight.detach().flatten() for weight in weights])
    for weight, view in zip(weights, flat.split([weight.numel() for weight in weights]), strict=True):
        weight.data = view.view_as(weight)
    save_summarizer(model, Architecture(8, 8, 1, 0, 0, "recurrent", 8, 1), tmp_path)
    assert_close(load_file(tmp_path / "model.safetensors"), dict(model.state_dict()))


@pytest.fixture
def card(monkeypatch):
    def install(capability, built=("sm_75", "sm_80", "sm_90a")):
        facts = {"is_available": True, "get_device_capability": capability, "get_arch_list": list(built)}
        for name, value in (facts | {"get_device_name": "Card", "current_device": 0}).items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, value=value: value)

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr("harness.api.demo.check_execution", lambda *_: "")  # It is most of `doctor`'s time.
    return install


def test_a_card_that_the_wheel_lacks_is_named(card, built_toolchains):
    for capability, built in [((8, 6), ["sm_80"]), ((9, 0), ["sm_90a"]), ((12, 0), ["sm_90", "compute_90"])]:
        card(capability, built)
        assert hardware.has_gpu()
    for capability in [(7, 0), (12, 0)]:
        card(capability)
        with pytest.raises(
            harness.HarnessError, match=f"no kernels for the Card, whose architecture is sm_{capability[0]}0"
        ):
            harness.run("lora", "ruby-summ")
    assert "no kernels for the Card" in CliRunner().invoke(app, ["doctor", "--data-dir", "."]).output


@pytest.mark.parametrize(
    "reason", ["The NVIDIA driver on your system is too old (found version 12020).", "Found no NVIDIA driver"]
)
def test_an_old_driver_is_named(card, monkeypatch, capsys, reason, built_toolchains):
    def init():
        raise RuntimeError(reason)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(reason, stacklevel=1))
    monkeypatch.setattr(torch.cuda, "init", init)
    assert not hardware.has_gpu()
    in_doctor = CliRunner().invoke(app, ["doctor", "--data-dir", "."]).output
    assert ("driver is too old" in capsys.readouterr().err) == ("driver is too old" in in_doctor) == ("old" in reason)


def test_without_pythons_headers_nothing_is_compiled(card, monkeypatch, tmp_path):
    card((9, 0))
    monkeypatch.setattr(hardware, "find_spec", lambda name: True)
    monkeypatch.setattr(hardware.shutil, "which", lambda name: True)
    monkeypatch.setattr(hardware.sysconfig, "get_path", lambda name: tmp_path)
    can_compile = hardware.can_compile.__wrapped__
    assert not can_compile(torch.device("cuda"))
    (tmp_path / "Python.h").touch()
    assert can_compile(torch.device("cuda"))


@pytest.mark.parametrize(("gpu", "preset"), [(True, "paper"), (False, "small")])
def test_the_default_preset_follows_the_machine(monkeypatch, gpu, preset):
    monkeypatch.setattr(hardware, "has_gpu", lambda: gpu)
    system = create_system("advfusion", TASKS["ruby-summ"], None, {}, 42)
    assert system.settings["preset"] == preset
    assert system.settings["backbone"] == ("microsoft/codebert-base" if gpu else "HuggingFaceTB/SmolLM2-135M")
    assert ("no GPU" in system.preset_reason) != gpu


def test_the_demo_option_needs_no_data_and_ends_with_a_leaderboard_and_errors(command, monkeypatch):
    monkeypatch.setenv("HARNESS_DATA_DIR", "nowhere")
    result = command("run", "--system", "task-adapter", "--task", "ruby-summ", "--demo", "--set", "steps=5")
    assert "Plan with the tiny preset" in result.stderr
    assert (
        0
        < result.stdout.index("constant")
        < result.stdout.index("Category")
        < result.stdout.index("harness errors runs/")
    )
    assert "sample data" in harness.find_run("task-adapter").notes
