"""Recognises outputs that were made for another split, task or language.

Ids, counts, quoted references and rows that plainly belong to other examples are proof, and the outputs are refused.
What predictions look like is only a sign, since a poor system can look the same: they are scored, with a note.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from harness.core import Candidates, HarnessError, Split, Task, language_title
from harness.predictions import Entry, Outputs, align, with_ids
from harness.predictions.matching import misplaced
from harness.predictions.resemblance import are_unrelated, code_language, is_same, sampled, share_of_code
from harness_tasks.catalog import LANGUAGES, OFFICIAL_SPLITS, TASKS, TRANSCODER_ROWS, TRANSCODER_SCRIPTS, TRANSLATED


class _Known(NamedTuple):
    split: str
    description: str
    tasks: Collection[str]


# No two official splits have one size.
_SIZES = {
    rows: _Known(name, f"the official {language}-summ {name} split", [f"{language}-summ"])
    for (language, name), (rows, _) in OFFICIAL_SPLITS.items()
}
_SIZES |= {
    rows: _Known(name, f"the translation tasks' {name} split", [task.name for task in TASKS.values() if task.target])
    for name, rows in TRANSCODER_ROWS.items()
}
_SIZES |= {
    rows: _Known(
        name,
        f"the {name} functions with a script for translations into {TRANSLATED[target]}",
        [task.name for task in TASKS.values() if task.target == target],
    )
    for (target, name), rows in TRANSCODER_SCRIPTS.items()
}

UNMISTAKABLE_SIZES = {rows for rows, _ in OFFICIAL_SPLITS.values()}
"""An interrupted run stops at just such a count too seldom to matter."""


@dataclass
class Fitting:
    outputs: Outputs
    task: Task
    split: Split
    load_other: Callable[[], Split | None]
    """The task's other evaluation split. It is loaded only when something is amiss."""
    own_references: bool
    """Whether the user chose the references, which may then differ from those that the outputs quote."""

    def fit(self, limit: int | None, allow_missing: bool) -> tuple[list[Candidates], list[str]]:
        """The candidates for each example, and what a reader of their score must be told."""
        named, ids = self.outputs.language, _ids(self.split)
        if named in LANGUAGES and self.task.name in TASKS and self.task.name != f"{named}-summ":
            raise self._refusal(f"its name is that of outputs for {named}-summ")
        notes = [*self.outputs.notes, *self._check_quotes()]
        try:
            aligned = align(self.outputs, ids, limit=limit, allow_missing=allow_missing)
        except HarnessError as error:
            if sign := self._other_split() or self._other_scripts() or self._official_size():
                raise self._refusal(sign, f" {error}") from None
            raise
        # Row numbers fit any split that is long enough, when --limit or --allow-missing lets the rest be absent.
        if self._numbered and (count := self.outputs.filled) not in (len(ids), len(aligned)):
            if count in UNMISTAKABLE_SIZES and self.task.name in TASKS and (sign := self._official_size()):
                raise self._refusal(sign, f" If they are its first ones, pass --limit {count}.")
            if self._other_split() and self._other:
                notes.append(f"as many predictions as the {self._other.name} split has examples")
        texts = ["".join(candidates[:1]) for candidates in aligned]
        self._check_order(texts)
        return aligned, [*notes, *self._signs(texts)]

    def _check_order(self, texts: Sequence[str]) -> None:
        examples = self.split.examples
        own = {example.id for example in examples}
        others = [example for example in (self.split.whole or self.split).examples if example.id not in own]
        if rows := misplaced(texts, everything := [*examples, *others], bool(self.task.target)):
            given, resembled = (everything[row].id[:120] for row in rows)
            raise HarnessError(
                f"The rows of {self.outputs.origin} belong to other examples: the prediction for {given!r} is plainly "
                f"for {resembled!r}, and many more are out of place. If the file is in another order, as TransCoder's "
                "evaluator sorts by length, pass --ids FILE with the ids in that order."
            )

    @cached_property
    def _other(self) -> Split | None:
        return self.load_other()

    @cached_property
    def _numbered(self) -> bool:
        """Whether the entries are told apart by nothing but their numbers, from 0."""
        entries = self.outputs.entries
        labels = {each.id if each.row is None else str(each.row) for each in entries}
        return self.outputs.in_order or labels == set(map(str, range(len(entries))))

    def _refusal(self, sign: str, more: str = "") -> HarnessError:
        return HarnessError(
            f"{self.outputs.origin} does not seem to be for {self.task.name} {self.split.name}: {sign}.{more}"
        )

    @cached_property
    def _given(self) -> set[str | None]:
        return {each.id for each in self.outputs.entries}

    @cached_property
    def _has_our_names(self) -> bool:
        return not self._numbered and not self._given.isdisjoint(_ids(self.split))

    def _official_size(self) -> str | None:
        count = self.outputs.filled
        if count not in _SIZES or count == len(self.split.examples) or self._has_our_names:
            return None
        known = _SIZES[count]
        if known.split != self.split.name or self.task.name not in known.tasks:
            return f"it has {count:,} predictions, as many as {known.description}"
        if self.split.official or self.task.target:
            return None
        return f"it has the {count:,} predictions of the official split, which {self.split.origin} does not hold"

    def _other_split(self) -> str | None:
        count = self.outputs.filled
        if self._has_our_names or (self._numbered and count == len(self.split.examples)) or not (other := self._other):
            return None
        if self._numbered and count == len(other.examples):
            return f"it has {count:,} predictions, as many as the {other.name} split (--split {other.name})"
        if not self._numbered and 2 * len(self._given.intersection(_ids(other))) > len(self._given):
            return f"its ids are those of the {other.name} split (--split {other.name})"
        return None

    def _other_scripts(self) -> str | None:
        for target, title in TRANSLATED.items():
            scripted = {id for id, evidence in self.split.evidence.items() if target in evidence.scripts}
            if scripted and target != self.task.target and self._given == scripted:
                return f"its ids are those of the functions with a script for translations into {title}"
        return None

    def _check_quotes(self) -> Iterator[str]:
        quoting = [each for each in self.outputs.entries if each.reference or each.source]
        if not quoting or not self.outputs.sure_quotes:
            return
        if self.task.target in TRANSLATED and self.task.language in TRANSLATED:
            source = code_language([each.source for each in quoting]) or self.task.language
            target = code_language([each.reference for each in quoting]) or self.task.target
            if (source, target) != (self.task.language, self.task.target):
                raise self._refusal(f"it quotes the functions of {source}-to-{target}")
        share, place = _differing(quoting, self.split)
        if share > 0.5 and not self.own_references:
            raise self._refusal(self._quoted_data(quoting), f" See {place}.")
        if share > 0.1:
            yield f"about {share:.0%} of the references that the file quotes are not these"

    def _quoted_data(self, quoting: Sequence[Entry]) -> str:
        if (other := self._other) and _differing(quoting, other, unmatched=1)[0] < 0.5:
            return f"it quotes the examples of the {other.name} split (--split {other.name})"
        own = {"".join(example.reference.split()) for example in (self.split.whole or self.split).examples}
        if 2 * sum("".join(each.reference.split()) in own for each in quoting) > len(quoting):
            return "it quotes that split's references, but in another order"
        return self._official_size() or "the sources and references that it quotes are those of other data"

    def _signs(self, texts: Sequence[str]) -> Iterator[str]:
        task, code = self.task, share_of_code(texts)
        language = code_language(texts) if task.target in TRANSLATED else None
        if language and language != task.target:
            like = "like the sources" if language == task.language else f"as for {task.language}-to-{language}"
            yield f"predictions are {language_title(language)}, {like}, and not {language_title(str(task.target))}"
        elif code is not None and code > 0.5 and not task.target:
            yield "predictions are code, and not summaries"
        elif code is not None and code < 0.05 and task.target in TRANSLATED:
            yield "predictions define no functions, and may be for another task"
        elif are_unrelated(texts, self.split.examples[: len(texts)]):
            yield "predictions are unrelated to their examples, and may be for another split or in another order"


def _ids(split: Split) -> list[str]:
    return [example.id for example in split.examples]


def _differing(quoting: Sequence[Entry], split: Split, unmatched: float = 0) -> tuple[float, str]:
    """The share of entries that quote something else than their examples, and the first one's place."""
    examples = {example.id: example for example in split.examples}
    compared, places = 0, []
    for each in sampled([each for each in with_ids(quoting, list(examples)) if each.id in examples]):
        example = examples[str(each.id)]
        pairs = [pair for pair in ((each.reference, example.reference), (each.source, example.source)) if all(pair)]
        compared += bool(pairs)
        if pairs and not any(is_same(*pair) for pair in pairs):
            places.append(each.place)
    return len(places) / compared if compared else unmatched, "".join(places[:1])
