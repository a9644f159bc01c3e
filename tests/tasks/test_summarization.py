import json
import shutil

import pytest

from harness.cache.stages import StageCache
from harness.core import HarnessError
from harness_tasks.benchmarks.codexglue import Summaries
from harness_tasks.benchmarks.sample import summaries
from harness_tasks.sources import LANGUAGES, Folder, Hub, pair


@pytest.fixture
def load(tmp_path):
    def load(split, source=None, language="ruby"):
        return Summaries(source or Folder(tmp_path), StageCache(tmp_path / "cache")).split(language, split)

    return load


def test_text_preparation():
    assert pair(["a\nb", " c\t", "d"], ["Two\nwords", " Kept  Case"]) == ("a b c d", "Twowords Kept Case")


@pytest.mark.parametrize(
    "path",
    [
        "codexglue/ruby/test.jsonl",
        "codexglue/ruby/test.jsonl.gz",
        "ruby/test.jsonl",
        "codesearchnet/ruby_test_0.jsonl.gz",
        "ruby/final/jsonl/test/ruby_test_0.jsonl.gz",
    ],
)
def test_layouts(tmp_path, write_split, load, path):
    write_split(tmp_path / path, [("def a end", "Does é ."), ("def b end", "Does b .")])
    assert load("test").examples == [("0", "def a end", "Does é ."), ("1", "def b end", "Does b .")]


def test_shards_are_read_once_and_in_numeric_order(tmp_path, write_split, load):
    for name in ("10.jsonl.gz", "2.jsonl.gz", "2.jsonl"):
        write_split(tmp_path / f"ruby_test_{name}", [("code", name.partition(".")[0])])
    assert [example.reference for example in load("test").examples] == ["2", "10"]


def test_a_file_as_saved_on_windows_and_its_code_field_is_never_shown(tmp_path, load):
    row = json.dumps(
        {"code": 'def f(): "The answer"', "code_tokens": ["def", "f"], "docstring_tokens": ["The", "answer"]}
    )
    (tmp_path / "python_test_0.jsonl").write_bytes(f"\ufeff{row}\r\n\r\n{row}\r\n\r\n".encode())
    assert load("test", language="python").examples == [(id, "def f", "The answer") for id in "01"]


def test_a_changed_file_is_read_again_and_a_bad_row_is_named(tmp_path, write_split, load):
    path = tmp_path / "ruby" / "test.jsonl"
    for summary in ("old", "new"):
        write_split(path, [("code", summary)])
        assert load("test").examples[0].reference == summary
    path.write_text(path.read_text() + '{"code": "x"}\n')
    with pytest.raises(HarnessError, match=r"test\.jsonl, line 2: code_tokens: Field required"):
        load("test")


def test_training_drops_functions_that_are_evaluated(tmp_path, write_split, load):
    for split, codes in {"train": "abc", "valid": "a", "test": "c"}.items():
        write_split(tmp_path / "ruby" / f"{split}.jsonl", [(code, split) for code in codes])
    train = load("train")
    assert ([example.source for example in train.examples], train.removed, train.official) == (["b"], 2, False)


def test_the_hub_loader_reads_a_data_set_with_the_hubs_configs_and_splits(tmp_path, write_split, load, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    repository, splits = tmp_path / "repository", ("train", "validation", "test")
    for split in splits:
        write_split(repository / "ruby" / f"{split}.jsonl", [(f"def {split} end", f"From {split} .")])
    configs = [{"config_name": "ruby", "data_files": [{"split": s, "path": f"ruby/{s}.jsonl"} for s in splits]}]
    (repository / "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")
    expected = [("0", "def validation end", "From validation .")]
    assert load("valid", Hub(str(repository))).examples == expected
    shutil.rmtree(repository)
    assert load("valid", Hub(str(repository))).examples == expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_samples_splits_share_nothing(language):
    pairs = [each for split in ("train", "valid", "test") for each in summaries.pairs(language, split)]
    assert len(pairs) == len({code for code, _ in pairs}) == len({summary for _, summary in pairs}) == 240


def test_only_whole_official_splits_are_official(real_data, load):
    found = [(name, split) for name in LANGUAGES for split in ("train", "valid", "test")]
    official = {(name, split) for name, split in found if load(split, Folder(real_data), name).official}
    assert official == {("ruby", "valid"), ("ruby", "test"), ("javascript", "test")}


def test_a_raw_shard_is_not_official(real_data, load):
    split = load("test", Folder(real_data / "codesearchnet"))
    assert (len(split.examples), split.official) == (2279, False)


def test_valid_cannot_pass_for_test(real_data, tmp_path, load):
    shutil.copy(real_data / "codexglue/ruby/valid.jsonl.gz", tmp_path / "ruby_test_0.jsonl.gz")
    with pytest.raises(HarnessError, match="official ruby valid split as ruby test"):
        load("test")
