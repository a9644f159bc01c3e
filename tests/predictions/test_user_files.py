"""Files as users bring them: other columns, samples, other orders, and what tools leave in them."""

import json
import random
import unicodedata
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

import harness
from harness import HarnessError
from harness_tasks.benchmarks.sample import summaries

GOLD = ["sends the café menu .", "closes an idle socket .", "merges two sorted lists ."]
PAIRS = summaries.pairs("ruby", "test")


def lines(form):
    return "".join(f"{form(id, text)}\n" for id, text in enumerate(GOLD))


def json_lines(form):
    return lines(lambda id, text: json.dumps(form(id, text)))


def scored(name, content, **options):
    Path("gold.txt").write_text("\n".join(GOLD))
    Path(name).write_text(content)
    return harness.score(name, "ruby-summ", **{"references": "gold.txt"} | options)


PERFECT = {
    "bart.txt": lines(lambda _, text: f"</s><s>{text}</s><pad>"),
    "chat.txt": lines(lambda _, text: f"{text}<|im_end|>"),
    "sentencepiece.txt": lines(lambda _, text: " ".join(f"▁{word[:3]} {word[3:]}".strip() for word in text.split())),
    "fastbpe.txt": lines(lambda _, text: f"{text[:2]}@@ {text[2:]}"),
    "wordpiece.txt": lines(lambda _, text: f"{text[:2]} ##{text[2:]}"),
    "json-strings.txt": lines(lambda _, text: json.dumps(text)),
    "decomposed.txt": lines(lambda _, text: unicodedata.normalize("NFD", text)),
    "score-first.tsv": lines(lambda id, text: f"{id}\t-1.5e-2\t{text}"),
    "printed.txt": lines(lambda id, text: {"idx": id, "pred": text}),
    "printed-lists.txt": lines(lambda _, text: [text]),
    "tokens.json": json.dumps([text.split() for text in GOLD]),
    "names.jsonl": json_lines(lambda id, text: {"Example_ID": id, "Hypothesis": text}),
    "pipeline.jsonl": json_lines(lambda _, text: {"output": [{"generated_text": text}]}),
    "parts.jsonl": json_lines(lambda id, text: {"id": id, "response": {"content": [{"type": "text", "text": text}]}}),
    "messages-batch.jsonl": json_lines(
        lambda id, text: {"custom_id": str(id), "result": {"message": {"content": [{"type": "text", "text": text}]}}}
    ),
    "chat-batch.jsonl": json_lines(
        lambda id, text: {
            "id": f"request-{9 - id}",
            "custom_id": str(id),
            "response": {"status_code": 200, "body": {"choices": [{"message": {"content": text}}]}},
            "error": None,
        }
    ),
    "titled.csv": "Predictions\nid,generated\n" + lines(lambda id, text: f"{id},{text}"),
    "shuffled.jsonl": "".join(json.dumps({"reference": text, "prediction": text}) + "\n" for text in GOLD[::-1]),
}


@pytest.mark.parametrize("name", PERFECT)
def test_a_perfect_file_scores_100(name):
    assert scored(name, PERFECT[name]).scores == {"smoothed_bleu": 100}


def test_what_was_taken_off_is_noted_and_kept():
    run = scored("bart.txt", PERFECT["bart.txt"])
    assert "special tokens" in " ".join(run.notes)
    assert run.rows()[0]["reply"] == f"</s><s>{GOLD[0]}</s><pad>"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", lines(lambda _, text: f"{text}\tdoes a thing"), "ambiguous"),
        ("a.txt", lines(lambda id, _: [0, 713, 40 + id, 2]), "token ids"),
        ("a.txt", lines(lambda id, _: f"tensor([ 0, {id}, 2])"), "token ids"),
        ("a.jsonl", json_lines(lambda id, text: {"id": id, "output": text, "response": "no"}), "--column prediction"),
        ("a.csv", "id,T5,BART\n0,a,b\n", "--column prediction"),
        ("a.txt", "a b\nopenai.RateLimitError: slow down\nc d\n", "line 2, which is an error message"),
        ("a.txt", "a b\nc d\n503 Service Unavailable\n", "1 missing"),
    ],
)
def test_a_file_that_would_get_a_wrong_score_is_refused(name, content, message):
    with pytest.raises(HarnessError, match=message) as raised:
        scored(name, content)
    assert "--allow-missing" not in str(raised.value)


def test_a_column_is_chosen_by_name(command):
    Path("all.csv").write_text("Truth,T5,BART\n" + lines(lambda _, text: f"{text},no,{text}"))
    options = "--references", "all.csv", "--column", "prediction=bart", "--column", "reference=Truth", "--json"
    assert json.loads(command("score", "all.csv", "--task", "ruby-summ", *options).stdout)["scores"] == {
        "smoothed_bleu": 100
    }


def test_parquet():
    Path("gold.txt").write_text("\n".join(GOLD))
    pyarrow.parquet.write_table(pyarrow.table({"id": [2, 1, 0], "prediction": GOLD[::-1]}), "a.parquet")
    assert harness.score("a.parquet", "ruby-summ", references="gold.txt").scores == {"smoothed_bleu": 100}


def test_the_best_of_several_references_counts():
    Path("several.jsonl").write_text(json_lines(lambda id, text: {"id": id, "references": ["does a thing .", text]}))
    assert harness.score(GOLD, "ruby-summ", references="several.jsonl").scores == {"smoothed_bleu": 100}


@pytest.mark.parametrize("split", ["valid", "test"])
def test_a_folder_with_two_splits(sample_dir, split):
    Path("out").mkdir()
    for name, own in {"dev": "valid", "test": "test"}.items():
        Path(f"out/{name}.output").write_text("\n".join(text for _, text in summaries.pairs("ruby", own)))
    assert harness.score("out", "ruby-summ", split=split, data_dir=sample_dir).scores == {"smoothed_bleu": 100}


def test_rows_sorted_by_length_need_their_ids(write_split):
    rng = random.Random(0)
    texts = [" ".join("".join(rng.choices("abcdefgh", k=5)) for _ in range(rng.randint(4, 12))) for _ in range(60)]
    write_split(Path("ruby/test.jsonl"), [(f"def f{row} end", text) for row, text in enumerate(texts)])
    order = sorted(range(60), key=lambda row: len(texts[row]))
    Path("hyp.txt").write_text("\n".join(texts[row] for row in order))
    Path("ids.txt").write_text("\ufeff" + "\r\n".join(map(str, order)))
    with pytest.raises(HarnessError, match="--ids"):
        harness.score("hyp.txt", "ruby-summ", data_dir=".")
    assert harness.score("hyp.txt", "ruby-summ", ids="ids.txt", data_dir=".").scores == {"smoothed_bleu": 100}


@pytest.mark.parametrize("key", ["id", "source"])
def test_a_subset_is_scored_alone_and_ranks_apart(sample_dir, key):
    rows = [{key: row if key == "id" else PAIRS[row][0], "prediction": PAIRS[row][1]} for row in (31, 4, 17)]
    Path("some.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(HarnessError, match="--subset"):
        harness.score("some.jsonl", "ruby-summ", data_dir=sample_dir)
    run = harness.score("some.jsonl", "ruby-summ", subset=True, data_dir=sample_dir)
    assert (run.scores, [row["id"] for row in run.rows()]) == ({"smoothed_bleu": 100}, ["4", "17", "31"])
    harness.score(["no"] * 40, "ruby-summ", data_dir=sample_dir)
    assert [record["rank"] for record in harness.leaderboard(floors=False).records()] == [1, 1]


def test_a_sample_is_the_same_for_files_and_systems_and_part_of_a_larger_one(sample_dir):
    def ids(run):
        return {row["id"] for row in run.rows()}

    filed = harness.score([text for _, text in PAIRS], "ruby-summ", sample=7, data_dir=sample_dir)
    same, larger = (harness.run("name", "ruby-summ", sample=count, data_dir=sample_dir) for count in (7, 12))
    assert filed.scores == {"smoothed_bleu": 100}
    assert set(map(str, range(7))) != ids(filed) == ids(same) < ids(larger)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sampled": True}, "--sampled"),
        ({"metrics": "rouge"}, "evaluate:"),
        ({"limit": 1, "sample": 1}, "not both"),
        ({"columns": {"prediction": "x"}}, "does not apply"),
    ],
)
def test_an_option_takes_effect_or_is_refused(options, message):
    with pytest.raises(HarnessError, match=message):
        scored("a.txt", "\n".join(GOLD), **options)


def test_an_option_that_takes_one_value_is_not_given_two(command):
    result = command("leaderboard", "--runs-dir", "mine", "--runs-dir=theirs")
    assert (result.returncode, "--runs-dir takes one value" in result.stderr) == (2, True)
