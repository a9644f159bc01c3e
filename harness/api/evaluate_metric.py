"""One metric of some predictions, with no run stored: what the `evaluate` module computes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.api.folders import Location, cache_folder, data_source
from harness.core import EVALUATION_SPLITS, Example, ExecutionOptions, HarnessError, Split
from harness.metrics import METRICS
from harness.metrics.submission import Submission
from harness.support.text import one_of
from harness_tasks.catalog import TASKS, find_task
from harness_tasks.data_files import DataFiles

EVALUATE_MODULE = str(Path(__file__).with_name("evaluate_module.py"))


def evaluate_metric(name: str) -> Any:
    """Returns one of the harness's metrics, loaded by `evaluate` with no network."""
    import evaluate

    return evaluate.load(EVALUATE_MODULE, one_of(name, METRICS, "metric"))


def measure(
    name: str,
    predictions: Sequence[str],
    references: Sequence[str],
    task: str | None = None,
    split: str = "test",
    data_dir: Location | None = None,
    cache_dir: Location | None = None,
) -> dict[str, float]:
    """Returns a score and its parts. For a metric that executes, `references` are the functions' ids."""
    metric, cache = METRICS[one_of(name, METRICS, "metric")], cache_folder(cache_dir)
    if task is None and name != "smoothed_bleu":
        raise HarnessError(f"{name} needs the direction, such as task='java-to-python'.")
    chosen = TASKS[one_of(task or "ruby-summ", TASKS, "task")]
    one_of(name, chosen.metrics, f"{chosen.name} metric")
    if metric.executes:
        whole = find_task(chosen.name)[1].load(
            chosen, one_of(split, EVALUATION_SPLITS, "split"), DataFiles(data_source(data_dir), cache)
        )
        by_id = {example.id: example for example in whole.examples}
        if len(set(references) & by_id.keys()) < len(references):
            raise HarnessError(f"The references of {name} must be distinct ids of the split's functions.")
        examples = replace(whole, examples=[by_id[id] for id in references])
    else:
        examples = Split(
            chosen.language, split, [Example(str(n), "", text) for n, text in enumerate(references)], "", False
        )
    statistics = metric.measure(Submission(chosen, examples, [[text] for text in predictions], ExecutionOptions(cache)))
    if not statistics:
        raise HarnessError(f"{name} applies to none of these functions.")
    return {name: metric.aggregate(statistics), **metric.parts(statistics)}
