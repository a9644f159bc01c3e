"""Finds the examples that rows are for by what the rows say, rather than by their ids or their order."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from harness.core import Example
from harness.predictions.alignment import with_ids
from harness.predictions.entries import Entry, Outputs
from harness.predictions.resemblance import LAYOUT, START, sampled
from harness.support.text import canonical

_FEWEST_ROWS = 20
_LIKE = 0.5
"""The cosine from which a prediction plainly resembles an example."""


def matched_by_quotes(outputs: Outputs, examples: Sequence[Example]) -> Outputs:
    """Rows that quote their source or reference get that example's id, if each quotes one and their own ids differ."""
    entries = outputs.entries[: outputs.filled]
    if not entries or not all(each.source or each.reference for each in entries):
        return outputs
    ids = [example.id for example in examples]
    claimed = ids if outputs.in_order else [each.id for each in with_ids(entries, ids)]
    quoted = {example.id: example for example in examples}
    if len(claimed) == len(entries) and all(
        id in quoted and _quotes(each, quoted[id]) for id, each in sampled(list(zip(claimed, entries, strict=True)))
    ):
        return outputs
    by_source, by_reference = defaultdict(list), defaultdict(list)
    for example in examples:
        by_source[_gist(example.source)].append(example)
        by_reference[_gist(example.reference)].append(example)
    found: dict[str, Entry] = {}
    for each, own in zip(entries, [*claimed, *[None] * len(entries)], strict=False):
        fitting = (each.source and by_source.get(_gist(each.source))) or (
            each.reference and by_reference.get(_gist(each.reference))
        )
        free = [example for example in fitting or () if example.id not in found]
        if not free:
            return outputs
        best = max(free[:100], key=lambda example: (example.reference == each.reference, example.id == own))
        found[best.id] = each._replace(id=best.id, row=None)
    moved = list(found) != list(claimed[: len(found)])
    notes = ("rows were matched by the text that they quote",) if moved else ()
    return outputs._replace(entries=list(found.values()), notes=(*outputs.notes, *notes))


def _quotes(entry: Entry, example: Example) -> bool:
    pairs = (entry.reference, example.reference), (entry.source, example.source)
    return any(quoted and _gist(quoted) == _gist(own) for quoted, own in pairs)


def _gist(text: str) -> str:
    """The same however the text is tokenized or laid out."""
    return re.sub(r"[\W_]+", "", LAYOUT.sub("", canonical(text))).lower()


def misplaced(texts: Sequence[str], examples: Sequence[Example], of_code: bool) -> tuple[int, int] | None:
    """Returns a row and the other row that it resembles, if many predictions plainly belong to other examples."""
    rows = sampled(range(len(texts)))
    said = {row: _terms(texts[row]) for row in rows}
    if len(texts) < _FEWEST_ROWS or _are_mostly_their_own(said, examples):
        return None
    sides = [[_terms(example.reference) for example in examples]]
    sides += [[_terms(example.source) for example in examples]] if of_code else []
    strays = {}
    for side in sides:
        holders = defaultdict(list)
        for row, terms in enumerate(side):
            for term in terms:
                holders[term].append(row)
        weights = {term: math.log(len(side) / len(own)) ** 2 for term, own in holders.items()}
        norms = [math.sqrt(sum(map(weights.__getitem__, terms))) or 1 for terms in side]
        for row, terms in said.items():
            shared = Counter[int]()
            for term in terms:
                if len(own := holders.get(term, ())) <= 500:
                    shared.update(dict.fromkeys(own, weights.get(term, 0)))
            norm = math.sqrt(sum(weights.get(term, math.log(len(side)) ** 2) for term in terms)) or 1
            cosines = {other: total / norm / norms[other] for other, total in shared.items()}
            nearest = max(cosines, key=cosines.__getitem__, default=row)
            if cosines.get(nearest, 0) >= max(_LIKE, 2 * cosines.get(row, 0)):
                strays[nearest] = row
    return next(((row, other) for other, row in strays.items())) if len(strays) >= len(rows) / 4 else None


def _are_mostly_their_own(said: dict[int, set[str]], examples: Sequence[Example]) -> bool:
    """A quick look that spares a sound file the search: predictions are nearer to their own than to a distant one."""
    known = [_terms(examples[row].source) | _terms(examples[row].reference) for row in said]
    leads = [
        len(own & known[place]) - len(own & known[place - len(known) // 2]) for place, own in enumerate(said.values())
    ]
    return sum(lead > 0 for lead in leads) >= 4 * sum(lead < 0 for lead in leads)


def _terms(text: str) -> set[str]:
    """Its words, and each two that follow each other."""
    words = re.findall(r"[^\W_]+", LAYOUT.sub(" ", text[:START]).lower())
    return {*words, *map(" ".join, pairwise(words))}
