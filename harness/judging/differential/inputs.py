"""Random inputs, mostly small: like the given ones or, with none given, from the whole of each type."""

import random
from collections.abc import Sequence
from typing import Any

from harness.judging.differential.domain import (
    FIRST_NAME,
    LAST_NAME,
    LENGTH_NAME,
    WIDEST_FULL_ROW,
    Domain,
    numbers_in,
    texts_in,
)
from harness.languages.types import BOOL, DOUBLE, INT, STRING, Type

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "01", "0123456789", "abcdeABCDE", "abc", "abzAZ  ", "ab A1,.-_(")
_NUMBERS = (range(1, 100), range(20), range(2), range(-20, 21))
_FRACTIONS = (0, 0, 0, 0.5, 0.5, 0.25, 0.75, 0.125, 0.375, 0.625)
"""Single precision holds them exactly, so every language gets the same number."""
_LENGTHS = (1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8)
_WIDEST = 127


class InputMaker:
    def __init__(self, domain: Domain, rng: random.Random) -> None:
        self.domain, self.rng = domain, rng

    def row(self) -> list[Any]:
        """Returns an input that is like one given one, so that its alphabet, range and sortedness go together."""
        domain, rng = self.domain, self.rng
        model = rng.choice(domain.given) if domain.given else None
        self._style, whole = rng.random(), rng.random() < 0.6
        row: dict[int, Any] = {}
        for n in domain.sequences:
            row[n] = self._sequence(n, model[n] if model else None, row)
        for n, type in enumerate(domain.types):
            if n in domain.bounds:
                row[n] = self._place(n, len(row[domain.bounds[n]]), whole)
            elif n not in row:
                row[n] = self._value(n, type, row)
        return [row[n] for n in range(len(domain.types))]

    def _place(self, n: int, length: int, whole: bool) -> int:
        domain = self.domain
        name, sequence = domain.parameters[n].name, domain.bounds[n]
        exact = bool(domain.given) and all(row[n] == len(row[sequence]) for row in domain.given)
        is_length = LENGTH_NAME.fullmatch(name) and (domain.types[sequence].depth == 2 or not LAST_NAME.fullmatch(name))
        if exact or (is_length and (whole or domain.types[sequence].size)):
            return length
        if whole and (FIRST_NAME.fullmatch(name) or LAST_NAME.fullmatch(name)):
            return 0 if FIRST_NAME.fullmatch(name) else max(length - 1, 0)
        return self.rng.randint(min(length, int(bool(is_length) and self.rng.random() < 0.8)), length)

    def _sequence(self, n: int, model: Any, row: dict[int, Any]) -> Any:
        domain, rng, type = self.domain, self.rng, self.domain.types[n]
        length = rng.choice(_LENGTHS[:9] if type.depth > 1 else (*_LENGTHS, rng.randint(9, 16)))
        if rng.random() < 0.04 and not (domain.given and all(domain.columns[n])):
            length = 0
        same = [each for each in row if domain.as_long(each, n)]
        length = type.size or (len(row[same[0]]) if same else length)
        if type.depth > 2 or type.base.kind not in ("int", "float", "bool", "char", "string"):
            return [
                self._value(n, type.items[0], row)
                for _ in range(type.size or (length if same or type.base.kind == "choice" else min(length, 4)))
            ]
        if type.depth == 2 or (type.depth, type.base.kind) == (1, "string"):
            return self._lines(n, model, length)
        like = [row[each] for each in row if domain.types[each] == type]
        if like and rng.random() < 0.4:
            items = self._related(list(like[-1]), bool(same))
            items = sorted(items) if _is_sorted(model) else items
        elif type.kind == "string" and domain.words and rng.random() < 0.15:
            return rng.choice(["", " "]).join(rng.choices(domain.words, k=rng.choice([1, 1, 2, 3])))
        else:
            items = self._items(self._pool(n, model, length), length, model)
        return "".join(items) if type.kind == "string" else items

    def _lines(self, n: int, model: Any, length: int) -> list[Any]:
        """Returns a matrix, or a list of texts."""
        domain, rng, type = self.domain, self.rng, self.domain.types[n]
        widths = {len(each[0]) for each in domain.columns[n] if each}
        is_square = type.depth == 2 and all(len(each[0]) == len(each) for each in domain.columns[n] if each)
        if not domain.given and not domain.bounds and rng.random() < 0.4:
            is_square = False
        width = length if is_square else widths.pop() if len(widths) == 1 else rng.randint(1, 5)
        if (size := type.items[0].size) and (size <= WIDEST_FULL_ROW or width > size):
            width = size
        pool = self._pool(n, [item for line in model for item in line] if model else None, length)
        lines = [self._items(pool, width, model[0] if model else None) for _ in range(length)]
        if type.depth == 2:
            return lines
        texts = ["".join(line[: rng.randint(1, width)] if self._style > 0.5 and width else line) for line in lines]
        return rng.choices([*texts, *(model or ()), *domain.words], k=length) if self._style > 0.7 and texts else texts

    def _pool(self, n: int, model: Sequence[Any] | None, length: int) -> Sequence[Any]:
        """Few values make equal items likely, and small ones make sums meet."""
        rng, base, style, domain = self.rng, self.domain.types[n].base, self._style, self.domain
        if base.kind == "bool":
            return [False, True]
        if base.kind in ("char", "string"):
            own = domain.characters
            alphabet = sorted(set(model or domain.digits or rng.choice([*_ALPHABETS, own or "ab", own + "ab"])))
            if own and style > 0.75:
                alphabet = [*own, *alphabet[:2]]
            return rng.sample(alphabet, min(len(alphabet), 3)) if style < 0.4 else alphabet
        values = list(model or _NUMBERS[int(style * 1000) % len(_NUMBERS)])
        low, high = min(values), max(values)
        if style < 0.7 and high - low > 1:
            span = max(3, length) if style < 0.35 else 10
            values = list(range(-span // 2 if low < 0 else int(low > 0 and rng.random() < 0.7), span + 1))
        return (
            [float(each) + rng.choice(_FRACTIONS) * (style > 0.2) for each in values]
            if base.kind == "float"
            else values
        )

    def _items(self, pool: Sequence[Any], length: int, model: Sequence[Any] | None) -> list[Any]:
        rng, shape = self.rng, self.rng.random()
        items = rng.sample(list(pool), length) if shape < 0.25 and len(pool) >= length else rng.choices(pool, k=length)
        if shape > 0.9:
            items = items[: length // 2] + items[: (length + 1) // 2][::-1]
        elif shape > 0.85:
            items = (items[: rng.randint(1, 3)] * length)[:length]
        return sorted(items) if _is_sorted(model) or (model is None and rng.random() < 0.3) else items

    def _related(self, items: list[Any], as_long: bool) -> list[Any]:
        cut = self.rng.randint(0, len(items))
        choices = [items, items[::-1], self.rng.sample(items, len(items)), items[cut:] + items[:cut]]
        return self.rng.choice(
            choices if as_long else [*choices, items[cut:] or items, items[::2], items + items[:cut]]
        )

    def _value(self, n: int, type: Type, row: dict[int, Any]) -> Any:
        """Returns a value for any part of a parameter."""
        rng, kind = self.rng, type.kind
        if kind == "any":
            is_mixed = bool(self.domain.given)
            return self._value(
                n, rng.choice([INT, DOUBLE, STRING, BOOL]) if is_mixed and self.domain.types[n].depth else INT, row
            )
        if kind == "optional":
            return None if rng.random() < 0.15 else self._value(n, type.items[0], row)
        if kind == "enum":
            return {"enum": list(rng.choice(list(enumerate(type.names))))[::-1]}
        if kind == "record":
            return {
                "record": [[name, self._value(n, item, row)] for name, item in zip(type.names, type.items, strict=True)]
            }
        if kind == "choice":
            return [place := rng.randrange(len(type.items)), self._value(n, type.items[place], row)]
        if kind == "tuple":
            return [self._value(n, item, row) for item in type.items]
        if kind in ("list", "set", "map"):
            items = [self._value(n, type.items[0], row) for _ in range(type.size or rng.randint(0, 4))]
            distinct = list({repr(item): item for item in items}.values())
            if kind == "map":
                return {"map": [[key, self._value(n, type.items[1], row)] for key in distinct]}
            return items if kind == "list" else {"set": distinct}
        if kind in ("char", "string"):
            seen = "".join(texts_in([*row.values(), *self.domain.columns[n]])) + self.domain.characters
            alphabet = self.domain.digits or (seen if seen and rng.random() < 0.7 else rng.choice(_ALPHABETS))
            return "".join(rng.choices(alphabet, k=1 if kind == "char" else rng.randint(1, 4)))
        return rng.random() < 0.5 if kind == "bool" else self._number(n, type, row)

    def _number(self, n: int, type: Type, row: dict[int, Any]) -> float:
        """Often one of the input's other numbers, a sum of them, or next to one of the source's constants."""
        rng, domain, style = self.rng, self.domain, self._style
        values = domain.numbers[n]
        most = values[-1] if values else _WIDEST
        high = int(max(most, _WIDEST if most > 1 else 1))
        low = int(min([*values[:1], -_WIDEST])) if domain.has_negatives[n] and type.signed and rng.random() < 0.5 else 0
        others = [int(each) for each in numbers_in(list(row.values()))]
        meeting = (
            [*rng.choices(others, k=2), sum(rng.choices(others, k=2)), sum(others[: rng.randint(1, 3)])]
            if others
            else []
        )
        span = 6 if style < 0.35 else 20 if style < 0.65 else _WIDEST
        choices = [rng.randint(max(low, -span), min(high, span))] * 6 + meeting
        if style >= 0.65:
            near = [int(rng.choice(values or [1])), rng.choice(domain.constants or [1])]
            choices += [rng.randint(low, high)] * 3 + [each + rng.randint(-1, 1) for each in near]
        value = rng.choice([each for each in choices if low <= each <= high])
        return float(value) + rng.choice(_FRACTIONS) if type.kind == "float" else value


def _is_sorted(items: Sequence[Any] | None) -> bool:
    return items is not None and len(set(items)) > 1 and len(items) > 2 and list(items) == sorted(items)
