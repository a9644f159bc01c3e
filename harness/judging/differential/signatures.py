"""A source function's parameters, with their types, and the inputs that its benchmark gives it."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from harness.judging.differential.source import SourceFunction
from harness.languages import LANGUAGES
from harness.languages.entry import parameters_of
from harness.languages.parameters import Parameter

_DEEPEST = 2


class Uncovered(Exception):
    """Why a function can have no test."""


Signature = tuple[list[Parameter], list[list[Any]]]
"""The parameters, and the inputs that the benchmark gives them."""


def signatures(source: SourceFunction) -> Iterator[Signature]:
    """Yields the likeliest first. Undeclared types are those of the given inputs, or suggested, or a guess."""
    language = LANGUAGES[source.task.language]
    declared = parameters_of(language.name, source.code)
    if not declared:
        raise Uncovered("it does not compile on its own" if declared is None else "it has no parameters")
    if language.typed and not all(map(_has_inputs, declared)):
        raise Uncovered("a parameter has a type for which no inputs are made")
    for inputs in source.given_inputs():
        with suppress(TypeError, OverflowError, ValueError):
            columns = zip(declared, zip(*inputs, strict=True), strict=True)
            parameters = declared if language.typed else [_inferred(each.name, values) for each, values in columns]
            if given := [
                [_conformed(value, *own.type) for value, own in zip(row, parameters, strict=True)] for row in inputs
            ]:
                yield parameters, given
                break
    if language.typed:
        yield declared, []
        return
    suggested = source.suggested_parameters()
    if len(suggested) == len(declared) and all(map(_has_inputs, suggested)):
        yield [typed._replace(name=own.name) for own, typed in zip(declared, suggested, strict=True)], []
    yield [_guessed(each.name, source.code) for each in declared], []


def _has_inputs(parameter: Parameter) -> bool:
    return parameter.base is not None and parameter.depth <= _DEEPEST


def _guessed(name: str, code: str) -> Parameter:
    """Guesses a parameter's type from how the function uses it."""
    depth = (
        2
        if re.search(rf"\b{name}\[[^][]*\]\[", code)
        else int(bool(re.search(rf"\b{name}[\[.]|(?:len\(| in ){name}\b", code)))
    )
    is_text = depth == 1 and (
        re.fullmatch(r"s\d?|st.*|text|word|pat.*", name) or re.search(r"""ord\(|[=!]= ['"]""", code)
    )
    return Parameter(name, "string") if is_text else Parameter(name, "int", depth)


def _inferred(name: str, values: Any, depth: int = 0) -> Parameter:
    if depth > _DEEPEST:
        raise ValueError(f"No inputs are made for {name}.")
    if all(isinstance(value, list) for value in values) and (items := [item for value in values for item in value]):
        return _inferred(name, items, depth + 1)
    if all(isinstance(value, str) for value in values):
        return Parameter(name, "char" if all(len(value) == 1 for value in values) else "string", depth)
    kinds = set(map(type, values))
    return Parameter(name, "float" if float in kinds else "bool" if kinds == {bool} else "int", depth)


def _conformed(value: Any, base: str | None, depth: int) -> Any:
    if depth:
        return [_conformed(item, base, depth - 1) for item in value]
    if base in ("char", "string"):
        text = "".join(value)
        if (base == "char" and len(text) != 1) or not text.isascii():
            raise TypeError
        return text
    if not isinstance(value, int | float) or (base != "float" and value != int(value)):
        raise TypeError
    # Single precision holds it exactly, so every language gets the same number.
    return (
        struct.unpack("f", struct.pack("f", value))[0]
        if base == "float"
        else bool(value)
        if base == "bool"
        else int(value)
    )
