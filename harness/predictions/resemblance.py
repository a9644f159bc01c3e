"""What texts look like, from a few hundred of them and without a parser, so that every file can be checked."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from harness.core import Example
from harness.languages import LANGUAGES

T = TypeVar("T")

_SAMPLE = 200
START = 2000
_FEWEST_FOR_A_LANGUAGE = 5
_FEWEST_FOR_RELATEDNESS = 100
_FUNCTION = re.compile(r"\bdef\s++\w++\s*+\(|\)[\w\s]{0,80}+\{")
LAYOUT = re.compile(r"\b(?:NEW_LINE|INDENT|DEDENT)\b|<?<unk>>?")


def sampled(items: Sequence[T]) -> Sequence[T]:
    """Returns a few hundred of the items, evenly spread."""
    return items[:: len(items) // _SAMPLE + 1]


def share_of_code(texts: Sequence[str]) -> float | None:
    """Returns the share of non-blank texts that define a function, or None if they are too few to tell."""
    starts = [text[:START] for text in sampled(texts) if text.strip()]
    return (
        sum(map(bool, map(_FUNCTION.search, starts))) / len(starts) if len(starts) >= _FEWEST_FOR_A_LANGUAGE else None
    )


def code_language(texts: Sequence[str]) -> str | None:
    """Returns the texts' language, if one is far ahead. A short function may fit several, and has no say."""
    starts = [text[:START] for text in sampled(texts) if _FUNCTION.search(text[:START])]
    marks = {name: re.compile(each.telltale) for name, each in LANGUAGES.items() if each.telltale}
    votes = Counter({language: sum(map(bool, map(mark.search, starts))) for language, mark in marks.items()})
    (language, most), (_, next_most) = votes.most_common(2)
    return language if most >= max(_FEWEST_FOR_A_LANGUAGE, len(sampled(texts)) / 8, 4 * next_most) else None


def is_same(quoted: str, own: str) -> bool:
    """Whether they are one text, though either may be cut short, tokenized otherwise, or lack rare words."""
    first, second = (
        set(pairwise(["", *re.findall(r"[^\W_]+", LAYOUT.sub(" ", text[:START]).lower())])) for text in (quoted, own)
    )
    return quoted.split() == own.split() or 2 * len(first & second) > min(len(first), len(second))


def are_unrelated(texts: Sequence[str], examples: Sequence[Example]) -> bool:
    """Whether varied predictions share no more words with their own examples than with distant ones."""
    rows = sampled(range(len(examples)))
    if len(examples) < _FEWEST_FOR_RELATEDNESS or 2 * len({texts[row] for row in rows}) < len(rows):
        return False
    known = [_words(examples[row].source) | _words(examples[row].reference) for row in rows]
    nearer = farther = 0
    for number, row in enumerate(rows):
        said = _words(texts[row])
        lead = len(said & known[number]) - len(said & known[number - len(rows) // 2])
        nearer, farther = nearer + (lead > 0), farther + (lead < 0)
    return nearer + farther >= len(rows) / 4 and nearer < 1.75 * farther


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Za-z][a-z]{2,}", text[:START])}
