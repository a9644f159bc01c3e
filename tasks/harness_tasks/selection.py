"""Which of a split's examples are scored, and which of them a file's rows are for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.core import HarnessError, Split, fingerprint
from harness.predictions import Outputs, is_for, read_ids, with_ids
from harness.predictions.matching import matched_by_quotes


@dataclass(frozen=True)
class Selection:
    limit: int | None = None
    sample: int | None = None
    ids: tuple[str, ...] = ()

    @classmethod
    def of(cls, limit: int | None, sample: int | None = None, ids: Path | None = None) -> Self:
        for name, count in {"limit": limit, "sample": sample}.items():
            if count is not None and count < 1:
                raise HarnessError(f"The {name} must be at least 1.")
        if limit and sample:
            raise HarnessError("Give --limit or --sample, not both.")
        return cls(limit, sample, tuple(read_ids(ids)) if ids else ())

    def apply(self, split: Split) -> Split:
        return self.first(self.sampled(self.named(split)))

    def named(self, split: Split) -> Split:
        if not self.ids:
            return split
        own, seen = {example.id for example in split.examples}, set()
        for id in self.ids:
            if id not in own or id in seen:
                raise HarnessError(f"--ids has {id[:120]!r}{' twice' if id in own else ', which the split does not'}.")
            seen.add(id)
        return only(split, self.ids, "chosen by --ids")

    def sampled(self, split: Split) -> Split:
        """The same for every system, and part of every larger sample."""
        if not self.sample:
            return split
        drawn = sorted((example.id for example in split.examples), key=lambda id: fingerprint([id]))
        return only(split, drawn[: self.sample], "a sample")

    def first(self, split: Split) -> Split:
        return split.part(
            split.examples[: self.limit], f"first {self.limit or 0:,} of {len(split.examples):,} examples"
        )

    def fit(
        self, outputs: Outputs, split: Split, subset: bool, other: Callable[[], Split | None]
    ) -> tuple[Outputs, Split]:
        """The rows and the examples to line up, before any limit. `other` gives the task's other split."""
        outputs = _without_the_other_split(outputs, split, other)
        if self.ids and outputs.in_order:
            outputs = _named(outputs, self.ids, "--ids")
            outputs = outputs._replace(notes=(*outputs.notes, "in the order of --ids"))
        elif not self.ids:
            outputs = matched_by_quotes(outputs, split.examples)
        whole = [example.id for example in split.examples]
        if subset and not self.ids:
            part = _subset(outputs, split, whole, other)
        elif (
            not self.ids
            and (scripted := split.tested())
            and is_for(outputs, [each.id for each in scripted], self.limit)
        ):
            split = part = split.part(scripted, f"only the functions with test scripts ({len(scripted):,})")
            whole = [example.id for example in scripted]
        else:
            part = self.named(split)
        if (chosen := self.sampled(part)) is split:
            return outputs, split
        if outputs.in_order:
            ids = whole if outputs.filled > len(chosen.examples) else [example.id for example in chosen.examples]
            outputs = _named(outputs, ids, "the split" if ids is whole else "the sample")
        left_out = set(whole) - {example.id for example in chosen.examples}
        entries = [each._replace(row=None) for each in with_ids(outputs.entries, whole) if each.id not in left_out]
        return outputs._replace(entries=entries), chosen


def only(split: Split, ids: Sequence[str | None], how: str) -> Split:
    """Returns the part with these ids in the split's own order, so that two runs on it are paired."""
    wanted = set(ids)
    examples = [example for example in split.examples if example.id in wanted]
    return split.part(examples, f"{len(examples):,} of {len(split.examples):,} examples, {how}")


def _named(outputs: Outputs, ids: Sequence[str], by: str) -> Outputs:
    if not outputs.filled <= len(ids) <= len(outputs.entries):
        raise HarnessError(f"{outputs.origin} has {outputs.filled:,} predictions, and {by} has {len(ids):,} ids.")
    return outputs._replace(entries=[each._replace(id=id) for each, id in zip(outputs.entries, ids, strict=False)])


def _subset(outputs: Outputs, split: Split, whole: Sequence[str], other: Callable[[], Split | None]) -> Split:
    if outputs.in_order:
        raise HarnessError(f"Nothing in {outputs.origin} shows which examples it is for. Name them with --ids FILE.")
    ids = [each.id for each in with_ids(outputs.entries, whole)]
    second = other() if set(ids) == set(map(str, range(len(ids)))) else None
    is_another_split = second and second.official and len(second.examples) == len(ids)
    return split if is_another_split or not set(ids) <= set(whole) else only(split, ids, "those that the file has")


def _without_the_other_split(outputs: Outputs, split: Split, other: Callable[[], Split | None]) -> Outputs:
    """A folder may have a file for each example of both splits."""
    own = {example.id for example in split.examples}
    rest = {each.id for each in outputs.entries} - own if outputs.from_folder else set()
    if not rest or len(rest) == len(outputs.entries) or not (second := other()):
        return outputs
    if not rest <= {example.id for example in second.examples} - own or any(str(id).isdecimal() for id in rest):
        return outputs
    return outputs._replace(entries=[each for each in outputs.entries if each.id in own])
