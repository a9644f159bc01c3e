"""Whole systems, trained for a few steps on the sample."""

import json
import subprocess
import sys
import time
from pathlib import Path

import adapters
import pytest
import torch
from adapters.composition import Fuse
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import AutoModel, AutoTokenizer

import harness
from harness.api.folders import cache_folder
from harness_baselines.catalog import SYSTEMS
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.packing import Packed
from harness_baselines.summarizers.stages import fine_tuning, language_adapter
from harness_baselines.summarizers.stages.storage import load_summarizer
from harness_baselines.training import loop
from harness_baselines.training.schedule import Schedule
from harness_experiments import reference
from tests.baselines.test_model import SOURCES, TARGETS, batch_of

BRIEF = {"steps": 6, "multilingual_steps": 4, "mlm_steps": 2, "validate_every": 3, "valid_examples": 4, "dropout": 0.1}


def brief(system, **changes):
    return {key: value for key, value in BRIEF.items() if hasattr(SYSTEMS[system].preset("tiny"), key)} | changes


@pytest.fixture
def run(sample_dir):
    def run(system, task="ruby-summ", seed=42, **changes):
        settings = brief(system, **changes)
        return harness.run(system, task, preset="tiny", settings=settings, seed=seed, limit=4, data_dir=sample_dir)

    return run


@pytest.fixture
def trainings(monkeypatch):
    """Each stage that trains: its model, and the names of the weights that changed."""
    seen = {}

    def watched(work, model, *arguments):
        before = {name: weight.detach().clone() for name, weight in model.named_parameters()}
        report = loop.train(work, model, *arguments)
        after = dict(model.named_parameters())
        seen[work.name] = model, {name for name, old in before.items() if not old.to(after[name]).equal(after[name])}
        return report

    monkeypatch.setattr(fine_tuning, "train", watched)
    monkeypatch.setattr(language_adapter, "train", watched)
    return seen


def folder(run, name, cache=None):
    return cache_folder(cache) / "stages" / next(stage.key for stage in run.stages if name in stage.name)


def test_stages_are_shared_and_a_repeat_does_nothing(run, trainings, capsys):
    def trained(*arguments, **changes):
        trainings.clear()
        run(*arguments, **changes)
        return list(trainings)

    language_adapters = [f"language adapter {language}" for language in reference.LANGUAGES]
    assert trained("advfusion") == [*language_adapters, "adversarial phase", "fine-tuning phase ruby"]
    assert trained("fusion") == ["multilingual phase", "fine-tuning phase ruby"]
    assert trained("advfusion", "go-summ") == ["fine-tuning phase go"]
    assert trained("advfusion", steps=5) == ["fine-tuning phase ruby"]
    assert trained("advfusion", beam=2) == []
    for target in ("ruby", "go"):
        expected = ["adversarial phase", f"fine-tuning phase {target}"]
        assert trained("advfusion", f"{target}-summ", mute="zero", muted="target") == expected
    assert trained("polyglot") == ["multilingual fine-tuning"]
    assert trained("polyglot", "php-summ") == []
    assert trained("polyglot", seed=1) == ["multilingual fine-tuning"]
    capsys.readouterr()
    assert trained("advfusion", checkpoint_seconds=5) == []
    plan = capsys.readouterr().err
    assert plan.count("cached") == 10
    assert "will run" not in plan
    assert len(harness.load_runs()) == 10


@pytest.mark.parametrize(
    ("system", "stage", "parts"),
    [
        ("fusion", "language adapter go", [".adapters.go.", "head."]),
        ("advfusion", "adversarial phase", [".adapter_fusion_layer.", "decoder.", "dense."]),
        ("advfusion", "fine-tuning phase ruby", [".adapter_fusion_layer.", "decoder.", "dense."]),
        ("task-adapter", "task adapter ruby", [".adapters.task.", "decoder.", "dense."]),
        ("codebert", "fine-tuning ruby", ["encoder.", "decoder.", "dense."]),
    ],
)
def test_only_the_intended_weights_change(run, trainings, system, stage, parts):
    run(system, **({"languages": "ruby,go,php"} if "fusion" in system else {}))
    model, changed = trainings[stage]
    inside = [part for part in parts if part.startswith(".")]
    names = [name for name, _ in model.named_parameters()]
    intended = {name for name in names if name.startswith(tuple(parts)) or any(part in name for part in inside)}
    assert changed <= intended
    assert all(name.endswith("key.bias") for name in intended - changed)  # A softmax gives these no gradient.


@pytest.mark.parametrize("has_head", [True, False])
def test_a_backbone_folder_with_and_without_an_mlm_head(run, trainings, has_head):
    backbone = folder(run("codebert"), "backbone")
    if not has_head:
        # Laid out as codebert-base is: a pickled bare encoder, and no tokenizer.json.
        AutoModel.from_pretrained(backbone).save_pretrained("headless", safe_serialization=False)
        AutoTokenizer.from_pretrained(backbone).save_pretrained("headless", legacy_format=True)
        backbone = Path("headless")
    result = run("fusion", backbone=str(backbone), languages="ruby,go")
    _, changed = trainings["language adapter ruby"]
    assert ("head.dense.weight" in changed) != has_head
    assert not any("embeddings" in name for name in changed)
    assert f"backbone={backbone}" in result.notes


def test_a_run_says_how_it_was_made(run):
    result = run("task-adapter", seed=7)
    assert result.notes[:2] == ["first 4 of 40 examples", "tiny preset (tiny-random)"]
    assert {"steps=6", "seed 7", "partial or unofficial training data (160 examples)"} <= set(result.notes)
    assert [(data.split, data.examples) for data in result.training_data] == [("train", 160), ("valid", 40)]
    curves = json.loads((result.path / "curves.json").read_text())["task adapter ruby"]
    assert [point["step"] for point in curves["train"]] == [1, 2, 3, 4, 5, 6]
    assert [sorted(point) for point in curves["valid"]] == [["bleu", "loss", "step"]] * 2


def test_the_best_validation_weights_are_kept(run, monkeypatch):
    scores, snapshots = iter([5.0, 9.0, 9.0, 1.0]), []

    def scripted(work, model, objective, *arguments):
        def bleu():
            snapshots.append(model.dense.weight.detach().cpu().clone())
            return next(scores)

        return loop.train(work, model, loop.Objective(**{**vars(objective), "bleu": bleu}), *arguments)

    monkeypatch.setattr(fine_tuning, "train", scripted)
    result = run("codebert", steps=12)
    saved = load_file(folder(result, "fine-tuning") / "decoder.safetensors")["dense.weight"]
    assert [saved.equal(snapshot) for snapshot in snapshots] == [False, True, False, False]
    assert result.stages[1].kept_step == 6


RELOAD = """
import sys, torch
from pathlib import Path
from harness_baselines.summarizers.stages.storage import load_summarizer
model, _ = load_summarizer(Path(sys.argv[1]), Path(sys.argv[2]))
torch.save(model(torch.load("batch.pt", weights_only=False)), "output.pt")
"""


def test_a_saved_fusion_gives_equal_outputs_in_a_new_process_and_in_the_stock_library(run, trainings):
    result = run("advfusion", precision="fp32")
    backbone, saved = folder(result, "backbone"), folder(result, "fine-tuning")
    model, batch = trainings["fine-tuning phase ruby"][0].cpu(), batch_of(SOURCES, TARGETS)
    torch.save(batch, "batch.pt")
    subprocess.run([sys.executable, "-c", RELOAD, backbone, saved], check=True)
    assert_close(torch.load("output.pt"), model(batch), atol=0, rtol=0)

    stock = adapters.AutoAdapterModel.from_pretrained(backbone)
    names = [stock.load_adapter(str(saved / "adapters" / name), use_safetensors=True) for name in reference.LANGUAGES]
    stock.load_adapter_fusion(str(saved / "fusion"), use_safetensors=True)
    stock.set_active_adapters(Fuse(*names))
    padded = reference.pad(SOURCES)
    encoded = stock.eval().roberta(padded, attention_mask=(padded != reference.PAD).long())[0]
    assert_close(encoded[padded != reference.PAD], model.encoder(Packed.of(SOURCES)), atol=1e-4, rtol=1e-4)
    assert not [path for path in saved.rglob("*") if path.suffix in (".bin", ".pt")]


@pytest.mark.parametrize("system", ["codebert", "task-adapter"])
def test_other_saved_models_reload_whole(run, trainings, system):
    result = run(system, precision="fp32")
    ((model, _),) = trainings.values()
    loaded, _ = load_summarizer(folder(result, "backbone"), folder(result, result.stages[1].name))
    assert_close(loaded.state_dict(), model.cpu().state_dict(), atol=0, rtol=0)


def test_a_killed_run_resumes_to_the_same_weights(sample_dir, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    settings = brief("advfusion", languages="ruby,go", mlm_steps=30, steps=60, validate_every=4, checkpoint_seconds=0)
    line = [sys.executable, "-m", "harness", "run", "--system", "advfusion", "--task", "ruby-summ", "--preset", "tiny"]
    line += ["--data-dir", sample_dir, "--json", *(f"--set={key}={value}" for key, value in settings.items())]

    def kill_in(stages_done):
        with subprocess.Popen([*line, "--cache-dir", "killed"], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                done = len(list(Path("killed/stages").glob("*[!l]/adapters")))
                for path in Path("killed/stages").glob("*.partial/.checkpoint.pt"):
                    if done == stages_done and len(torch.load(path)["history"]["losses"]) > 9:
                        return process.kill()
                time.sleep(0.01)
        return pytest.fail("The run ended before it could be killed.")

    kill_in(stages_done=0)
    kill_in(stages_done=3)
    resumed, whole = (
        subprocess.run([*line, "--cache-dir", cache, "--runs-dir", cache], capture_output=True, text=True, check=True)
        for cache in ("killed", "whole")
    )
    assert "will resume fine-tuning phase ruby" in resumed.stderr
    files = sorted(path.relative_to("whole") for path in Path("whole").rglob("*.safetensors"))
    assert len(files) == 11
    for file in [*files, Path(Path(json.loads(whole.stdout)["path"]).name) / "curves.json"]:
        assert ("killed" / file).read_bytes() == ("whole" / file).read_bytes()


def test_an_interrupted_run_goes_on_from_its_checkpoint_on_this_device(run, monkeypatch):
    def losses():
        result = run("task-adapter", steps=12, dropout=0, checkpoint_seconds=0)
        return [
            point["loss"]
            for point in json.loads((result.path / "curves.json").read_text())["task adapter ruby"]["train"]
        ]

    def interrupting(self, step):
        steps.append(step)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return rate(self, step)

    expected, rate, steps = losses(), Schedule.rate, []
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    monkeypatch.setattr(Schedule, "rate", interrupting)
    with pytest.raises(KeyboardInterrupt):
        losses()
    assert losses() == pytest.approx(expected, rel=0.005)
    assert steps == [*range(8), *range(7, 12)]


def test_a_loss_that_is_not_finite_stops_the_run(run, monkeypatch):
    monkeypatch.setattr(Schedule, "rate", lambda self, step: float("inf"))
    with pytest.raises(harness.HarnessError, match="has diverged by step"):
        run("codebert")
    assert not harness.load_runs()


def test_days_of_training_are_announced_first(run, monkeypatch, capsys):
    run("codebert")
    assert "days" not in capsys.readouterr().err
    monkeypatch.setattr(Hardware, "operations_per_second", lambda self: 1000)
    run("task-adapter")
    before_training = capsys.readouterr().err.partition("Finished")[0]
    assert "days on this machine" in before_training
    assert "--preset small" in before_training


def test_every_system_learns_the_sample_in_the_demo(command):
    result = command("demo")
    runs = {run.system: run for run in harness.load_runs("runs/demo")}
    assert all(
        runs[system].scores["smoothed_bleu"] > 90
        for system in ("advfusion", "fusion", "task-adapter", "codebert", "polyglot")
    ), result.stdout
    assert all("sample data" in run.notes for run in runs.values())
    assert "sample data" in result.stdout
    assert "Java to Python" in result.stdout
