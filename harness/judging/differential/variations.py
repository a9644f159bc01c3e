"""New inputs from old ones: steered by a comparison's operands, changed at random, enlarged, or made extreme."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.judging.differential.domain import Domain
from harness.languages.types import Type

Path = tuple[int, ...]

_LONGEST = 70
_FOREIGN = ("é", "ß", "日本", "\U0001f600", "É\U0001f600")
_HALVES = (0.5, -0.5, 1.5, 2.5, -2.5, 0.125, -0.125, 1e-7, 2.0**31, 2.0**53, -(2.0**63), 2.0**100)


class Part(NamedTuple):
    """A number, a character, a text or a list, somewhere in an input."""

    path: Path
    type: Type
    value: Any


def parts_of(row: Sequence[Any], domain: Domain) -> list[Part]:
    found, waiting = [], [Part((n,), *pair) for n, pair in enumerate(zip(domain.types, row, strict=True))]
    for path, type, value in waiting:
        type = type.items[0] if type.kind == "optional" else type
        if type.kind in ("int", "float", "char", "string", "list") and value is not None:
            found.append(Part(path, type, value))
        if type.kind == "choice":
            waiting.append(Part((*path, 1), type.items[value[0]], value[1]))
        elif isinstance(value, list):
            waiting += [Part((*path, place), type.item(place), item) for place, item in enumerate(value)]
    return found


def replaced(row: Sequence[Any], part: Part, value: Any, domain: Domain) -> list[Any]:
    """Returns the input with another value in one place. A length that was exact stays so."""

    def put(within: Any, path: Path) -> Any:
        return [*within[: path[0]], put(within[path[0]], path[1:]), *within[path[0] + 1 :]] if path else value

    new = put(row, part.path)
    for n, sequence in domain.bounds.items():
        if row[n] == len(row[sequence]) and part.path == (sequence,):
            new[n] = len(new[sequence])
    return new


def steered(row: Sequence[Any], left: float, right: float, domain: Domain) -> Iterator[list[Any]]:
    """Yields inputs on which a comparison of these two operands may come out equal, or the other way."""
    if max(abs(left), abs(right)) >= 2**31:
        return
    for part in parts_of(row, domain):
        kind, value = part.type.kind, part.value
        for seen, wanted in ((left, right), (right, left)):
            values: list[Any] = []
            if kind in ("int", "float") and (value == seen or len(part.path) == 1):
                exact = value + wanted - seen
                values = [round(exact) + step if kind == "int" else round(exact * 8) / 8 + step for step in (0, 1, -1)]
            elif kind in ("char", "string") and 32 <= min(seen, wanted) <= max(seen, wanted) < 126:
                values = [value.replace(chr(int(seen)), chr(int(wanted) + step)) for step in (0, 1)]
            if kind in ("string", "list") and 0 < len(value) == seen and 0 <= wanted < _LONGEST:
                values += [(value * _LONGEST)[: int(wanted) + step] for step in (0, 1) if _can_resize(part)]
            yield from (replaced(row, part, each, domain) for each in values if each != value)


def mutated(row: Sequence[Any], domain: Domain, rng: random.Random) -> list[Any]:
    """Returns the input with one small change."""
    if not (parts := parts_of(row, domain)):
        return list(row)
    whole = [part for part in parts if len(part.path) == 1]
    part = rng.choice(whole if whole and rng.random() < 0.6 else parts)
    value, alike = part.value, [each.value for each in parts if each.type == part.type]
    if part.type.kind in ("int", "float"):
        step = 1 if part.type.kind == "int" else rng.choice([1.0, 0.5, 0.125])
        value = rng.choice([value + step, value - step, -value, value * 2, value * 0, rng.choice(alike)])
    elif part.type.kind == "char" or not value or not _can_resize(part):
        value = rng.choice(alike)
    else:
        start, end = sorted(rng.choices(range(len(value) + 1), k=2))
        piece = rng.choice([value[start:end][::-1], value[start:end] * 2, value[:0], value[-1:], value[:1]])
        if part.type.kind == "string" and rng.random() < 0.3:
            piece = rng.choice([*domain.characters, *domain.words, value[start:end].swapcase()])
        value = (value[:start] + piece + value[end:])[:_LONGEST]
    return replaced(row, part, value, domain)


def enlarged(row: Sequence[Any], size: int, domain: Domain, rng: random.Random) -> list[Any]:
    """Returns the input with one or two of its numbers near this size. Lengths and indices stay."""
    numbers = [part for part in parts_of(row, domain) if part.type.kind == "int" and part.path[0] not in domain.bounds]
    new = list(row)
    for part in rng.sample(numbers, min(len(numbers), rng.randint(1, 2))):
        value = rng.choice([size, size - 1, rng.randint(size // 2, size), 1 << size.bit_length() - 1])
        new = replaced(new, part, -value if part.value < 0 else value, domain)
    return new


def extreme(row: Sequence[Any], domain: Domain, rng: random.Random, large: bool) -> list[Any]:
    """Returns the input with up to two parts at the edges of their types. `large` allows the largest integers."""
    keeps_bounds = rng.random() < 0.75
    parts = [part for part in parts_of(row, domain) if not (keeps_bounds and part.path[0] in domain.bounds)]
    whole = [part for part in parts if len(part.path) == 1]
    chosen = rng.sample(parts, min(len(parts), 2)) if rng.random() < 0.5 else rng.sample(whole, min(len(whole), 1))
    new = list(row)
    for part in sorted(chosen, key=lambda each: -len(each.path)):
        new = replaced(new, part, rng.choice(_edges(part, rng, large)), domain)
    return new


def _edges(part: Part, rng: random.Random, large: bool) -> Sequence[Any]:
    type, value = part.type, part.value
    if type.kind == "int":
        low, high = type.limits
        largest = [low, low + 1, high, high - 1, high // 2 + 1, 2**31 - 1, -(2**31), 46341] if large else []
        return [-value, -value - 1, -1, 0, *largest]
    if type.kind == "float":
        return [-value, *(_HALVES if large else _HALVES[:7])]
    if type.kind == "char":
        return ["é", " ", "0", "Z", "~"]
    if type.kind == "list":
        return [[], value[:1], value] if _can_resize(part) else [value]
    cut, foreign = rng.randint(0, len(value)), rng.choice(_FOREIGN)
    return [
        "",
        foreign,
        value[:cut] + foreign + value[cut:],
        foreign + value,
        f" {value} ",
        value + value[-1:] * 2,
        value * 4,
    ]


def _can_resize(part: Part) -> bool:
    """A matrix keeps its shape."""
    return part.type.kind == "string" or (len(part.path) == 1 and part.type.depth == 1 and not part.type.size)
