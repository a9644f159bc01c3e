"""The types of a source's parameters, and the inputs that its benchmark gives it."""

import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

from harness.judging.differential.source import SourceFunction
from harness.judging.differential.suite import Uncovered
from harness.languages import LANGUAGES, trees
from harness.languages.entry import Callee
from harness.languages.types import ANY, BOOL, CHAR, DOUBLE, INT, STRING, Parameter, Type, list_of

_MOST_GUESSES = 8
_TEXT_NAME = re.compile(r"_?(?:s\d?|st.*|.*(?:text|word|name|line|string|sentence)\d?|pat.*)", re.IGNORECASE)
_TEXT_METHOD = (
    r"(?:split|lower|upper|[lr]?strip|replace|(?:start|end)s[wW]ith|is[a-z]+|char\w*At|to\w+Case|trim|substr)"
)
_BEFORE_SEQUENCE = r"(?:\b(?:len|sum|min|max|sorted|set|list|zip|enumerate|reversed)\(|\.\.\.| in | of )"
_TEXT_USE = re.compile(r"""\bord\(|[=!]= ['"]""")


class Signature(NamedTuple):
    parameters: list[Parameter]
    given: list[list[Any]]
    is_guess: bool = False


def signatures(source: SourceFunction) -> Iterator[Signature]:
    """Yields the likeliest first. A type that is not declared is that of the given inputs, or suggested, or a guess."""
    if not source.callee:
        raise Uncovered("it does not compile on its own")
    declared = source.parameters
    if not LANGUAGES[source.language].typed:  # A hint that names nothing known still leaves the given inputs.
        has_inputs = any(source.given_inputs())
        declared = [each._replace(type=ANY) if has_inputs and each.type.has("unknown") else each for each in declared]
    if any(each.type.has("unknown") for each in declared):
        raise Uncovered("a parameter has a type for which no inputs are made")
    for inputs in source.given_inputs() if declared else ():
        with suppress(TypeError, OverflowError, ValueError):
            columns = zip(declared, zip(*inputs, strict=True), strict=True)
            parameters = [each._replace(type=_completed(each.type, values)) for each, values in columns]
            yield Signature(
                parameters, [list(map(_conformed, row, (each.type for each in parameters))) for row in inputs]
            )
            break
    if LANGUAGES[source.language].typed or not any(each.type.has("any") for each in declared):
        yield Signature(list(map(source.shaped, declared)), [])
        return
    suggested = source.suggested_parameters()
    if len(suggested) == len(declared) and not any(each.type.has("unknown") for each in suggested):
        yield Signature(
            [source.shaped(own._replace(type=typed.type)) for own, typed in zip(declared, suggested, strict=True)], []
        )
    code = trees.text(source.callee.node)
    choices = [list(enumerate(_guesses(each, code))) for each in declared]
    for chosen in sorted(islice(product(*choices), 1000), key=lambda each: sum(rank for rank, _ in each))[
        :_MOST_GUESSES
    ]:
        types = (type for _, type in chosen)
        yield Signature(
            [source.shaped(each._replace(type=type)) for each, type in zip(declared, types, strict=True)], [], True
        )


def takes_its_inputs(source: SourceFunction) -> bool:
    """Whether the given inputs fit the declared types."""
    with suppress(Uncovered):
        return bool(next(signatures(source)).given)
    return False


def likeliest_type(parameter: Parameter, function: Callee | None) -> Type:
    return _guesses(parameter, trees.text(function.node) if function else "")[0]


def _guesses(parameter: Parameter, code: str) -> list[Type]:
    """Returns a parameter's possible types, the likeliest first by its name and by how the function uses it."""
    if not parameter.type.has("any"):
        return [parameter.type]
    if parameter.type.kind in ("set", "map", "tuple", "optional", "record"):
        return [parameter.type]
    name = re.escape(parameter.name)
    integers, texts, matrix = list_of(INT), list_of(STRING), list_of(INT, 2)
    is_text = _TEXT_NAME.fullmatch(parameter.name) or re.search(rf"\b{name}\.{_TEXT_METHOD}", code)
    if re.search(rf"\b{name}\.(?:items|keys|values|get)\(|Object\.\w+\({name}\)", code):
        found = [Type("map", (STRING, INT)), Type("map", (INT, INT))]
    elif re.search(rf"\b{name}\[[^][]*\]\[", code):
        found = [matrix, texts]
    elif is_text or re.search(rf"""\b{name} *(?:\+|[=!]==?) *f?['"]|['"] *\+ *{name}\b""", code):
        found = [STRING, texts, integers, INT]
    elif re.search(rf"\b{name}[\[.]|{_BEFORE_SEQUENCE}{name}\b(?!,| [-+*/])", code):
        found = [STRING, integers, texts] if _TEXT_USE.search(code) else [integers, STRING, texts, matrix]
    else:
        found = [INT, STRING, integers]
    return [each for each in found if parameter.type.kind in ("any", each.kind)] or [parameter.type]


def _completed(declared: Type, values: Sequence[Any]) -> Type:
    """Returns the declared type, with what it leaves open taken from these values."""
    if not declared.has("any"):
        return declared
    if None in values and (present := [value for value in values if value is not None]):
        return Type("optional", (_completed(ANY, present),))
    kinds = set(map(type, values))
    if kinds == {list}:
        return list_of(_completed(ANY, [item for value in values for item in value]))
    if kinds == {dict} and all("map" in value for value in values):
        pairs = [pair for value in values for pair in value["map"]]
        return Type("map", tuple(_completed(ANY, [pair[side] for pair in pairs]) for side in (0, 1)))
    if kinds == {str}:
        return CHAR if all(len(value) == 1 for value in values) else STRING
    return BOOL if kinds == {bool} else INT if kinds <= {int} else DOUBLE if kinds <= {int, float} else ANY


def _conformed(value: Any, type: Type) -> Any:
    """Returns the value as one of this type, or raises TypeError."""
    if type.kind == "optional":
        return None if value is None else _conformed(value, type.items[0])
    if type.kind in ("list", "tuple", "set") and not isinstance(value, dict):
        items = [_conformed(item, type.item(place)) for place, item in enumerate(value)]
        return {"set": items} if type.kind == "set" else items
    if type.kind == "enum":
        return {"enum": [value, type.names.index(value)]}
    if type.kind == "record":
        items = [item for _, item in value["map"]] if isinstance(value, dict) else value
        return {"record": list(map(list, zip(type.names, map(_conformed, items, type.items), strict=True)))}
    if type.kind in ("char", "string"):
        if len(text := "".join(value)) != 1 and type.kind == "char":
            raise TypeError
        return text
    if type.kind not in ("int", "float", "bool"):
        return value
    if not isinstance(value, int | float) or (type.kind != "float" and value != int(value)):
        raise TypeError
    if type.kind == "float":  # Every language then gets the same number.
        return struct.unpack("f", struct.pack("f", value))[0] if type.bits == 32 else float(value)
    return bool(value) if type.kind == "bool" else int(value)
