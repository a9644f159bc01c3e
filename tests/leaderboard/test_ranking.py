import json
from pathlib import Path

import harness
from harness import api
from harness_tasks import sample

REFERENCES = [summary for _, summary in sample.pairs("ruby", "test")]


def test_only_runs_on_the_same_examples_are_ranked_together(sample_dir):
    def score(name, predictions, task="ruby-summ", **options):
        harness.score(predictions, task, name=name, data_dir=sample_dir, **options)

    score("poor", ["x"] * 40)
    score("good", REFERENCES)
    score("as good", REFERENCES)
    score("limited", REFERENCES, limit=5)
    score("on valid", REFERENCES, split="valid")
    score("on go", REFERENCES, "go-summ")
    boards = [[(rank, run.system) for rank, run in board.ranked()] for board in api.leaderboard("ruby-summ")]
    assert boards == [[(1, "as good"), (1, "good"), (3, "poor")], [(1, "limited")], [(1, "on valid")]]


def test_names_stay_text_and_a_damaged_run_hides_no_other(command, sample_dir):
    harness.score(REFERENCES, "ruby-summ", name="[bold]a[/x] :smile: \x1b[2J", data_dir=sample_dir)
    Path("runs/broken").mkdir()
    Path("runs/broken/run.json").write_text('{"format": 1, "task"')
    result = command("leaderboard")
    assert "[bold]a[/x] :smile: \\x1b[2J" in result.stdout
    assert "100.00" in result.stdout
    assert "not the official set" in result.stdout
    assert "runs/broken is damaged" in result.stderr
    assert [row["rank"] for row in json.loads(command("leaderboard", "--format", "json").stdout)] == [1]
