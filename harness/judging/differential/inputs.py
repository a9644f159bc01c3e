"""More inputs like the given ones, mostly small. With none given, the parameters' names and types must do."""

import random
import re
from collections.abc import Sequence
from itertools import permutations
from typing import Any

from harness.languages.parameters import LENGTH_NAME, Parameter

_FIRST = re.compile(r"l|lo|low|left|start|begin|s[it]?|i|j|index|idx", re.IGNORECASE)
_LAST = re.compile(r"r|h|hi|high|right|end|e[in]?", re.IGNORECASE)
_WHOLE = (
    r"\b{0}\.(?:length|sort|reverse|count|index)|(?: in|:) {0}[ :)]"
    r"|(?:sort|sorted|stream|len|max|min|sum|set|asList)\({0}[,)]"
)
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "01", "0123456789", "abcdeABCDE", "abc")
_NUMBERS = (range(1, 100), range(1, 20), range(2), range(-20, 21))
_WIDEST = 127


def generated(
    parameters: Sequence[Parameter], given: Sequence[Sequence[Any]], source: str, count: int
) -> list[list[Any]]:
    """Distinct, and after the given ones."""
    maker = _Maker(parameters, given, source)
    found = {repr(row): row for row in map(maker.trimmed, given)}
    for _ in range(3 * count):
        if len(found) < count and maker.keeps_order(row := maker.trimmed(maker.row())):
            found.setdefault(repr(row), row)
    return list(found.values())


class _Maker:
    def __init__(self, parameters: Sequence[Parameter], given: Sequence[Sequence[Any]], source: str) -> None:
        self.parameters, self.given, self.rng = parameters, given, random.Random(source)
        self.columns = list(zip(*given, strict=True)) if given else [()] * len(parameters)
        self.sequences = [n for n, each in enumerate(parameters) if each.depth or each.base == "string"]
        self.integers = [n for n, each in enumerate(parameters) if each.type == ("int", 0)]
        self.constants = [
            int(each) + step for each in re.findall(r"(?<![\w.])\d{1,4}(?![\w.])", source) for step in (-1, 0, 1)
        ]
        self.characters = "".join(dict.fromkeys(re.findall(r"""(?<=['"])[ -!#-&(-\[\]-~](?=['"])""", source)))
        self.bounds = {n: bound for n in self.integers if (bound := self._bound(n)) is not None}
        named = {
            n: array
            for n, array in self.bounds.items()
            if LENGTH_NAME.fullmatch(parameters[n].name) and not _LAST.fullmatch(parameters[n].name)
        }
        self.lengths = {
            n: array
            for n, array in named.items()
            if parameters[array].depth == 1 and re.search(_WHOLE.format(re.escape(parameters[array].name)), source)
            if n
            == min(
                (each for each in named if named[each] == array), key=lambda each: parameters[each].name.lower() != "n"
            )
        }
        self.ordered = [
            (a, b)
            for a, b in permutations(self.integers, 2)
            if len(given) >= 8 and all(row[a] <= row[b] for row in given)
        ]

    def trimmed(self, row: Sequence[Any]) -> list[Any]:
        """A source that takes an array's length, and yet works on all of it, assumes that the two agree. A translation
        into a language whose arrays know no length has to."""
        cut = {array: row[n] for n, array in self.lengths.items()}
        return [value[: max(cut[n], 0)] if n in cut else value for n, value in enumerate(row)]

    def keeps_order(self, row: Sequence[Any]) -> bool:
        return all(row[a] <= row[b] for a, b in self.ordered)

    def row(self) -> list[Any]:
        """Returns an input that is like one given one, so that its alphabet, range and sortedness go together."""
        model = self.rng.choice(self.given) if self.given else None
        row: dict[int, Any] = {}
        style, whole = self.rng.random(), self.rng.random() < 0.6
        for n in self.sequences:
            row[n] = self._sequence(n, model, style, row)
        for n, parameter in enumerate(self.parameters):
            if n in self.bounds:
                row[n] = self._place(n, len(row[self.bounds[n]]), whole)
            elif n not in row:
                row[n] = self._scalar(n, parameter, style, row)
        return [row[n] for n in range(len(self.parameters))]

    def _bound(self, n: int) -> int | None:
        """The sequence whose length this integer never passes. Of several, the k-th length goes with the k-th."""
        name = self.parameters[n].name
        if self.given:
            fitting = [each for each in self.sequences if all(-1 <= row[n] <= len(row[each]) for row in self.given)]
        else:
            fitting = self.sequences if any(each.fullmatch(name) for each in (LENGTH_NAME, _FIRST, _LAST)) else []
        earlier = sum(bool(LENGTH_NAME.fullmatch(self.parameters[each].name)) for each in self.integers if each < n)
        return fitting[min(earlier, len(fitting) - 1)] if fitting else None

    def _place(self, n: int, length: int, whole: bool) -> int:
        name, values = self.parameters[n].name, self.columns[n]
        exact = all(row[n] == len(row[self.bounds[n]]) for row in self.given)
        is_length = LENGTH_NAME.fullmatch(name) and not (
            _LAST.fullmatch(name) and self.parameters[self.bounds[n]].depth != 2
        )
        if (exact and (values or is_length)) or (is_length and whole):
            return length
        if whole and (_FIRST.fullmatch(name) or _LAST.fullmatch(name)):
            return 0 if _FIRST.fullmatch(name) else max(length - 1, 0)
        return self.rng.randint(min(length, 1 if is_length or min(values, default=0) > 0 else 0), length)

    def _sequence(self, n: int, model: Sequence[Any] | None, style: float, row: dict[int, Any]) -> Any:
        rng, parameter, own = self.rng, self.parameters[n], model[n] if model else None
        length = rng.choice(
            [1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, rng.randint(9, 16)][: 9 if parameter.depth == 2 else None]
        )
        if "" in self.columns[n] and rng.random() < 0.05:
            length = 0
        same = [each for each in row if self._as_long(each, n)]
        length = len(row[same[0]]) if same else length
        if parameter.depth == 2 or (parameter.depth, parameter.base) == (1, "string"):
            square = parameter.depth == 2 and all(len(each[0]) == len(each) for each in self.columns[n] if each)
            widths = {len(each[0]) for each in self.columns[n] if each}
            width = length if square else widths.pop() if len(widths) == 1 else rng.randint(1, 5)
            pool = self._pool(n, [item for line in own for item in line] if own else None, length, style)
            lines = [self._items(pool, width, own[0] if own else None) for _ in range(length)]
            return ["".join(line) for line in lines] if parameter.base == "string" else lines
        like = [row[each] for each in row if self.parameters[each].type == parameter.type]
        if like and rng.random() < 0.4:
            items = self._related(list(like[-1]), bool(same))
            items = sorted(items) if _is_sorted(own) else items
        else:
            items = self._items(self._pool(n, own, length, style), length, own)
        return "".join(items) if parameter.base == "string" else items

    def _as_long(self, a: int, b: int) -> bool:
        if self.given:
            return all(len(row[a]) == len(row[b]) for row in self.given)
        return bool(self.parameters[b].depth) and b not in self.bounds.values() and a in self.bounds.values()

    def _pool(self, n: int, model: Sequence[Any] | None, length: int, style: float) -> Sequence[Any]:
        """Few values make equal items likely, and small ones make sums meet."""
        rng, base = self.rng, self.parameters[n].base
        if base == "bool":
            return [False, True]
        if base in ("char", "string"):
            alphabet = sorted(set(model)) if model else list(rng.choice([*_ALPHABETS, *[self.characters or "ab"] * 2]))
            seen = {item for each in self.columns[n] for line in each for item in line}
            if (
                self.characters
                and style > 0.75
                and (not model or any(map(str.isalpha, seen)) or seen >= set(self.characters))
            ):
                alphabet = list(self.characters) + alphabet[:2]
            return rng.sample(alphabet, min(len(alphabet), 3)) if style < 0.4 else alphabet
        values = list(model or _NUMBERS[int(style * 1000) % len(_NUMBERS)])
        low, high = min(values), max(values)
        if style < 0.7 and high - low > 1:
            span = max(3, length) if style < 0.35 else 10
            values = list(range(-span // 2 if low < 0 else int(low > 0), span + 1))
        return [float(each) for each in values] if base == "float" else values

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

    def _scalar(self, n: int, parameter: Parameter, style: float, row: dict[int, Any]) -> Any:
        rng, values = self.rng, self.columns[n]
        items = [item for each in row.values() for item in (each if isinstance(each, list | str) else [each])]
        if parameter.base == "bool":
            return rng.random() < 0.5
        if parameter.base == "char":
            return rng.choice(
                [each for each in items if isinstance(each, str) and len(each) == 1]
                + list(values or self.characters or "abc")
            )
        least, most = min(values, default=1), max(values, default=_WIDEST)
        low, high = (
            (int(least > 0) if least >= 0 else int(min(least, -_WIDEST))),
            int(max(most, _WIDEST if most > 1 else 1)),
        )
        numbers = [each for each in items if type(each) is int]
        meeting = (
            [*rng.choices(numbers, k=2), sum(rng.choices(numbers, k=2)), sum(numbers[: rng.randint(1, 3)])]
            if numbers
            else []
        )
        span = 6 if style < 0.35 else 20 if style < 0.65 else _WIDEST
        choices = [rng.randint(max(low, -span), min(high, span))] * 6 + meeting
        if style >= 0.65:
            choices += [rng.randint(low, high)] * 3 + [
                int(rng.choice(values or [1])) + rng.randint(-1, 1),
                rng.choice(self.constants or [1]),
            ]
        value = rng.choice([each for each in choices if low <= each <= high])
        return value + rng.choice([0, 0, 0.25, 0.5]) * 1.0 if parameter.base == "float" else value


def _is_sorted(items: Sequence[Any] | None) -> bool:
    return bool(items) and items is not None and len(set(items)) > 1 and len(items) > 2 and list(items) == sorted(items)
