import json
from pathlib import Path
from statistics import fmean, stdev

import pytest

import harness
from harness.runs.records import DataRecord, StageRecord


def ranked(**options):
    tables = harness.leaderboard(floors=False, **options).tables
    return [
        [(row.cells[column].rank, row.system) for row in table.rows if column in row.cells]
        for table in tables
        for column in table.columns
    ]


def edited(run, **changes):
    (run.path / "run.json").write_text(run.model_copy(update=changes).model_dump_json())


def test_only_runs_on_the_same_examples_and_signature_are_ranked_together(score):
    score("poor", 0)
    score("good")
    score("as good")
    score("limited", limit=5)
    score("on valid", split="valid")
    score("on go", task="go-summ")
    other = score("other rules")
    edited(other, bases={"smoothed_bleu": other.bases["smoothed_bleu"].model_copy(update={"signature": "v2"})})
    expected = [[(1, "as good"), (1, "good"), (3, "poor")], [(1, "other rules")], [(1, "limited")], [(1, "on valid")]]
    assert ranked(task="ruby-summ") == expected


def test_a_system_has_one_row_across_languages(score):
    for task in ("go-summ", "ruby-summ"):
        score("mine", 0.5, task)
    score("only go", 1, "go-summ")
    (table,) = harness.leaderboard(floors=False).tables
    assert [column.title for column in table.columns] == ["Ruby", "Go"]
    assert [(row.system, len(row.cells)) for row in table.rows] == [("mine", 2), ("only go", 1)]


def test_rows_that_are_not_significantly_behind_the_best_are_marked(score):
    for draw, (name, quality) in enumerate({"a": 0.8, "b": 0.8, "far behind": 0.4}.items()):
        score(name, quality, draw=draw)
    records = {each["system"]: each for each in harness.leaderboard(floors=False).records()}
    assert {name: each["leads"] for name, each in records.items()} == {"a": True, "b": True, "far behind": False}
    best = min(records.values(), key=lambda each: each["rank"])["system"]
    for name, each in records.items():
        assert each["low"] < each["score"] < each["high"]
        assert each["p_value"] == harness.compare(best, name).metrics["smoothed_bleu"].p_value


def test_seeds_share_a_row_and_their_spread_counts_in_the_test(score):
    scores = [score("noisy", quality, seed=seed).scores["smoothed_bleu"] for seed, quality in enumerate((1, 1, 0.3))]
    score("steady", 0.97)
    steady, noisy = harness.leaderboard(floors=False).records()
    assert (noisy["seeds"], noisy["notes"]) == (3, [])
    assert (noisy["score"], noisy["spread"]) == pytest.approx((fmean(scores), stdev(scores)))
    assert steady["score"] - noisy["score"] > 15
    assert noisy["leads"]


def test_runs_that_differ_in_more_than_their_seed_are_never_averaged(score):
    def trained(draw, seed, data="a", **settings):
        record = DataRecord(
            language="ruby", split="train", origin="", examples=1, removed=0, official=True, fingerprint=data
        )
        stages = [StageRecord(name="", key="", seconds=600, trainable_parameters=count) for count in (5, 21_252_096)]
        edited(
            score("model", 0.5, draw=draw), settings={"seed": seed, **settings}, training_data=[record], stages=stages
        )

    trained(0, seed=1)
    trained(1, seed=2)
    trained(2, seed=2)
    trained(3, seed=3, data="b")
    trained(4, seed=4, steps=9)
    score("outputs", 0.5, draw=5)
    score("outputs", 0.5, draw=6)
    rows = harness.leaderboard(floors=False).tables[0].rows
    assert sorted((row.system, len(row.paths)) for row in rows) == [
        *[("model", 1), ("model", 2), ("model (2)", 1), ("model (3)", 1)],
        *[("outputs", 1), ("outputs (2)", 1)],
    ]
    assert {(row.size, row.time) for row in rows} == {("21.3M", "20 min"), ("", "")}


@pytest.mark.parametrize(
    ("file", "content", "still_shown"),
    [
        ("run.json", '{"format": 1, "task"', False),
        ("run.json", None, False),
        ("run.json", "[]", False),
        ("resamples.json", '{"smoothed_bleu": "AAAA"}', True),
        ("examples.jsonl", '{"id": "0"}\n', True),
        ("curves.json", "{", True),
        ("attention.json", "{}", True),
    ],
)
def test_a_damaged_run_is_named_and_hides_no_other(score, capsys, file, content, still_shown):
    score("whole")
    path = score("damaged", 0.5).path / file
    path.unlink() if content is None else path.write_text(content)
    capsys.readouterr()
    board = harness.leaderboard(floors=False)
    board.html("site")
    assert [each["system"] for each in board.records()] == ["whole", "damaged"][: 1 + still_shown]
    assert path.parent.name in capsys.readouterr().err


def test_a_score_that_is_not_a_number_counts_as_damage(score):
    path = score("odd").path / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"scores": {"smoothed_bleu": float("nan")}}))
    assert not harness.load_runs()


def test_published_numbers_stand_apart_and_follow_official_runs_only(real_data, score):
    score("sample")
    assert {each["kind"] for each in harness.leaderboard(floors=False).records()} == {"measured"}
    harness.score(real_data / "outputs/summarization/codebert.ruby.test.output", "ruby-summ", data_dir=real_data)
    published = [each for each in harness.leaderboard(floors=False).records() if each["kind"] == "published"]
    assert {(each["task"], each["rank"], bool(each["source"])) for each in published} == {("ruby-summ", None, True)}
    assert all(each["kind"] == "measured" for each in harness.leaderboard(published=False, floors=False).records())


def test_doubtful_published_cells_have_their_notes():
    records = {
        (each["system"], each["task"], each["metric"]): each for each in harness.leaderboard(published=True).records()
    }
    doubtful = records["AdvFusion", "go-summ", "smoothed_bleu"]
    assert doubtful["score"] == 24.09
    assert "validation" in doubtful["notes"][0]
    assert sum(bool(each["notes"]) for each in records.values()) == 7
    assert records["PLBART, BT via S&G", "python-to-java", "ca"]["score"] == 31.9
    assert not Path("runs").exists()
