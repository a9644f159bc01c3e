"""The three translators as whole systems, trained for a few steps."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tokenizers import ByteLevelBPETokenizer
from torch.testing import assert_close
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, BartConfig, BartModel, BartTokenizerFast

import harness
from harness.core import Example, Split
from harness.languages import LANGUAGES
from harness_baselines.backbones import encoder_decoder
from harness_baselines.backbones.families import PLBART
from harness_baselines.backbones.sentence_piece import escape
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.catalog import SYSTEMS
from harness_baselines.training.schedule import Schedule
from harness_baselines.translators.stages import translating
from harness_baselines.translators.stages.training import TranslatorTraining
from harness_baselines.translators.stages.translating import Translations
from harness_experiments import mechanism, programs
from harness_leaderboard.reports.probe import Probe
from tests.baselines.test_systems import folder
from tests.baselines.test_translator import SHAPE

BRIEF = {"denoising_steps": 2, "sumgen_steps": 3, "steps": 4, "m": 2, "valid_examples": 2, "batch_size": 6}
BRIEF |= {"output_length": 12, "generated_length": 12, "summary_length": 8}
TRANSLATORS = ["sumgen", "sumgen-bt", "plbart-bt"]


def brief(system, **changes):
    return {key: value for key, value in BRIEF.items() if hasattr(SYSTEMS[system].preset("tiny"), key)} | changes


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    return programs.write(tmp_path_factory.mktemp("programs"), 0, train=60, valid=4, test=10)


@pytest.fixture
def run(generated):
    def run(system, task="java-to-python", **changes):
        settings = brief(system, decontaminate=False) | changes
        return harness.run(system, task, preset="tiny", settings=settings, limit=3, metrics=["ca"], data_dir=generated)

    return run


def test_back_translation_learns_only_with_summaries(tmp_path, monkeypatch):
    """The quick form of tests/experiments/mechanism.py."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    data = programs.write(tmp_path / "data", 0, test=50)
    plain, sumgen, both = (
        mechanism.run(system, "java-to-python", data, 42, steps=steps)
        for system, steps in (("plbart-bt", 50), ("sumgen", None), ("sumgen-bt", 150))
    )
    assert plain.scores["ca"] <= 4
    assert mechanism.copied(plain) > 80
    assert 0 < sumgen.scores["ca"] < 35
    assert both.scores["ca"] > sumgen.scores["ca"] + 30


@pytest.mark.parametrize("task", ["java-to-python", "python-to-java"])
def test_every_translator_runs_on_the_real_tasks(real_data, task):
    for system in TRANSLATORS:
        result = harness.run(system, task, preset="tiny", settings=brief(system), limit=30, data_dir=real_data)
        assert {"ca", "bleu", "exact_match", "codebleu"} <= set(result.scores)
        assert all(("summary" in row) == (system == "sumgen") for row in result.rows())
        assert not any(data.split == "test" for data in result.training_data)


def test_one_model_serves_both_directions_and_stages_are_shared(run, capsys):
    def ran(*arguments, **changes):
        capsys.readouterr()
        run(*arguments, **changes)
        return re.findall(r"will run {4}(?!random|decode)(.*)", capsys.readouterr().err)

    assert ran("sumgen") == ["denoising", "summarize and generate"]
    assert ran("sumgen-bt") == ran("plbart-bt") == ran("sumgen-bt", m=1) == ["back-translation"]
    assert ran("sumgen", "python-to-java") == ran("sumgen-bt", "python-to-java") == []
    assert ran("sumgen-bt", beam=3) == []
    result = run("sumgen-bt", beam=3)
    assert {"m=2", "beam=3"} <= set(result.notes)
    assert "ca@3" in result.scores


def test_the_first_m_steps_go_through_english_and_each_is_one_search(run, monkeypatch):
    run("sumgen", micro_batch_size=2)
    searches, best = [], Translations.best

    def watched(self, texts, into, steps, beam=1, no_repeat_ngram=0):
        searches.append(([text.language[0] for text in texts], [name[0] for name in into], no_repeat_ngram))
        assert not self.model.training
        return best(self, texts, into, steps, beam, no_repeat_ngram)

    monkeypatch.setattr(Translations, "best", watched)
    run("sumgen-bt", micro_batch_size=2)
    own, other, english = list("jjjppp"), list("pppjjj"), list("eeeeee")
    assert searches[:6] == [(own, english, 3), (english, other, 0)] * 2 + [(own, other, 0)] * 2


def test_directions_are_sampled_at_the_papers_temperature():
    training = object.__new__(TranslatorTraining)
    training.schedule = Schedule(1, 1, 0, 1024, 1, 1, "auto", 0)
    sizes = [164_923, 251_820] * 2
    assert list(map(len, training.rows(3, sizes, [size ** (1 / 1.5) for size in sizes]))) == [220, 292, 220, 292]


def test_the_inverse_square_root_schedule():
    schedule = Schedule(20_000, 1, 200, 1, 1, 1, "auto", 0, decay="inverse square root")
    assert [schedule.rate(step) for step in (99, 199, 799, 19_999)] == [0.5, 1, 0.5, 0.1]


def test_training_stops_when_validation_no_longer_improves(run, monkeypatch):
    scores = iter([1, 2, 2, 1, 2])
    monkeypatch.setattr(TranslatorTraining, "bleu", lambda *arguments: 0)
    monkeypatch.setattr("harness_baselines.translators.stages.sumgen.fmean", lambda each: next(scores))
    stage = run("sumgen", sumgen_steps=50, sumgen_validate_every=2).stages[2]
    assert (stage.steps, stage.kept_step) == (10, 4)


def test_interrupted_back_translation_and_decoding_resume(run, monkeypatch):
    def interrupting(function, at):
        def call(*arguments, calls=[]):  # noqa: B006
            calls.append(1)
            if len(calls) == at:
                raise KeyboardInterrupt
            return function(*arguments)

        return call

    def weights_and_rows():
        result = run("plbart-bt", denoising_steps=0, dropout=0.1, checkpoint_seconds=0)
        return load_file(folder(result, "back-translation") / "model.safetensors"), result.rows()

    if torch.cuda.is_available():
        pytest.skip("a GPU's backward pass is not deterministic")
    expected = weights_and_rows()
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")
    monkeypatch.setattr(Schedule, "rate", interrupting(Schedule.rate, 3))
    made = []
    monkeypatch.setattr(translating, "Prediction", interrupting(lambda *parts: made.append(1) or parts, 3))
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            weights_and_rows()
    with next(Path("another").glob("stages/*.partial/predictions.0.jsonl")).open("a") as file:
        file.write('\n[2, ["cut sh')
    weights, rows = weights_and_rows()
    assert_close(weights, expected[0], atol=0, rtol=0)
    assert (rows, len(made)) == (expected[1], 3)


def bart_folder(path):
    """Laid out as bart-base is: a bare model, whose config asks for beams and n-gram blocking."""
    path.mkdir()
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(
        ["static int def return"], 300, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    tokenizer = BartTokenizerFast(*pieces.save_model(str(path)))
    BartModel(BartConfig(**SHAPE | {"vocab_size": len(tokenizer)})).save_pretrained(path)
    asked = {"num_beams": 4, "no_repeat_ngram_size": 3, "forced_bos_token_id": 0, "early_stopping": True}
    (path / "config.json").write_text(json.dumps(json.loads((path / "config.json").read_text()) | asked))
    return path


@pytest.mark.parametrize("family", ["PLBart", "Bart"])
def test_a_checkpoint_gives_the_same_translations_in_stock_transformers(run, family):
    if family == "Bart":
        backbone = bart_folder(Path("bart"))
    else:  # Laid out as plbart-base is: pickled weights, and the SentencePiece model alone.
        backbone, random = Path("plbart"), folder(run("sumgen"), "backbone")
        AutoModelForSeq2SeqLM.from_pretrained(random).save_pretrained(backbone, safe_serialization=False)
        (backbone / "sentencepiece.bpe.model").write_bytes((random / "sentencepiece.bpe.model").read_bytes())
    result = run("sumgen-bt", backbone=str(backbone), denoising_steps=30, length=512)
    saved = folder(result, "back-translation")
    model, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(saved), AutoTokenizer.from_pretrained(saved)
    assert type(model).__name__ == f"{family}ForConditionalGeneration"
    assert type(tokenizer).__name__.startswith(f"{family}Tokenizer")
    java, python = tokenizer.convert_tokens_to_ids(["__java__", "__python__"])
    for row in result.rows():
        ids = torch.tensor([[*tokenizer.encode(row["source"], add_special_tokens=False), tokenizer.eos_token_id, java]])
        output = model.generate(ids, decoder_start_token_id=python, max_new_tokens=12)
        assert tokenizer.decode(output[0], skip_special_tokens=True) == row["prediction"] != ""


@pytest.fixture(scope="module")
def plbart(tmp_path_factory):
    path = tmp_path_factory.mktemp("plbart")
    split = Split("java", "train", [Example("", "static int f ( ) { return 1 ; }", "gives one")], "", False)
    encoder_decoder.create_random(path, PLBART.tiny_shape, [split], 0)
    return Vocabulary(path), AutoTokenizer.from_pretrained(path, src_lang="java")


PARTS = ["java", "__java__", " ", "  ", " .", "</s>", "<mask>", "SPACETOKEN", "UNICODE002581", "SPACE", "ﬁ²é", "\\\\n"]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=6), st.sampled_from(["java", "python"]))
def test_code_with_string_literals_survives_sentencepiece(plbart, parts, language):
    literal = json.dumps("".join(parts), ensure_ascii=False)
    line = LANGUAGES[language].syntax.tokenize(f"x = a.b({literal}, ' ');")
    assert plbart[0].decode(plbart[0].encode([line])[0].tolist()) == line


def test_pieces_and_layout_are_the_stock_tokenizers(plbart):
    vocabulary, tokenizer = plbart
    line = 'static int f ( ) { return " a ▁ b " . length ( ) ; }'
    translations = Translations(None, vocabulary, 512, None)
    ours = translations.as_source(translating.Text(vocabulary.encode([line])[0], "java"))
    assert ours.tolist() == tokenizer(escape(line)).input_ids


def test_retrieval_error_is_by_cosine_from_python_to_java():
    java = np.array([[100.0, 0], [0, 1], [-1, 0], [0, -1]])
    assert Probe("", java, np.array([[1, 0.2], [0.9, 1], [-1, 0], [1, -0.5]])).error == 25


def test_the_probe_covers_each_stage_and_any_checkpoint(run, command, generated):
    saved = folder(run("sumgen-bt"), "back-translation")
    result = command("probe", "sumgen-bt", saved, "--plot", "probe.svg", "--data-dir", generated)
    errors = re.findall(r" (\d+\.\d\d) *$", result.stdout, re.MULTILINE)
    assert len(errors) == 5, result.stderr
    assert errors[-1] == errors[-2]
    assert "summarize and generate" in result.stdout
    assert Path("probe.svg").read_text().count('id="axes_') == 5


@pytest.mark.parametrize(
    ("system", "task", "changes", "message"),
    [
        ("sumgen-bt", "java-to-cpp", {}, "between Java and Python"),
        ("sumgen", "java-summ", {}, "between Java and Python"),
        ("plbart-bt", "java-to-python", {"m": 3}, "Unknown setting 'm'"),
        ("plbart-bt", "java-to-python", {"corpus": "codenet"}, "Unknown corpus 'codenet'"),
        ("plbart-bt", "java-to-python", {"length": 8}, "has over 6 tokens"),
    ],
)
def test_mistakes_are_named(run, system, task, changes, message):
    with pytest.raises(harness.HarnessError, match=message):
        run(system, task, **changes)
