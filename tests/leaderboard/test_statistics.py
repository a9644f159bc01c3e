"""Intervals and tests against scipy and sacrebleu, on real outputs. Two bootstraps agree up to their own noise."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from scipy import stats

import harness
from harness.metrics import METRICS
from harness.metrics.bootstrap import interval, paired_p_value, resampled
from harness_tasks.benchmarks.sample.problems import example_outputs
from harness_tasks.sources import Sample


def per_example(run, metric="smoothed_bleu"):
    return np.array([100 * row["statistics"][metric][0] for row in run.rows() if metric in row["statistics"]])


@pytest.fixture
def codebert(real_data):
    return harness.score(real_data / "outputs/summarization/codebert.ruby.test.output", "ruby-summ", data_dir=real_data)


def test_the_interval_agrees_with_scipy(codebert):
    expected = stats.bootstrap([per_example(codebert)], np.mean, method="percentile", random_state=0)
    (record,) = harness.leaderboard(published=False, floors=False).records()
    assert (record["low"], record["high"]) == pytest.approx(expected.confidence_interval, abs=0.08)


@pytest.mark.parametrize("shortened", [0.03, 0.1, 0.6])
def test_the_paired_test_agrees_with_scipy(codebert, real_data, shortened):
    rng = random.Random(1)
    texts = [row["prediction"] for row in codebert.rows()]
    texts = [text.rpartition(" ")[0] if rng.random() < shortened else text for text in texts]
    other = harness.score(texts, "ruby-summ", data_dir=real_data)
    ours, differences = (
        harness.compare(codebert, other).metrics["smoothed_bleu"],
        per_example(other) - per_example(codebert),
    )
    expected = stats.bootstrap([differences], np.mean, method="percentile", random_state=0)
    assert ours.difference == pytest.approx(differences.mean())
    assert ours.interval == pytest.approx(expected.confidence_interval, abs=0.3 * expected.standard_error)
    assert ours.p_value == pytest.approx(stats.ttest_1samp(differences, 0).pvalue, abs=0.04)


def test_a_corpus_metrics_interval_agrees_with_sacrebleu(real_data):
    sources = (real_data / "transcoder/transcoder_test.java.tok").read_text().splitlines()
    copies = [line.partition(" | ")[2].removeprefix("public ") for line in sources]
    run = harness.score(copies, "java-to-python", metrics=["bleu"], data_dir=real_data)
    expected = BLEU(tokenize="none", force=True).corpus_score(
        copies, [[row["reference"] for row in run.rows()]], n_bootstrap=1000
    )
    (record,) = harness.leaderboard(published=False, floors=False).records()
    assert record["score"] == pytest.approx(expected.score, abs=0.05)
    assert (record["high"] - record["low"]) / 2 == pytest.approx(expected._ci, rel=0.1)


def test_mcnemar_and_the_examples_that_moved(command):
    outputs = example_outputs()
    careful, hasty = (
        harness.score(each, "java-to-python", name=name, metrics=["ca"], data_dir=Sample())
        for name, each in outputs.items()
    )
    before, after = per_example(hasty, "ca"), per_example(careful, "ca")
    lost, gained = int((before > after).sum()), int((after > before).sum())
    result = json.loads(command("compare", hasty.path, "careful-example", "--json", "--examples", 9).stdout)
    ca = result["metrics"]["ca"]
    assert (ca["only_a"], ca["only_b"], len(result["losses"]), len(result["gains"])) == (lost, gained, lost, gained)
    assert ca["mcnemar_p_value"] == pytest.approx(min(1, 2 * stats.binom.cdf(min(lost, gained), lost + gained, 0.5)))
    assert gained > 2
    assert "McNemar" in command("compare", "hasty-example", "careful-example").stdout
    assert harness.compare(hasty, hasty).metrics["ca"].mcnemar_p_value == 1


def test_runs_are_compared_on_the_examples_that_they_share(score):
    assert harness.compare(score("whole", 0.5), score("part", limit=9)).metrics["smoothed_bleu"].examples == 9
    with pytest.raises(harness.HarnessError, match="cannot be compared"):
        harness.compare("whole", score("valid", split="valid"))


def test_the_order_in_which_seeds_finished_changes_nothing(score):
    def results(order):
        folder = "".join(map(str, order))
        for name, seeds in {"a": [0, 1, 2], "b": order}.items():
            for seed in seeds:
                score(name, 0.3 + 0.25 * seed + 0.03 * (name == "b"), draw=seed, seed=seed, runs_dir=folder)
        records = harness.leaderboard(runs_dir=folder, floors=False).records()
        return [(record["low"], record["high"], record["p_value"]) for record in records]

    assert results([0, 1, 2]) == results([2, 0, 1])
    assert results([1, 2, 0])[1][2] > 0.3


def test_a_seed_that_is_scored_again_replaces_its_broken_run(score):
    for seed, quality in [(1, 1), (2, 0), (2, 1)]:
        score("mine", quality, seed=seed)
    assert harness.leaderboard(floors=False).records()[0]["score"] == 100


def own_task(name, rows):
    tasks = ({"language": "ruby", "code": f"def f{row} ; end", "summary": f"gives number {row}"} for row in rows)
    Path(name).write_text("\n".join(map(json.dumps, tasks)))
    return name


def test_runs_are_paired_by_content_and_too_few_pairs_are_refused():
    def run(name, rows):
        return harness.score([f"gives number {row}" for row in rows], own_task(f"{name}.jsonl", rows), name=name)

    first = run("first", range(10))
    shared = harness.compare(first, run("second", range(13, 3, -1))).metrics["smoothed_bleu"]
    assert (shared.examples, shared.difference) == (6, 0)
    with pytest.raises(harness.HarnessError, match="share 1 "):
        harness.compare(first, run("third", range(9, 19)))


def test_tasks_with_the_same_examples_are_one_task():
    for name, text in {"good": "gives number", "bad": "no"}.items():
        harness.score([text] * 8, own_task(f"{name}.jsonl", range(8)), name=name)
    assert [record["rank"] for record in harness.leaderboard(floors=False).records()] == [1, 2]


def test_equal_systems_are_called_different_about_one_time_in_twenty():
    rng, mean = np.random.default_rng(0), METRICS["smoothed_bleu"].score
    draws = [rng.beta(1, 6, (100, 1)) for _ in range(41)]
    scored = [(100 * each.mean(), resampled(each, mean)) for each in draws]
    p_values = [paired_p_value(a - b, x - y, 100) for n, (a, x) in enumerate(scored) for b, y in scored[:n]]
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.1


@given(st.lists(st.integers(0, 1), min_size=1, max_size=30))
def test_an_interval_holds_its_score(passes):
    low, high = interval(resampled([[each] for each in passes], METRICS["ca"].score))
    assert 0 <= low <= 100 * np.mean(passes) <= high <= 100
