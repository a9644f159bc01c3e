"""When two programs have printed the same."""

import math
import re

_NUMBER = re.compile(r"(-?\d{1,300}(?:\.\d+)?(?:[eE][-+]?\d{1,3})?)")


def same_output(expected: str, got: str, tolerance: float, by_line: bool = False) -> bool:
    """Compares word by word. A number with a fraction or an exponent may be off by `tolerance`, relative or not."""
    if by_line:
        first, second = expected.rstrip().split("\n"), got.rstrip().split("\n")
        return len(first) == len(second) and all(
            same_output(a, b, tolerance) for a, b in zip(first, second, strict=True)
        )
    first, second = expected.split(), got.split()
    return len(first) == len(second) and all(_same_word(a, b, tolerance) for a, b in zip(first, second, strict=True))


def with_marks_apart(text: str) -> str:
    """Returns the text with each punctuation mark as a word, so that spaces beside one do not count."""
    return " ".join(match[0] for match in re.finditer(rf"{_NUMBER.pattern}|[^\W\d]+|\S", text))


def _same_word(expected: str, got: str, tolerance: float) -> bool:
    if expected == got:
        return True
    first, second = _NUMBER.split(expected), _NUMBER.split(got)
    numbers = zip(first[1::2], second[1::2], strict=False)
    return first[::2] == second[::2] and all(_same_number(a, b, tolerance) for a, b in numbers)


def _same_number(expected: str, got: str, tolerance: float) -> bool:
    """Whole numbers must be spelled alike: 007 is not 7. A float must meet one exactly, or it would hide a slip."""
    is_whole = [each.lstrip("-").isdecimal() for each in (expected, got)]
    if all(is_whole):
        return expected == got or {expected, got} == {"0", "-0"}
    return math.isclose(float(expected), float(got), rel_tol=0 if is_whole[0] else tolerance, abs_tol=tolerance)
