"""Any `evaluate` metric. It gives a score for the whole set, on a scale and in a direction of its own."""

import math
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.core import HarnessError
from harness.metrics.base import EXTERNAL
from harness.metrics.submission import Submission
from harness.support.text import canonical, one_line


class ExternalMetric:
    def __init__(self, name: str) -> None:
        """After its prefix, `name` is on the hub, or a module's file or folder."""
        import evaluate

        self.name, path = name, name.removeprefix(EXTERNAL)
        try:
            self._module = evaluate.load(path)
        except Exception as error:  # It runs the module's own code.
            raise HarnessError(f"`evaluate` cannot load {path} ({one_line(error)[:200]}).") from None
        if self._module.name == "code_eval":
            raise HarnessError("code_eval runs predictions outside the sandbox. Use ca.")
        self._stem = Path(path).stem
        self.signature = f"{EXTERNAL}{self._stem}|module:{self._module._hash[:12]}"

    def scores(self, submission: Submission) -> dict[str, float]:
        """The result that is named after the module, or `score`; failing those, each that is a number."""
        if submission.task.target:
            pairs = [(" ".join(guess), [" ".join(gold)]) for guess, gold in submission.token_pairs]
        else:
            examples = zip(submission.predictions, submission.split.examples, strict=True)
            pairs = [
                (canonical("".join(candidates[:1])), list(map(canonical, submission.split.references_of(example))))
                for candidates, example in examples
            ]
        features = self._module.features
        single = any(
            getattr(each.get("references"), "dtype", None) == "string"
            for each in (features if isinstance(features, list) else [features])
        )
        if single and any(golds[1:] for _, golds in pairs):
            raise HarnessError(f"The metric {self._stem} takes one reference, and some of these examples have several.")
        try:
            result = self._module.compute(
                predictions=[guess for guess, _ in pairs],
                references=[golds[0] if single else golds for _, golds in pairs],
            )
            numbers = {
                key: number for key, value in result.items() if (number := _number(value, len(pairs))) is not None
            }
        except Exception as error:
            raise HarnessError(f"The metric {self._stem} failed: {one_line(error)[:200]}") from error
        if not numbers:
            raise HarnessError(f"The metric {self._stem} gave no finite number.")
        main = next(
            (
                key
                for key in (self._stem, "score", *numbers)
                if key in numbers and (len(numbers) == 1 or key in (self._stem, "score"))
            ),
            None,
        )
        name = EXTERNAL + self._stem
        return {name: numbers[main]} if main else {f"{name}.{key}": value for key, value in numbers.items()}


def _number(value: Any, examples: int) -> float | None:
    """Returns the value if it is a finite number, or the mean of a number for each example."""
    if isinstance(value, list) and len(value) == examples and all(isinstance(each, Real) for each in value):
        value = fmean(value)
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None
