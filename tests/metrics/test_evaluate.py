"""Our metrics in the `evaluate` library, and its metrics in ours. The tests have no network."""

from pathlib import Path

import evaluate
import pytest

import harness
from harness_tasks.benchmarks.sample import problems
from harness_tasks.sources import Sample

MODULE = """
import datasets
import evaluate

class Length(evaluate.Metric):
    def _info(self):
        features = datasets.Features(predictions=datasets.Value("string"), references={references})
        return evaluate.MetricInfo(description="", citation="", features=features)

    def _compute(self, predictions, references):
        return {result}
"""
TEXT = 'datasets.Value("string")'


@pytest.fixture(autouse=True)
def own_modules(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_METRICS_CACHE", tmp_path_factory.mktemp("metrics"))


def test_smoothed_bleu_loads_as_a_module():
    metric = evaluate.load(harness.EVALUATE_MODULE, "smoothed_bleu")
    metric.add(prediction="a b x d e f g", reference="a b c d e f")
    assert metric.compute() == {"smoothed_bleu": pytest.approx(40.6149258)}


@pytest.mark.parametrize("name", ["bleu", "exact_match", "codebleu", "ca"])
def test_translation_modules_give_the_commands_scores(name):
    outputs = problems.outputs("hasty")
    run = harness.score(outputs, "java-to-python", metrics=[name], data_dir=Sample())
    references = [row["id" if name == "ca" else "reference"] for row in run.rows()]
    options = {"task": "java-to-python", "data_dir": Sample()}
    result = harness.evaluate_metric(name).compute(predictions=list(outputs.values()), references=references, **options)
    assert result == run.scores | run.parts.get(name, {})


@pytest.mark.parametrize(
    ("references", "result", "scores"),
    [
        (TEXT, '{"length": len(predictions[0]), "detail": 9}', {"evaluate:length": 3}),
        (f"datasets.Sequence({TEXT})", '{"f1": [len(own) for own in references]}', {"evaluate:length": 1}),
        (TEXT, '{"a": 0.5, "b": 2, "name": "x"}', {"evaluate:length.a": 0.5, "evaluate:length.b": 2}),
    ],
)
def test_any_module_can_score_a_run(sample_dir, references, result, scores):
    Path("length.py").write_text(MODULE.format(references=references, result=result))
    run = harness.score(["abc"] * 40, "ruby-summ", metrics=["evaluate:length.py", "smoothed_bleu"], data_dir=sample_dir)
    assert run.scores == {"smoothed_bleu": run.scores["smoothed_bleu"], **scores}
    assert {each["metric"]: each["rank"] for each in harness.leaderboard(floors=False).records()} == {
        "smoothed_bleu": 1
    } | dict.fromkeys(scores)


def test_a_failing_module_loses_no_other_score(sample_dir):
    Path("length.py").write_text(MODULE.format(references=TEXT, result="1 / 0"))
    with pytest.raises(harness.HarnessError, match="length failed: division by zero"):
        harness.score(["abc"] * 40, "ruby-summ", metrics=["evaluate:length.py", "smoothed_bleu"], data_dir=sample_dir)
    assert list(harness.load_runs()[0].scores) == ["smoothed_bleu"]


def test_the_module_that_runs_code_outside_the_sandbox_is_refused(sample_dir):
    Path("mine.py").write_text(MODULE.format(references=TEXT, result="{}").replace("Length", "CodeEval"))
    with pytest.raises(harness.HarnessError, match="outside the sandbox"):
        harness.score(["abc"] * 40, "ruby-summ", metrics=["evaluate:mine.py"], data_dir=sample_dir)
