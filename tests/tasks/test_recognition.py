"""Outputs for another split, task or language."""

import json
import random
import zipfile
from pathlib import Path

import pytest

import harness
from harness.core import Example, HarnessError, Split
from harness.predictions import read_outputs
from harness_tasks.benchmarks.sample import summaries
from harness_tasks.benchmarks.transcoder.release import SCRIPTS_ARCHIVE
from harness_tasks.catalog import TASKS
from harness_tasks.recognition import OutputsCheck
from tests.loading import load_split

CODE = {
    "java": "public static boolean {0} ( String s ) {{ return {0} ; }}",
    "cpp": "bool {0} ( string s ) {{ return {0} ; }}",
    "python": "def {0} ( s ) : NEW_LINE INDENT return {0} NEW_LINE DEDENT",
}
NAMES = {"test": [f"T{row}" for row in range(8)], "valid": [f"V{row}" for row in range(6)]}


def functions(language, split="test"):
    return {id: CODE[language].format(id) for id in NAMES[split]}


@pytest.fixture
def translate():
    for split in NAMES:
        for language in CODE:
            lines = (f"{id} | {code}\n" for id, code in functions(language, split).items())
            Path(f"transcoder_{split}.{language}.tok").write_text("".join(lines))
    with zipfile.ZipFile(SCRIPTS_ARCHIVE, "w") as archive:
        for name in ("java/T0.java", "java/T1.java", "python/T1.py", "python/T2.py"):
            archive.writestr(name, "TOFILL")
    return lambda outputs, **more: harness.score(outputs, "java-to-python", data_dir=".", metrics=["bleu"], **more)


def fairseq(pairs):
    lines = (f"S-{row}\t{source}\nT-{row}\t{gold}\nH-{row}\t-0.5\t{gold}\n" for row, (source, gold) in enumerate(pairs))
    Path("generate.txt").write_text("".join(lines))
    return "generate.txt"


def fitted(texts, examples, task="ruby-summ", limit=None, allow_missing=False):
    Path("mine.txt").write_text("".join(f"{row}\t{text}\n" for row, text in enumerate(texts)))
    split = Split("ruby", "test", [Example(str(row), *pair) for row, pair in enumerate(examples)], "data", False)
    return OutputsCheck(read_outputs(Path("mine.txt")), TASKS[task], split, lambda: None, False).fit(
        limit, allow_missing
    )[1]


@pytest.mark.parametrize("options", [{"limit": 10}, {"allow_missing": True}, {"subset": True}])
def test_outputs_for_the_official_valid_split_are_refused_even_where_they_would_fit(real_data, options):
    outputs = real_data / "outputs/summarization/codebert.ruby.valid.output"
    with pytest.raises(HarnessError, match="as many as the valid split"):
        harness.score(outputs, "ruby-summ", data_dir=real_data, **options)


def test_by_the_size_of_the_datas_own_other_split(write_split):
    for split, rows in {"test": 8, "valid": 6}.items():
        write_split(Path(f"ruby/{split}.jsonl"), [("f", "r")] * rows)
    with pytest.raises(HarnessError, match=r"as many as the valid split \(--split valid\)"):
        harness.score(["a"] * 6, "ruby-summ", data_dir=".")
    run = harness.score(dict.fromkeys(range(6), "a"), "ruby-summ", data_dir=".", limit=2)
    assert run.notes == ["first 2 of 8 examples", "as many predictions as the valid split has examples"]


def test_by_ids(translate):
    with pytest.raises(HarnessError, match="ids are those of the valid split"):
        translate({"V1": "a"}, allow_missing=True)
    with pytest.raises(HarnessError, match="script for translations into Java"):
        translate({"T0": "a", "T1": "b"})


def test_by_a_tools_name_for_the_file(sample_dir):
    Path("generations_codexglue_code_to_text-go.json").write_text(json.dumps([["a"]] * 40))
    with pytest.raises(HarnessError, match="outputs for go-summ"):
        harness.score("generations_codexglue_code_to_text-go.json", "ruby-summ", data_dir=sample_dir)


def pairs(seed, count=120):
    rng = random.Random(seed)
    words = [["".join(rng.choices("abcdefgh", k=6)) for _ in range(3)] for _ in range(count)]
    common = ["gets", "sets", "makes"]
    return [(f"def {a} ( {b} ) end", f"{rng.choice(common)} {a} of {c}") for a, b, c in words]


@pytest.mark.parametrize(
    ("quoted", "message"),
    [
        (pairs(1)[:20], r"examples of the valid split \(--split valid\)\. See generate.txt, line 1\."),
        (pairs(2), "those of other data"),
    ],
    ids=["valid", "other"],
)
def test_by_what_a_tool_quotes(write_split, quoted, message):
    for seed, split in enumerate(["test", "valid"]):
        write_split(Path(f"ruby/{split}.jsonl"), pairs(seed))
    with pytest.raises(HarnessError, match=message):
        harness.score(fairseq(quoted), "ruby-summ", data_dir=".", limit=20)


def test_rows_in_another_order_are_matched_by_what_they_quote(write_split):
    write_split(Path("ruby/test.jsonl"), pairs(0))
    run = harness.score(fairseq(pairs(0)[::-1]), "ruby-summ", data_dir=".")
    assert "rows were matched by the text that they quote" in run.notes


def test_quotes_may_be_cut_short_and_lack_rare_words(sample_dir):
    own = summaries.pairs("ruby", "test")
    quoted = [(f"{code[:40]} [ruby]", f"{summary.lower().rsplit(' ', 2)[0]} <<unk>>") for code, summary in own]
    assert harness.score(fairseq(quoted), "ruby-summ", data_dir=sample_dir).notes == []


def test_other_references_of_the_users_choice_get_a_note():
    Path("gold.txt").write_text("".join(f"{summary}\n" for _, summary in pairs(1, 10)))
    run = harness.score(fairseq(pairs(0, 10)), "ruby-summ", references="gold.txt")
    assert run.notes == ["about 100% of the references that the file quotes are not these"]


def test_by_the_languages_that_a_tool_quotes(translate):
    def made_on(source):
        return fairseq(zip(functions(source).values(), functions("python").values(), strict=True))

    assert translate(made_on("java")).scores == {"bleu": pytest.approx(100)}
    with pytest.raises(HarnessError, match="quotes the functions of cpp-to-python"):
        translate(made_on("cpp"))


@pytest.mark.parametrize(
    ("outputs", "notes"),
    [
        (functions("python"), []),
        (functions("java"), ["predictions are Java, like the sources, and not Python"]),
        (functions("cpp"), ["predictions are C++, as for java-to-cpp, and not Python"]),
        (["Returns the value ."] * 8, ["predictions define no functions, and may be for another task"]),
    ],
)
def test_what_predictions_look_like_is_noted_and_scored(translate, capsys, outputs, notes):
    assert translate(outputs).notes == notes
    logged = capsys.readouterr().err
    assert all(note in logged for note in notes)
    assert [harness.Run.load(path.parent).notes for path in Path("runs").glob("*/*copy*/run.json")] == [["floor"]]


def test_summaries_that_are_code_or_unrelated_are_noted():
    own = pairs(0)
    assert fitted([code for code, _ in own], own) == ["predictions are code, and not summaries"]
    assert "unrelated" in fitted([summary for _, summary in pairs(1)], own)[0]
    assert fitted([summary.partition(" ")[2] for _, summary in own], own) == []
    assert fitted(["gets the value"] * len(own), own) == []


def test_real_outputs_get_a_note_only_on_other_examples(real_data, tmp_path):
    def notes(file, task, name, limit=None):
        split = load_split(task, name, real_data)
        outputs = read_outputs(real_data / "outputs" / file)
        outputs = outputs._replace(entries=outputs.entries[:limit])
        return OutputsCheck(outputs, TASKS[task], split, lambda: None, False).fit(limit, True)[1]

    assert notes("summarization/codebert.ruby.valid.output", "ruby-summ", "valid") == []
    assert "unrelated" in notes("summarization/codebert.ruby.valid.output", "ruby-summ", "test", 1261)[0]
    assert notes("translation/chatgpt.java-to-cpp.jsonl", "java-to-cpp", "test") == []
    assert "are C++" in notes("translation/chatgpt.java-to-cpp.jsonl", "python-to-java", "test")[0]
