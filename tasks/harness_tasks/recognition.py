"""Recognises outputs that were made for another split, task or language.

Ids, quoted references and rows that plainly belong to other examples are proof, and the outputs are refused.
What predictions look like is only a sign, since a poor system can look the same: they are scored, with a note.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.core import Candidates, HarnessError, Split, Task
from harness.languages import TRANSLATABLE, language_title
from harness.predictions import Entry, Outputs, align, with_ids
from harness.predictions.matching import misplaced
from harness.predictions.resemblance import are_unrelated, code_language, is_same, sampled, share_of_code
from harness_tasks.catalog import TASKS
from harness_tasks.sources import LANGUAGES


@dataclass
class OutputsCheck:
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
            if sign := self._other_split() or self._other_scripts():
                raise self._refusal(sign, f" {error}") from None
            raise
        # Row numbers fit any split that is long enough, when --limit or --allow-missing lets the rest be absent.
        if self._numbered and self.outputs.filled not in (len(ids), len(aligned)) and (sign := self._other_split()):
            assert self._other
            if self._other.official:
                raise self._refusal(sign, f" If they are its first ones, pass --limit {self.outputs.filled}.")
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
        for target, tested in self.split.tested_by_target.items():
            if tested and target != self.task.target and self._given == set(tested):
                return (
                    f"its ids are those of the functions with a script for translations into {language_title(target)}"
                )
        return None

    def _check_quotes(self) -> Iterator[str]:
        quoting = [each for each in self.outputs.entries if each.reference or each.source]
        if not quoting or not self.outputs.sure_quotes:
            return
        if self.task.target in TRANSLATABLE and self.task.language in TRANSLATABLE:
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
        return "the sources and references that it quotes are those of other data"

    def _signs(self, texts: Sequence[str]) -> Iterator[str]:
        task, code = self.task, share_of_code(texts)
        language = code_language(texts) if task.target in TRANSLATABLE else None
        if language and language != task.target:
            like = "like the sources" if language == task.language else f"as for {task.language}-to-{language}"
            yield f"predictions are {language_title(language)}, {like}, and not {language_title(str(task.target))}"
        elif code is not None and code > 0.5 and not task.target:
            yield "predictions are code, and not summaries"
        elif (
            code is not None
            and code < 0.05
            and task.target in TRANSLATABLE
            and not (task.template or task.whole_programs)
        ):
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
