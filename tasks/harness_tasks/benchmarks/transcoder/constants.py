"""The constants that TransCoder's functions use and their files defined, with the values that such files give them."""

import math
import re

MATRIX_SIZE = 4
_KNOWN = {
    **dict.fromkeys(("PI", "pi", "M_PI"), math.pi),
    **dict.fromkeys(("MOD", "mod"), 10**9 + 7),
    **{"M_E": math.e, "OUT": 0, "IN": 1, "CHAR_BIT": 8, "INT_SIZE": 32, "INT_BITS": 32},
}
_CAPACITIES = {
    **dict.fromkeys(("MAX_CHAR", "MAX_CHARS", "NO_OF_CHARS", "ASCII_SIZE", "CHARS", "RANGE"), (256, 300)),
    **dict.fromkeys(("MAX", "MAXN", "MAX_SIZE", "SIZE", "N", "M", "R", "C"), (128, 140)),
    "INF": (10**7, 2 * 10**7),
}
"""Any value that is large enough will do. Each has two, and no result may depend on which it is."""
_DIMENSIONS = ("N", "M", "R", "C", "V", "ROW", "COL", "ROWS", "COLS", "SIZE", "n", "m", "size")


def missing_names(code: str) -> set[str]:
    """Returns those of the customary names that the code reads, and never assigns or declares."""
    code = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", '""', code)
    used = set(re.findall(r"(?<![.\w])\w+\b(?! ?[(.])", code)) & {*_KNOWN, *_CAPACITIES, *_DIMENSIONS}
    parameters = re.sub(r"\[[^]]*\]", "", code.partition("(")[2].partition(")")[0])
    declares = (
        r"\b{0}\b(?:, \w+)* (?:=(?!=)|in )|\b(?:int|long|float|double|char|bool|auto) (?:\w+, )*{0}\b|\b{0} ?\[".format
    )
    return {name for name in used if not re.search(declares(name), code) and name not in re.findall(r"\w+", parameters)}


def dimensions(code: str) -> set[str]:
    """Returns the missing names that give the size of a matrix parameter. Its inputs then have that size."""
    head, _, body = code.partition(")")
    names = re.findall(r"\w+", head.partition("(")[2])
    has_matrix = re.search(r"\] ?\[", head) or any(re.search(rf"\b{name}\[[^][]*\]\[", body) for name in names)
    return missing_names(code) & set(_DIMENSIONS) if has_matrix else set()


def constants(code: str, choice: int = 0) -> dict[str, float]:
    """Returns the missing constants. `choice` is 0 or 1, and picks a capacity's value."""
    values = _KNOWN | {name: both[choice] for name, both in _CAPACITIES.items()}
    values |= dict.fromkeys(dimensions(code), MATRIX_SIZE)
    return {name: values[name] for name in sorted(missing_names(code)) if name in values}
