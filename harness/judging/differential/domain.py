"""The inputs that a function is meant for: its types' whole range, unless the given inputs or its code show less."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from harness.languages.types import Parameter, Type

LENGTH_NAME = re.compile(r"[nm]\d?|(?:\w+_)?(?:size|len|length)\d?|rows?|cols?|[rc]", re.IGNORECASE)
FIRST_NAME = re.compile(r"l|lo|low|left|start|begin|s[it]?|i|j|index|idx", re.IGNORECASE)
LAST_NAME = re.compile(r"r|h|hi|high|right|end|e[in]?", re.IGNORECASE)
WIDEST_FULL_ROW = 8
"""A matrix that is declared wider, as in `int m[][100]`, is only partly filled."""
_READS_DIGITS = r"- ?(?:b?'0'|48\b|ord\('0'\))|parse(?:Int|Long)|getNumericValue|\b[as]to[il]\b|Atoi|to_digit|map\(int"
_TESTS_DIGITS = re.compile(r"[iI]s_?(?:ascii_)?(?:[dD]igit|numeric)|[<>]=? ?'[09]'|'[09]' ?<|\b(?:catch|except)\b")


class Domain:
    def __init__(self, parameters: Sequence[Parameter], given: Sequence[list[Any]], code: str) -> None:
        self.parameters, self.types = parameters, [each.type for each in parameters]
        literals = [match[2] for match in re.finditer(r"""(["'])([ -!#-&(-\[\]-~]{1,20})\1""", code)]
        self.characters = "".join(dict.fromkeys(each for each in literals if len(each) == 1))
        self.words = [each for each in dict.fromkeys(literals) if len(each) > 1]
        self.constants = sorted({int(each) for each in re.findall(r"(?<![\w.])\d{1,9}(?![\w.])", code)})
        self.digits = self._digits(given, code)
        """The only characters of a function that reads its text as a number. Empty for any other."""
        self.given = [row for row in given if not self.digits or set("".join(texts_in(row))) <= set(self.digits)]
        self.columns = list(zip(*self.given, strict=True)) if self.given else [()] * len(parameters)
        self.sequences = [n for n, each in enumerate(self.types) if each.kind in ("list", "string")]
        self.integers = [n for n, each in enumerate(self.types) if each.kind == "int"]
        self.bounds = {n: bound for n in self.integers if (bound := self._bound(n)) is not None}
        """For each integer that is a length or an index, the sequence that it is one of."""
        self.lengths = self._lengths()
        self.numbers = [sorted(set(numbers_in(list(own)))) for own in self.columns]
        """Those that are given for each parameter."""
        self.has_negatives = [not self.given or min(own, default=0) < 0 for own in self.numbers]
        self._alphabets = [_alphabet("".join(texts_in(list(own)))) for own in self.columns]
        self._as_long = [pair for pair in combinations(self.sequences, 2) if self.as_long(*pair)]
        is_telling = len(self.given) >= 8
        self._sorted = [n for n in self.sequences if is_telling and all(map(_is_ascending, self.columns[n]))]
        pairs = permutations(self.integers, 2)
        self._ordered = [(a, b) for a, b in pairs if is_telling and all(row[a] <= row[b] for row in self.given)]

    def allows(self, row: Sequence[Any]) -> bool:
        return (
            all(map(fits, row, self.types))
            and all((-1 if self.given else 0) <= row[n] <= len(row[each]) for n, each in self.bounds.items())
            and all(row[a] <= row[b] for a, b in self._ordered)
            and all(len(row[a]) == len(row[b]) for a, b in self._as_long)
            and all(_is_ascending(row[n]) for n in self._sorted)
            and all(self._allows_value(n, value) for n, value in enumerate(row))
        )

    def _allows_value(self, n: int, value: Any) -> bool:
        if self.types[n].base.kind in ("int", "float", "bool"):
            return self.has_negatives[n] or "-" not in repr(value)
        used = set("".join(texts_in(value)))
        if self.digits:
            return used <= set(self.digits)
        return not self.given or used <= self._alphabets[n] | {*self.characters, *"".join(self.words)}

    def as_long(self, a: int, b: int) -> bool:
        """Whether two sequences always have one length. With no given input, a lone length parameter says so."""
        if self.given:
            return all(len(row[a]) == len(row[b]) for row in self.given)
        return bool(self.types[b].depth) and b not in self.bounds.values() and a in self.bounds.values()

    def trimmed(self, row: Sequence[Any]) -> list[Any]:
        """Returns the input with each list cut to its length argument."""
        cut = {sequence: row[n] for n, sequence in self.lengths.items() if self.types[sequence].depth == 1}
        return [value[: max(cut[n], 0)] if n in cut else value for n, value in enumerate(row)]

    def _bound(self, n: int) -> int | None:
        """Of several sequences that would fit, the k-th length goes with the k-th."""
        name = self.parameters[n].name
        if self.given:
            fitting = [each for each in self.sequences if all(-1 <= row[n] <= len(row[each]) for row in self.given)]
        else:
            is_place = any(each.fullmatch(name) for each in (LENGTH_NAME, FIRST_NAME, LAST_NAME))
            fitting = self.sequences if is_place else []
        earlier = sum(bool(LENGTH_NAME.fullmatch(self.parameters[each].name)) for each in self.integers if each < n)
        return fitting[min(earlier, len(fitting) - 1)] if fitting else None

    def _lengths(self) -> dict[int, int]:
        """Returns, for each sequence that has one, the parameter that is its length. `n` is the likeliest."""
        names = {n: self.parameters[n].name for n in self.bounds}
        named = [n for n, name in names.items() if LENGTH_NAME.fullmatch(name) and not LAST_NAME.fullmatch(name)]
        likeliest_last = sorted(named, key=lambda n: (names[n].lower() == "n", -n))
        return {n: sequence for sequence, n in {self.bounds[n]: n for n in likeliest_last}.items()}

    def _digits(self, given: Sequence[list[Any]], code: str) -> str:
        names = [each.name for each in self.parameters if each.type.base.kind in ("string", "char")]
        names += [match[1] for match in re.finditer(r"\bfor (\w+) in (\w+)", code) if match[2] in names]
        converts = rf"{_READS_DIGITS}|\b(?:int|Number)\((?:{'|'.join(map(re.escape, names))})[\[)]"
        if not names or not re.search(converts, code) or _TESTS_DIGITS.search(code):
            return ""
        allowed = "".join(dict.fromkeys(digits + self.characters))
        fitting = [row for row in given if set("".join(texts_in(row))) <= set(allowed)]
        return allowed if 4 * len(fitting) >= len(given) else ""


def fits(value: Any, type: Type, is_row: bool = False) -> bool:
    """Whether a value is within its type's range and sizes."""
    if type.kind == "int":
        return type.limits[0] <= value <= type.limits[1]
    if type.kind != "list":
        return type.kind != "char" or len(value) == 1
    has_room = is_row and (type.size or 0) > max(WIDEST_FULL_ROW, len(value))
    items = [min(value), max(value)] if type.items[0].kind == "int" and value else value
    return (type.size in (None, len(value)) or has_room) and all(fits(item, type.items[0], True) for item in items)


def numbers_in(value: Any) -> Iterator[float]:
    return (each for each in _scalars(value) if type(each) in (int, float))


def texts_in(value: Any) -> Iterator[str]:
    return (each for each in _scalars(value) if isinstance(each, str))


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, list | dict):
                yield from _scalars(item)
            else:
                yield item
    else:
        yield value


def _alphabet(text: str) -> set[str]:
    """Returns the characters, and the rest of any class that several of them are from."""
    classes = (each for each in (digits, ascii_lowercase, ascii_uppercase) if len(set(each) & set(text)) > 3)
    return set(text).union(*classes)


def _is_ascending(items: Sequence[Any]) -> bool:
    return set(map(type, items)) in (set(), {int}, {float}, {str}) and list(items) == sorted(items)
