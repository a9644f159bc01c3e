"""Scores a run's predictions, storing the run before any code is executed."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness.core import Candidates, Example, ExecutionOptions, HarnessError, Split, Task, fingerprint
from harness.judging.verdict import OUTCOMES
from harness.metrics import with_several
from harness.metrics.base import Metric, Scope
from harness.metrics.external import ExternalMetric
from harness.metrics.submission import Submission
from harness.runs.records import ComparisonKey, Run, content_of


def references(examples: Sequence[Example], split: Split) -> str:
    others = split.other_references
    return fingerprint(
        split.references_of(each) if each.id in others else split.stored(each).reference for each in examples
    )


@dataclass(frozen=True)
class Evaluation:
    task: Task
    split: Split
    metrics: Sequence[Metric]
    execution: ExecutionOptions
    external: Sequence[ExternalMetric] = ()
    sampled: bool = False

    def score(self, run: Run, predictions: Sequence[Candidates], details: Sequence[Mapping[str, Any]] = ()) -> Run:
        submission = Submission(self.task, self.split, predictions, self.execution, self.sampled)
        rows = self._rows(run, submission, details)
        resamples = self._kept_resamples(run)
        metrics = with_several(self.metrics, predictions, self.sampled)
        slow = [*(metric.name for metric in self.metrics if metric.executes), *(each.name for each in self.external)]
        run.pending, run.sampled = list(dict.fromkeys([*run.pending, *slow])), self.sampled
        for metric in metrics:
            if not metric.executes:
                self._measure(metric, submission, run, rows, resamples)
        run.save(rows.values(), resamples)
        with _finishable(run):
            for metric in metrics:
                if metric.executes:
                    self._measure(metric, submission, run, rows, resamples)
                    run.save(rows.values(), resamples)
            for other in self.external:
                basis = self._comparison_key(other.signature, Scope(self.split.examples, self.split.official))
                for name, value in other.scores(submission).items():
                    run.scores[name], run.bases[name] = value, basis
        if slow:
            run.pending = [name for name in run.pending if name not in slow]
            run.save(rows.values(), resamples)
        if not run.scores:
            raise HarnessError("None of these examples has a test for these metrics, so none can be executed.")
        return run

    def execution_scores(self, predictions: Sequence[Candidates]) -> dict[str, float]:
        """Returns the scores that run code, and stores nothing."""
        submission = Submission(self.task, self.split, predictions, self.execution)
        metrics = [metric for metric in self.metrics if metric.executes and metric.scope(submission).examples]
        return {metric.name: metric.aggregate(metric.measure(submission)) for metric in metrics}

    def on_scored_examples(self) -> "Evaluation":
        """Returns the same without the examples that no metric of it scores, so that no system is asked for them."""
        if self.external or not all(metric.executes for metric in self.metrics):
            return self
        submission = Submission(self.task, self.split, [], self.execution)
        scored = {example.id for metric in self.metrics for example in metric.scope(submission).examples}
        examples = [example for example in self.split.examples if example.id in scored]
        part = self.split.part(
            examples or self.split.examples, f"only the functions that are scored ({len(examples):,})"
        )
        return replace(self, split=replace(part, has_all_that_are_scored=part.whole is self.split))

    def has_scored(self, path: Path, predictions: Sequence[Candidates]) -> bool:
        """Whether the run in this folder has every one of these scores."""
        with suppress(HarnessError):
            stored = {name: basis.signature for name, basis in Run.load(path).bases.items()}
            metrics = with_several(self.metrics, predictions, self.sampled)
            return not self.external and all(
                stored.get(metric.name) == metric.signature_on(self.split) for metric in metrics
            )
        return False

    def _kept_resamples(self, run: Run) -> dict[str, Any]:
        with suppress(HarnessError):
            return {name: scores for name, scores in run.resamples().items() if name in run.scores}
        return {}

    def _rows(
        self, run: Run, submission: Submission, details: Sequence[Mapping[str, Any]]
    ) -> dict[str, dict[str, Any]]:
        """Returns the rows by id. If these predictions were scored before, those results are kept."""
        rows: dict[str, dict[str, Any]] = {
            example.id: {
                **self.split.stored(example)._asdict(),
                "prediction": texts[0] if len(texts) == 1 else texts or None,
            }
            for example, texts in zip(self.split.examples, submission.predictions, strict=True)
        }
        for row, more in zip(rows.values(), details, strict=False):
            row |= {name: value for name, value in more.items() if name not in row}
        for id in rows.keys() & self.split.other_references.keys():
            rows[id]["other_references"] = list(self.split.other_references[id])
        with suppress(HarnessError, ValueError):
            stored = Run.load(run.path)
            earlier = {row["id"]: row for row in stored.rows()}
            if all(earlier.get(id, {}).get("prediction", ...) == row["prediction"] for id, row in rows.items()):
                rows = {
                    id: earlier[id] | row | {"source": row["source"] or earlier[id]["source"]}
                    for id, row in rows.items()
                }
                for name in ("scores", "bases", "parts", "outcomes", "uncovered"):
                    setattr(run, name, getattr(stored, name))
                run.versions = stored.versions | run.versions
        run.content = content_of([(row["source"], row["reference"]) for row in rows.values()])
        if self.task.target:
            for row, candidates in zip(rows.values(), submission.code, strict=True):
                row["extracted"] = next(iter(candidates), None)
        return rows

    def _measure(
        self,
        metric: Metric,
        submission: Submission,
        run: Run,
        rows: dict[str, dict[str, Any]],
        resamples: dict[str, Any],
    ) -> None:
        from harness.metrics.bootstrap import resampled

        if not (scope := metric.scope(submission)).examples:
            return
        statistics = metric.measure(submission)
        for example, values in zip(scope.examples, statistics, strict=True):
            rows[example.id].setdefault("statistics", {})[metric.name] = values
        run.scores[metric.name], run.bases[metric.name] = (
            metric.aggregate(statistics),
            self._comparison_key(metric.signature_on(self.split), scope),
        )
        resamples[metric.name] = resampled(statistics, metric.score)
        if parts := metric.parts(statistics):
            run.parts[metric.name] = parts
        for id, details in metric.details(submission).items():
            rows[id] |= details
        if metric.executes:
            outcomes = Counter(row["outcome"] for row in rows.values() if "outcome" in row)
            run.outcomes = {outcome: outcomes[outcome] for outcome in OUTCOMES} if outcomes else None
            run.uncovered = dict(Counter(row["uncovered"] for row in rows.values() if "uncovered" in row).most_common())
            run.versions |= {"toolchain": submission.runner.pool.toolchain.version}
            run.versions |= {"sandbox": "on" if self.execution.sandboxed else "off"}

    def _comparison_key(self, signature: str, scope: Scope) -> ComparisonKey:
        digest = fingerprint([references(scope.examples, self.split), *scope.tests])
        return ComparisonKey(
            signature=signature, fingerprint=digest, examples=len(scope.examples), official=scope.official
        )


@contextmanager
def _finishable(run: Run) -> Iterator[None]:
    try:
        yield
    except HarnessError as error:
        command = shlex.join(["harness", "score", str(run.path)])
        raise HarnessError(f"{error} The predictions are saved; to finish: {command}") from error
