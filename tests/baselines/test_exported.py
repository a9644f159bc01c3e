"""Exported systems, and systems applied to a user's own file."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.languages import SUFFIXES, functions, trees
from harness.languages.functions import functions_of
from tests.baselines import test_translation_systems as translation
from tests.baselines.test_systems import run  # noqa: F401
from tests.baselines.test_translation_systems import generated  # noqa: F401

FILES = {
    "a.rb": 'class A\n  # Doc.\n  def self.one(x)\n    "#{x} !"\n  end\n  def two?; end\nend\n',
    "a.js": "const one = (x) => `${x} !`;\nclass A { two() { return [1].map(y => y); } }\n",
    "a.go": 'package a\n// Doc.\nfunc one(x int) string { return "a  b" }\nfunc (a *A) two() {}\n',
    "a.py": 'def one(x):\n    """Doc."""\n    def inner(): pass\nclass A:\n    @property\n    def two(a): pass\n',
    "a.java": "interface I { int none(); }\nclass A { /** Doc. */ static int one() { return 1; } void two() {} }\n",
    "a.php": '<h1></h1><?php\nfunction one($x) { return "$x !"; }\nclass A { public function two() {} }\n',
    "a.cpp": "int none();\nint *one(int x) { return 0; }\nnamespace a { void two() {} }\n",
}


def predictions(result):
    return [row["prediction"] for row in result.rows()]


@pytest.mark.parametrize("system", ["advfusion", "codebert", "seq2seq", "plbart"])
def test_an_export_needs_no_cache_and_predicts_the_same(run, sample_dir, system):  # noqa: F811
    trained = run(system, **({"languages": "ruby,go"} if system == "advfusion" else {}))
    harness.export(system, "first place")
    shutil.rmtree("cache")
    Path("first place").rename("mine")
    again = harness.run("mine", "ruby-summ", limit=4, data_dir=sample_dir)
    assert (again.system, predictions(again)) == ("mine", predictions(trained))
    assert again.training_data == trained.training_data
    assert sorted(again.notes) == sorted([*trained.notes, f"{system} from ruby-summ"])
    assert Path("mine/backbone/model.safetensors").exists() == (system == "advfusion")


def test_an_exported_translator_serves_both_directions(generated):  # noqa: F811
    common = {"limit": 3, "metrics": ["bleu"], "data_dir": generated}
    settings = translation.brief("sumgen", decontaminate=False)
    trained = harness.run("sumgen", "python-to-java", preset="tiny", settings=settings, **common)
    harness.export(trained, "mine")
    assert harness.run("mine", "python-to-java", **common).rows() == trained.rows()
    assert len(predictions(harness.run("mine", "java-to-python", settings={"beam": 2}, **common))[0]) == 2
    Path("a.java").write_text(FILES["a.java"])
    assert [(each.function, each.target) for each in harness.apply("mine", "a.java")] == [
        ("one", "python"),
        ("two", "python"),
    ]
    with pytest.raises(harness.HarnessError, match="translates between Java and Python"):
        harness.run("mine", "ruby-summ")


def test_exports_that_would_lose_or_misread_something_are_refused(run, sample_dir):  # noqa: F811
    harness.export(run("seq2seq"), "mine")
    with pytest.raises(harness.HarnessError, match="already exists"):
        harness.export("seq2seq", "mine")
    with pytest.raises(harness.HarnessError, match="not a run of a system that was trained"):
        harness.export(harness.run("name", "ruby-summ", data_dir=sample_dir), "other")
    with pytest.raises(harness.HarnessError, match="write hf:runs"):
        harness.run("runs", "ruby-summ")
    weights, record = Path("mine/model/model.safetensors"), Path("mine/system.json")
    weights.write_bytes(weights.read_bytes()[:-4] + b"junk")
    with pytest.raises(harness.HarnessError, match=r"model\.safetensors is missing or damaged"):
        harness.run("mine", "ruby-summ", data_dir=sample_dir)
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 2}))
    with pytest.raises(harness.HarnessError, match="newer harness"):
        harness.run("mine", "ruby-summ")


@pytest.mark.parametrize("name", FILES)
def test_the_outermost_functions_of_a_file_are_found_without_their_documentation(name):
    language = SUFFIXES[Path(name).suffix]
    functions = list(functions_of(language, trees.parse_file(language, FILES[name]).root_node))
    assert [each.name.rstrip("?") for each in functions] == ["one", "two"]
    assert not any("Doc" in each.for_summary() for each in functions)


@pytest.mark.parametrize(
    ("language", "frame"),
    {
        "ruby": "{}",
        "javascript": "{}",
        "go": "{}",
        "python": "{}",
        "java": "class A {{ {} }}",
        "php": "<?php class A {{ {} }}",
    }.items(),
)
def test_a_files_tokens_are_the_data_sets(real_data, language, frame):
    with gzip.open(real_data / "codexglue" / language / "valid.jsonl.gz", "rt") as file:
        rows = [json.loads(line) for line in file][:200]
    roots = [trees.parse_file(language, frame.format(row["code"])).root_node for row in rows]
    found = [list(functions.functions_of(language, root)) for root in roots]
    pairs = [(own[0].for_summary(), " ".join(row["code_tokens"])) for own, row in zip(found, rows, strict=True) if own]
    assert len(pairs) > len(rows) / 2
    # The rest differ where the data set's older grammars split a token otherwise, as Python's ** into two stars.
    assert sum(ours.split() == theirs.split() for ours, theirs in pairs) > 0.8 * len(pairs)


def test_apply_prints_summaries_and_translations(command):
    Path("a.py").write_text("\ufeffdef read_\x61ll_rows(x):\r\n    return x\r\n", newline="")
    assert command("apply", "a.py", "--system", "name").stdout == "a.py:1: read_all_rows: read the all rows .\n"
    Path("A.java").write_text("class A {\n  static int twice(int n) { return 2 * n; }\n}\n")
    assert "def twice(n):\n    return 2 * n\n" in command("apply", "A.java", "--system", "rules").stdout


@pytest.mark.parametrize(
    ("system", "name", "message"),
    [
        ("advfusion", "a.rb", "must be trained first"),
        ("name", "a.txt", "Pass --language"),
        ("name", "empty.rb", "Found no Ruby function"),
        ("name", "absent.rb", "Cannot read absent.rb"),
        ("copy", "a.java", "Pass --to python or cpp"),
        ("rules", "a.rb", "translates Java into Python"),
    ],
)
def test_apply_names_a_mistake(system, name, message):
    for file, text in {**FILES, "a.txt": "x", "empty.rb": "x = 1"}.items():
        Path(file).write_text(text)
    with pytest.raises(harness.HarnessError, match=message):
        harness.apply(system, name)
