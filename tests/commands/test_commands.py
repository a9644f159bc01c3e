"""Everything that a user can do without training."""

import json
from pathlib import Path

import pytest

import harness
from harness_tasks.benchmarks.sample import summaries

REFERENCES = [summary for _, summary in summaries.pairs("ruby", "test")]
HEAVY = {"torch", "transformers", "adapters", "datasets", "evaluate", "scipy", "matplotlib", "pyarrow"}


@pytest.fixture
def outputs():
    Path("mine.txt").write_text("".join(f"{row}\t{text}\n" for row, text in enumerate(REFERENCES)))
    return "mine.txt"


def test_score_prints_one_object_and_stores_the_run(command, outputs, sample_dir):
    result = json.loads(command("score", outputs, "--task", "ruby-summ", "--data-dir", sample_dir, "--json").stdout)
    expected = {"task": "ruby-summ", "split": "test", "system": "mine", "examples": 40, "official": False}
    assert result.items() >= {**expected, "scores": {"smoothed_bleu": 100}}.items()
    (run,) = harness.load_runs()
    assert run.path.resolve() == Path(result["path"])
    assert [(row["id"], row["prediction"]) for row in run.rows()] == [(str(n), t) for n, t in enumerate(REFERENCES)]


@pytest.mark.parametrize("arguments", ["--help", "list", "list advfusion", "leaderboard", "score"])
def test_light_commands_import_nothing_heavy(command, outputs, sample_dir, arguments):
    more = [outputs, "--task", "ruby-summ", "--data-dir", sample_dir] if arguments == "score" else []
    result = command(*arguments.split(), *more, python=["-X", "importtime"])
    assert result.returncode == 0
    assert not HEAVY & {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --system advfuson --task ruby-summ", "Did you mean 'advfusion'?"),
        ("run --system fusion --task ruby", "Did you mean 'ruby-summ'?"),
        ("run --system fusion --task ruby-summ --split train", "Unknown split"),
        ("run --system fusion --task ruby-summ --preset huge", "Unknown preset"),
        ("run --system fusion --task ruby-summ --set step=3", "Did you mean 'steps'?"),
        ("run --system fusion --task ruby-summ --set mute=zero", "Unknown setting 'mute'"),
        ("run --system fusion --task ruby-summ --set steps=0", "Cannot set steps to '0'"),
        ("run --system fusion --task ruby-summ --set learning_rate=nan", "Cannot set learning_rate"),
        ("run --system fusion --task ruby-summ --set steps", "KEY=VALUE"),
        ("run --system fusion --task ruby-summ --limit 0", "at least 1"),
        ("run --system fusion --task ruby-summ --data-dir nowhere", "does not exist"),
        ("run --system fusion --task ruby-summ --data-dir .", "Expected codexglue/ruby/test.jsonl"),
        ("run --system fusion --task ruby-summ --data-dir DATA --set languages=go,php", "must include"),
        ("run --system fusion --task ruby-summ --data-dir DATA --set backbone=no/model", "--set backbone=FOLDER"),
        ("run --system fusion --task ruby-summ", "pass --data-dir"),
        ("run --system fusion --task java-to-python", "fusion summarizes code"),
        ("score mine.txt --task java-to-python --data-dir DATA", "has no transcoder/transcoder_test.java.tok"),
        ("errors nobody", "neither a run's folder nor a system"),
        ("score absent.txt --task ruby-summ", "Cannot read absent.txt"),
        ("score mine.txt --task ruby-summ --metrics codebleu", "Unknown ruby-summ metric"),
        ("score mine.txt --task ruby-summ --metrics smothed_bleu", "Did you mean 'smoothed_bleu'?"),
        ("leaderboard --format xls", "Unknown format"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, outputs, sample_dir, arguments, message):
    result = command(*arguments.replace("DATA", str(sample_dir)).split())
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_missing_prediction_counts_as_wrong_only_on_request(sample_dir):
    half = dict(enumerate(REFERENCES[:20]))
    with pytest.raises(harness.HarnessError, match="20 missing"):
        harness.score(half, "ruby-summ", data_dir=sample_dir)
    run = harness.score(half, "ruby-summ", data_dir=sample_dir, allow_missing=True)
    assert run.scores == {"smoothed_bleu": 50}
    assert run.notes == ["20 missing, counted as wrong"]


def test_a_limit_is_recorded(sample_dir):
    run = harness.score(REFERENCES, "ruby-summ", data_dir=sample_dir, limit=7)
    assert (run.examples, run.notes) == (7, ["first 7 of 40 examples"])


def test_a_references_file_ranks_with_the_same_data(outputs, sample_dir):
    Path("gold.txt").write_text("\n".join(REFERENCES) + "\n\n")
    runs = [
        harness.score(outputs, "ruby-summ", **data) for data in ({"references": "gold.txt"}, {"data_dir": sample_dir})
    ]
    assert runs[0].bases == runs[1].bases


def test_new_outputs_under_an_old_name_replace_nothing(sample_dir):
    for predictions in (REFERENCES, REFERENCES, ["\ud800"] * 40):
        harness.score(predictions, "ruby-summ", name="../same", data_dir=sample_dir)
    assert len(harness.load_runs()) == 2


def test_a_run_in_format_1_opens():
    Path("runs/old").mkdir(parents=True)
    basis = {"signature": "s", "fingerprint": "f", "examples": 1, "official": False}
    record = {"format": 1, "task": "go-summ", "split": "test", "system": "old", "examples": 1, "official": False}
    record |= {"created": "2027-01-02T00:00:00Z", "scores": {"smoothed_bleu": 1.5}, "bases": {"smoothed_bleu": basis}}
    Path("runs/old/run.json").write_text(json.dumps(record))
    assert harness.load_runs()[0].model_dump(mode="json").items() >= record.items()
    Path("runs/old/run.json").write_text(json.dumps({**record, "format": 2}))
    with pytest.raises(harness.HarnessError, match="newer harness"):
        harness.Run.load(Path("runs/old"))


def test_doctor_fails_without_data_and_passes_with_it(command, sample_dir, built_toolchains):
    offline, local = command("doctor"), command("doctor", "--data-dir", sample_dir)
    assert offline.returncode == 1
    assert local.returncode == ("fail  run " in local.stdout)  # Only a toolchain may be lacking.
    assert "--data-dir" in offline.stdout
    assert "ruby (train, valid, test)" in local.stdout
