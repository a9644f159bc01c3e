"""What is wrong with a summary, by rules on its text. The first rule that fits gives its category."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from harness.languages.names import function_name, words
from harness.runs.records import best_candidate

CATEGORIES = (
    "empty",
    "exact",
    "generic",
    "repetition",
    "restates the name",
    "unknown identifier",
    "too short",
    "too long",
    "other",
)

_IDENTIFIER = re.compile(r"(?<=`)[A-Za-z_]\w*(?=`)|\b(?=\w*(?:[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z]))\w++")
_FILLER = "a an the this its it of to for from in on with by as if is are and or given specified method function"
_EMPTY_WORDS = frozenset(f"{_FILLER} get gets return returns".split())
_ENDING = re.compile(r"(?<=\w\w\w)(?:ies|ing|e?s|ed|e|y)$")


def categories(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    texts = [best_candidate(row) for row in rows]
    said = [tuple(words(text)) for text in texts]
    # Copies of one function may well get one summary. With references alone, the inputs are not known.
    inputs = Counter(own for own, _ in {(own, row["source"] or row["id"]) for own, row in zip(said, rows, strict=True)})
    many = max(5, len(rows) / 1000)
    return [_category(text, own, row, inputs[own] >= many) for text, own, row in zip(texts, said, rows, strict=True)]


def _category(text: str, said: tuple[str, ...], row: Mapping[str, Any], generic: bool) -> str:
    source, reference = row["source"], tuple(words(row["reference"]))
    if not said:
        return "empty"
    if said == reference:
        return "exact"
    if generic:
        return "generic"
    if (repeats := _repeats(said)) and repeats > _repeats(reference):
        return "repetition"
    content = {_stem(word) for word in said if word not in _EMPTY_WORDS}
    if content and content <= set(map(_stem, words(function_name(source)))):
        return "restates the name"
    names = _IDENTIFIER.findall(text)
    if (
        source
        and names
        and set(map(str.lower, names)) - set(re.findall(r"\w+", f"{source} {row['reference']}".lower()))
    ):
        return "unknown identifier"
    if 3 * len(said) < len(reference):
        return "too short"
    return "too long" if len(said) > 3 * len(reference) else "other"


def _repeats(said: tuple[str, ...]) -> int:
    """Runs of three words that occurred before, or are one word three times."""
    triples = list(zip(said, said[1:], said[2:], strict=False))
    return len(triples) - len(set(triples)) + sum(a == b == c for a, b, c in triples)


def _stem(word: str) -> str:
    return _ENDING.sub("", word)
