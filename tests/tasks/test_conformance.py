"""What every benchmark must do, on the bundled sample."""

import pytest

import harness
from harness.languages.entry import function_names
from harness.languages.tokens import is_tokenized
from harness.metrics import METRICS
from harness_tasks.catalog import BENCHMARKS, TASKS
from harness_tasks.sources import Sample
from tests.loading import load_split

SAMPLED = [name for name, task in TASKS.items() if ":" not in name and len(task.metrics) > bool(task.target)]
"""The tasks that the sample has references for. `test_benchmarks.py` has the others."""


def test_task_names_are_distinct():
    assert len(TASKS) == sum(len(benchmark.tasks()) for benchmark in BENCHMARKS)


@pytest.mark.parametrize("name", SAMPLED)
def test_a_split_has_distinct_ids_and_plain_code(name):
    task, split = TASKS[name], load_split(name, "test", Sample())
    ids = [example.id for example in split.examples]
    assert len(set(ids)) == len(ids) > 0
    assert all(example.source and example.reference for example in split.examples)
    assert split.fingerprint == load_split(name, "test", Sample()).fingerprint
    assert set(split.tests) | set(split.source_functions) <= set(ids)
    assert (bool(split.tests), bool(split.source_functions)) == ("ca" in task.metrics, "equivalence" in task.metrics)
    for example in split.examples if task.target else []:
        assert not is_tokenized(example.source)
        assert function_names(task.target, example.reference)


@pytest.mark.parametrize("name", SAMPLED)
def test_its_references_get_full_marks(name):
    references = [example.reference for example in load_split(name, "test", Sample()).examples]
    metrics = [each for each in TASKS[name].metrics if not METRICS[each].executes]
    scores = harness.score(references, name, metrics=metrics, data_dir=Sample()).scores
    assert scores == pytest.approx(dict.fromkeys(metrics, 100))
