"""The files of fairseq-generate, lm-evaluation-harness and bigcode-evaluation-harness."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.core import HarnessError
from harness.predictions import align, read_outputs
from harness_tasks.benchmarks.sample import summaries

PAIRS = summaries.pairs("ruby", "test")
LOG = "2027-01-02 10:00:00 | INFO | fairseq_cli.generate | {'_name': None}\n"


def read(name, content, ids=("A", "B"), filter=None):
    Path(name).write_text(content, encoding="utf-8")
    outputs = read_outputs(Path(name), filter)
    return align(outputs, ids), outputs.notes


def generated(row, source, target, hypotheses):
    lines = [f"S-{row}\t{source}", f"T-{row}\t{target}"]
    for text in hypotheses:
        lines += [f"H-{row}\t-0.25\t{text.upper()}", f"D-{row}\t-0.25\t{text}", f"P-{row}\t-0.1000 -0.4000"]
    return "\n".join(lines) + "\n"


def logged(row, replies, answer, filter="none", **more):
    fields = {"doc_id": row, "doc": {}, "target": "", "resps": [replies], "filtered_resps": [answer], "filter": filter}
    return json.dumps(fields | more) + "\n"


def test_fairseq_out_of_order_with_logs_and_several_hypotheses():
    content = LOG + generated(1, "s", "t", ["b\tc", ""]) + LOG + generated(0, "s", "t", ["a", "x"])
    assert read("generate-test.txt", content + "Generate test with beam=5: BLEU4 = 1.00\n") == (
        [["a", "x"], ["b\tc", ""]],
        (),
    )


@pytest.mark.parametrize("score", ["-0.25", "-1.5e-05", "-1e-05", "0.0", "-inf"])
def test_fairseq_hypotheses_alone(score):
    assert read("a.txt", f"H-1\t{score}\nH-0\t{score}\t3 things\n")[0] == [["3 things"], [""]]


@pytest.mark.parametrize(
    ("given", "expected", "notes"),
    [("▁Ret urns ▁it", "Returns it", 1), ("Ret@@ urns it", "Returns it", 1), ('f ( " a ▁ b " @@c )', None, 0)],
)
def test_fairseq_pieces_are_joined(given, expected, notes):
    found, said = read("a.txt", f"H-0\t-0.5\t{given}\n", ["A"])
    assert (found, len(said)) == ([[expected or given]], notes)


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n▁@")).map(str.strip)


@given(data=st.data(), ranked=st.lists(st.lists(texts, min_size=1, max_size=3), min_size=1, max_size=4))
def test_each_tools_file_keeps_any_text(tmp_path_factory, data, ranked):
    folder, ids = tmp_path_factory.mktemp("tools"), [f"F{row}" for row in range(len(ranked))]
    rows = data.draw(st.permutations(list(enumerate(ranked))))
    files = {
        "generate.txt": LOG + "".join(generated(row, "s", "t", own) for row, own in rows),
        "samples.jsonl": "".join(logged(row, own, own[0]) for row, own in rows),
        "generations.json": json.dumps(ranked),
    }
    for name, content in files.items():
        assert read(folder / name, content, ids)[0] == ranked


def test_lm_eval_filters():
    content = "".join(logged(row, ["a!", "b!"], "a", "strict") for row in (0, 1))
    content += "".join(logged(row, ["a!", "b!"], ["a", "b"], "both") for row in (1, 0))
    assert read("a.jsonl", content) == ([["a"], ["a"]], ("filter strict (of strict, both)",))
    assert read("a.jsonl", content, filter="both")[0] == [["a", "b"], ["a", "b"]]
    with pytest.raises(HarnessError, match="Choose from: strict, both"):
        read("a.jsonl", content, filter="loose")


@pytest.mark.parametrize(("names", "expected"), [("BA", [["1"], ["0"]]), ("XY", [["0"], ["1"]])])
def test_lm_eval_goes_by_the_datas_ids_if_they_are_the_splits(names, expected):
    content = "".join(logged(row, [str(row)], str(row), doc={"id": name}) for row, name in enumerate(names))
    assert read("a.jsonl", content)[0] == expected


def test_bigcode_generations_that_still_hold_the_prompt():
    prompt = "def f\nend\n=begin The goal of this function is to:\n"
    content = json.dumps([[f"{prompt} Add one.\n=end"], [prompt]])
    assert read("generations.json", content) == ([["Add one."], [""]], ("prompts were cut from the generations",))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", generated(0, "s", "t", "a") * 2, "line 6: S-0 is repeated"),
        ("a.txt", generated(0, "s", "t", "a") + "S-1\ts\n", r"1 missing \('B'\)\. See a.txt, line 6"),
        ("a.txt", generated(0, "s", "t", "a") + generated(2, "s", "t", "a"), r"1 unknown \('row 2'\)"),
        ("a.jsonl", logged(0, [], "", filtered_resps=[["-1.5", "False"]] * 2), "line 1: .*generate_until"),
        ("a.jsonl", logged(-1, ["a"], "a"), "line 1: 'doc_id'"),
        ("a.jsonl", logged(0, ["a"], "a") * 2, r"1 repeated \('A'\).*line 2"),
        ("results.json", json.dumps({"results": {}, "configs": {}}, indent=2), "--log_samples"),
    ],
    ids=range(7),
)
def test_refusals(name, content, message):
    with pytest.raises(HarnessError, match=message):
        read(name, content)


def test_each_tools_file_gets_the_score_of_a_plain_one(sample_dir):
    rows = [(row, code, summary, summary.partition(" ")[2]) for row, (code, summary) in enumerate(PAIRS)]
    files = {
        "plain.txt": "".join(f"{text}\n" for *_, text in rows),
        "generate-test.txt": "".join(generated(row, code, gold, [text]) for row, code, gold, text in rows[::-1]),
        "samples_code2text_ruby_2027-01-02T10-00-00.jsonl": "".join(
            logged(row, [text], text, doc={"code_tokens": code.split()}, target=gold) for row, code, gold, text in rows
        ),
        "generations_codexglue_code_to_text-ruby.json": json.dumps([[text] for *_, text in rows]),
    }
    for name, content in files.items():
        Path(name).write_text(content)
    first, *others = (harness.score(name, "ruby-summ", data_dir=sample_dir) for name in files)
    assert 0 < first.scores["smoothed_bleu"] < 100
    assert [(run.scores, run.notes) for run in others] == [(first.scores, [])] * 3
