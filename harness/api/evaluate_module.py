"""The harness's metrics as an `evaluate` module. `evaluate` copies this file, and reads its imports line by line."""

from typing import Any

import datasets
import evaluate

from harness.api.evaluate_metric import measure


class Harness(evaluate.Metric):
    def _info(self) -> Any:
        return evaluate.MetricInfo(
            description="Metrics for code summarization and translation. The config's name is the metric's.",
            citation="",
            inputs_description="predictions, references and, for translation, the task's name as `task`.",
            features=datasets.Features(predictions=datasets.Value("string"), references=datasets.Value("string")),
        )

    def _compute(self, predictions: list[str], references: list[str], **options: Any) -> dict[str, float]:
        return measure(self.config_name, predictions, references, **options)
