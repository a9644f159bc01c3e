import json
from pathlib import Path

import pytest
import torch
import transformers

import harness
from harness.core import Example, Split
from harness_baselines.backbones import families
from harness_baselines.backbones.encoder_decoder import create_random
from harness_baselines.backbones.hub import pinned_model
from harness_baselines.external import hub
from harness_baselines.external.hub_model import HubModel
from harness_baselines.external.prompts import SUMMARIZE, Reply
from harness_tasks.sources import Sample
from tests.external import models


def run(folder, task="ruby-summ", limit=7, seed=42, **settings):
    settings = {"max_new_tokens": 6, "precision": "fp32", "batch_size": 4} | settings
    return harness.run(
        f"hf:{folder}",
        task,
        settings=settings,
        limit=limit,
        seed=seed,
        metrics=["ca"] * (task != "ruby-summ"),
        data_dir=Sample(),
    )


@pytest.mark.parametrize("kind", ["seq2seq", "causal", "chat"])
def test_batched_replies_equal_generate_on_each_prompt_alone(kind):
    folder = models.save(kind, "model")
    loader = transformers.AutoModelForSeq2SeqLM if kind == "seq2seq" else transformers.AutoModelForCausalLM
    model, tokenizer = loader.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(folder)
    result = run(folder, limit=40)
    for row in result.rows()[::3]:
        prompt = SUMMARIZE.format(language="Ruby", source=row["source"])
        ids = tokenizer(f"<s>user: {prompt}</s><s>" if kind == "chat" else prompt, return_tensors="pt").input_ids
        made = model.generate(ids, max_new_tokens=6)[0, 1 if kind == "seq2seq" else ids.shape[1] :]
        assert row.get("reply", row["prediction"]).strip() == tokenizer.decode(made, skip_special_tokens=True).strip()
        assert (row["prompt_tokens"], row["cut_off"]) == (ids.shape[1], made[-1] != 2)
    assert len({row["prediction"] for row in result.rows()}) > 1
    assert any(note.startswith("replies cut at the length limit") for note in result.notes)


def test_a_continuation_ends_with_the_block_that_the_template_opens(monkeypatch):
    text = "def f(n):\n    return sum(map(int, str(n)))\n```\n\nNext:\n\n```python\ndef g(n):\n    return 0\n"
    monkeypatch.setattr(HubModel, "_reply", lambda *_: Reply(text, True, 1, 1))
    result = run(models.save("causal", "model"), "java-to-python", 1, template="```java\n{source}\n```\n```python")
    assert (result.scores["ca"], result.rows()[0]["cut_off"]) == (100, False)


def test_beams_are_ranked_and_samples_are_seeded():
    folder = models.save("chat", "model")
    assert "ca@3" in run(folder, "java-to-python", beam=3).scores
    first, other = (run(folder, "java-to-python", samples=5, seed=seed) for seed in (1, 2))
    assert {"pass@1", "pass@5"} == {name for name in first.scores if "@" in name}
    assert len(set(first.rows()[0]["prediction"])) == 5
    assert first.rows()[0]["prediction"] != other.rows()[0]["prediction"]


def test_batches_shrink_when_memory_runs_out(monkeypatch):
    folder = models.save("causal", "model")
    expected, sizes, generate = run(folder).rows(), [], transformers.GPT2LMHeadModel.generate

    def short_of_memory(self, input_ids, **options):
        sizes.append(len(input_ids))
        if len(input_ids) > 2:
            raise torch.OutOfMemoryError
        return generate(self, input_ids, **options)

    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    monkeypatch.setattr(transformers.GPT2LMHeadModel, "generate", short_of_memory)
    assert run(folder, batch_size=64).rows() == expected
    assert sizes == [7, 3, 1, 1, 1, 1, 1, 1, 1]


def test_a_long_prompt_loses_its_shots_and_then_its_source(monkeypatch):
    folder = models.save("causal", "model")
    rows = run(folder, shots=20).rows()
    assert all(100 < row["prompt_tokens"] <= 194 and not row["source_truncated"] for row in rows)
    rows = run(folder, template="Code: {source}", max_prompt_tokens=16).rows()
    assert all(row["prompt_tokens"] <= 16 for row in rows)
    assert any(row["source_truncated"] for row in rows)
    with pytest.raises(harness.HarnessError, match="200 positions"):
        run(folder, max_new_tokens=190)


def test_new_weights_and_a_new_template_make_new_runs():
    folder = models.save("causal", "model")
    Path("prompt.txt").write_text("\ufeff{language} {braces}: {source}\r\n")
    paths = [run(folder).path, run(folder, batch_size=2).path, run(folder, template="prompt.txt").path]
    assert harness.find_run(paths[-1]).settings["template"] == "{language} {braces}: {source}"
    Path("prompt.txt").write_text("Other: {source}")
    paths += [run(folder, template="prompt.txt").path, run(models.save("chat", "model")).path]
    assert paths[0] == paths[1]
    assert len(set(paths)) == 4


def test_remote_code_does_not_run_unless_asked():
    folder = Path(models.save("causal", "model"))
    (folder / "own.py").write_text("import pathlib\npathlib.Path('ran').touch()\n")
    config = json.loads((folder / "config.json").read_text()) | {
        "model_type": "own",
        "auto_map": {"AutoConfig": "own.C"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(harness.HarnessError, match="trust_remote_code=true"):
        run(folder)
    assert not Path("ran").exists()


def test_the_plbart_shortcut_names_its_checkpoint_and_sets_the_languages(monkeypatch, tmp_path):
    data = [Split("java", "train", [Example("", "int f ( ) { }", "gives one")], "", False)]
    create_random(tmp_path, families.PLBART.tiny_shape, data, 0)
    asked, calls, generate = [], [], HubModel._generate
    monkeypatch.setattr(hub, "pinned_model", lambda name: asked.append(name) or pinned_model(str(tmp_path)))
    monkeypatch.setattr(
        HubModel, "_generate", lambda self, prompts: calls.append((self, prompts)) or generate(self, prompts)
    )
    result = harness.run("plbart-sum", "java-summ", settings={"max_new_tokens": 3}, limit=1, data_dir=Sample())
    ((model, (prompt,)),) = calls
    ids = [*prompt[-2:], model.generation.decoder_start_token_id]
    assert model.tokenizer.convert_ids_to_tokens(ids) == ["</s>", "__java__", "__en_XX__"]
    assert (asked, len(result.rows()[0]["prediction"])) == (["uclanlp/plbart-java-en_XX"], 10)
