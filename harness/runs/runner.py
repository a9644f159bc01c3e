"""From a system, or from its outputs, to a stored and scored run."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from harness.cache.stages import StageCache
from harness.core import Candidates, Corpus, HarnessError, Prediction, Split, System, Task, fingerprint
from harness.predictions.replies.summary import summaries_in
from harness.runs.attempts import Attempt
from harness.runs.decoding import decoded, decoding_stage
from harness.runs.records import FLOORS, DataRecord, Round, Run, StageRecord, candidates_in
from harness.runs.repairs import TOKENS, repair_stage
from harness.runs.scoring import Evaluation, references
from harness.support.redaction import shown_system
from harness.support.terminal import log

_LIBRARIES = ("code-harness", "torch", "transformers", "adapters")
_COUNTED = {
    "cut_off": "replies cut at the length limit",
    "failure": "failed calls counted as wrong",
    "rejected": "prompts that the server rejects, counted as wrong",
}


class RecordedCorpus:
    """Notes what a system asks for, so that no system can leave its training data out of the record."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self.used: dict[tuple[str, str], Split] = {}

    def train(self, language: str) -> Split:
        return self._noted(self._corpus.train(language))

    def valid(self, language: str) -> Split:
        return self._noted(self._corpus.valid(language))

    def documented(self, language: str, name: str, decontaminate: bool) -> Split:
        return self._noted(self._corpus.documented(language, name, decontaminate))

    def monolingual(self, language: str, corpus: str, decontaminate: bool) -> Split:
        return self._noted(self._corpus.monolingual(language, corpus, decontaminate))

    def parallel(self, source: str, target: str) -> Split:
        return self._noted(self._corpus.parallel(source, target))

    def solved(self, task: Task, name: str) -> Split:
        return self._noted(self._corpus.solved(task, name))

    def declarations(self, task: Task) -> Mapping[str, str]:
        return self._corpus.declarations(task)

    def _noted(self, split: Split) -> Split:
        self.used[split.language, split.name] = split
        return split


class Experiment:
    """One system on one split: planned when it is made, then built, then scored."""

    def __init__(self, system: System, corpus: Corpus, evaluation: Evaluation, cache: StageCache, runs_dir: Path):
        task, split, recorded = evaluation.task, evaluation.split, RecordedCorpus(corpus)
        self.plan = plan = system.plan(task, recorded)
        self.evaluation, self.cache = replace(evaluation, sampled=plan.sampled), cache
        decoding = decoding_stage(plan, task, split, f"{split.language} {split.name}")
        self._attempt = Attempt(decoding, cache) if plan.opaque else None
        self._decoding = self._attempt.stage if self._attempt else decoding
        self._rounds = [self._decoding]
        for number in range(1, plan.repairs + 1):
            self._rounds.append(repair_stage(plan, task, split, self._rounds[-1], number, evaluation.execution))
        self._decoding = self._rounds[-1]
        self.stages = self._decoding.lineage()
        self.run = run = _new_run(system.name, task, split, runs_dir, [decoding.key, system.settings])
        run.settings = dict(system.settings)
        run.prompt = plan.prompt
        if plan.backbone and plan.model:
            run.backbone_stage, run.model_stage = plan.backbone.key, plan.model.key
        run.training_data = [*map(DataRecord.model_validate, plan.training_data), *map(_record, recorded.used.values())]
        run.notes = list(dict.fromkeys([*run.notes, *plan.notes, *system.notes, *_data_notes(run.training_data)]))
        run.hide_keys()

    def build(self) -> None:
        self.run.path.parent.mkdir(parents=True, exist_ok=True)  # A bad folder should not cost a day's training.
        pending = [stage for stage in self.stages if not self.cache.is_cached(stage)]
        log(self.plan.heading, "bold")
        for stage in self.stages:
            log(f"  {self.cache.state(stage):<12}{stage.name}", None if stage in pending else "dim")
        if warning := self.plan.warning(pending):
            log(warning, "bold yellow")
        for stage in self.stages:
            self.cache.need(stage)
            if stage in pending:
                log(f"Finished {stage.name} in {timedelta(seconds=round(self.cache.report(stage)['seconds']))}")

    def is_finished(self) -> bool:
        if not all(map(self.cache.is_cached, self.stages)):
            return False
        return self.evaluation.has_scored(self.folder(), [each.candidates for each in self._predictions])

    def folder(self) -> Path:
        """Returns the run's folder, once it is built. Other predictions than an earlier run's get a new one."""
        path, candidates = self.run.path, [each.candidates for each in self._predictions]
        with suppress(HarnessError):
            if list(map(candidates_in, Run.load(path).rows())) != candidates:
                return path.with_name(f"{path.name}-{fingerprint([candidates])[:6]}")
        return path

    def score(self) -> Run:
        run = self.run.model_copy(update={"path": self.folder()}, deep=True)
        reports = {stage: self.cache.report(stage) for stage in self.stages}
        run.stages = [StageRecord(name=stage.name, key=stage.key, **report) for stage, report in reports.items()]
        run.save_curves({stage.name: report["curves"] for stage, report in reports.items() if "curves" in report})
        candidates, details = zip(*self._predictions, strict=True)
        run.tokens = _tokens(details)
        run.served_models = sorted({each["served_model"] for each in details if each.get("served_model")})
        for name, fact in _COUNTED.items():
            if count := sum(bool(each.get(name)) for each in details):
                run.notes.append(f"{fact} ({count:,})")
        run.notes += sorted({note for each in details for note in each.get("notes", ())})
        if len(run.served_models) > 1:
            run.notes.append(f"answered by several models ({', '.join(run.served_models)})")
        if self._attempt:
            self._attempt.ends_in(run.path)
        run = self.evaluation.score(run, candidates, details)
        if self.plan.repairs:
            run.rounds = [self._round(decoded(self.cache.folder(stage))) for stage in self._rounds]
            run.save(run.rows(), run.resamples())
        return run

    def _round(self, predictions: Sequence[Prediction]) -> Round:
        candidates, details = zip(*predictions, strict=True)
        return Round(scores=self.evaluation.execution_scores(candidates), tokens=_tokens(details))

    @cached_property
    def _predictions(self) -> list[Prediction]:
        return decoded(self.cache.folder(self._decoding))


def score_outputs(
    name: str, seed: int | None, predictions: Sequence[Candidates], evaluation: Evaluation, runs_dir: Path
) -> Run:
    details: Sequence[Mapping[str, Any]] = ()
    if not evaluation.task.target:
        predictions, details = zip(*map(summaries_in, predictions), strict=True)
    identity: Sequence[Any] = predictions if seed is None else [seed, *predictions]
    run = _new_run(name, evaluation.task, evaluation.split, runs_dir, identity)
    if seed is not None:
        run.settings["seed"] = seed
        run.notes.append(f"seed {seed}")
    if extracted := sum(map(bool, details)):
        run.notes.append(f"summaries taken out of replies, special tokens or subwords ({extracted:,})")
    if missing := sum(not candidates for candidates in predictions):
        run.notes.append(f"{missing:,} missing, counted as wrong")
    return evaluation.score(run, predictions, details)


def score_floor(
    name: str, note: str, predictions: Sequence[Candidates], evaluation: Evaluation, runs_dir: Path
) -> None:
    """Stores a floor's run apart from the user's, and only once for any set of examples."""
    run = _new_run(name, evaluation.task, evaluation.split, runs_dir / FLOORS, predictions)
    if not evaluation.has_scored(run.path, predictions):
        run.notes.append(note)
        evaluation.score(run, predictions)


def _tokens(details: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    """Counts the tokens of all the attempts, if each says how many it had."""
    attempts = [each for own in details for each in (own, *own.get("attempts", ()))]
    return {name: sum(each[name] for each in attempts) for name in TOKENS if all(name in each for each in attempts)}


def _record(data: Split) -> DataRecord:
    return DataRecord(
        language=data.language,
        split=data.name,
        origin=data.origin,
        examples=len(data.examples),
        removed=data.removed,
        official=data.official,
        fingerprint=data.fingerprint,
    )


def _data_notes(used: Sequence[DataRecord]) -> list[str]:
    training = [data for data in used if data.split != "valid"]
    if not all(data.official for data in training):
        return [f"partial or unofficial training data ({sum(data.examples for data in training):,} examples)"]
    return [] if all(data.official for data in used) else ["unofficial validation data"]


def _new_run(system: str, task: Task, split: Split, runs_dir: Path, identity: Sequence[Any]) -> Run:
    """The same system, examples and identity always get the same folder."""
    key = fingerprint([system, references(split.examples, split), *identity])[:10]
    label = re.sub(r"[^A-Za-z0-9_-]+", "-", shown_system(system))[:60]
    run = Run(
        path=runs_dir / f"{task.name.replace(':', '.')}.{split.name}.{label}.{key}",
        task=task.name,
        task_origin=task.origin,
        language=task.language,
        target=task.target,
        split=split.name,
        system=system,
        examples=len(split.examples),
        official=split.official,
        notes=list(split.notes),
        selection_notes=[note for note in split.notes if split.whole and note not in split.whole.notes],
    )
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            run.versions[library] = metadata.version(library)
    return run
