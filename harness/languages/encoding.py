"""What drivers share: how inputs are encoded for a typed language, and how steps are counted in one."""

from collections.abc import Iterator, Sequence
from typing import Any

from tree_sitter import Node

from harness.languages import trees
from harness.languages.entry import SECRET

Arguments = Sequence[Any]

MARKER = f"@{SECRET}@"
STEPS = 20_000
"""The loop turns and calls that a source may take on one input. Unlike seconds, they are the same on any machine."""

_CHUNK = 16_000
_REPEATED = ("for_statement", "enhanced_for_statement", "for_range_loop", "while_statement", "do_statement")
_CALLED = ("method_declaration", "function_definition")


def literals(inputs: Sequence[Arguments]) -> list[str]:
    """String literals, short enough for any compiler, that hold the inputs when they are joined."""
    text = ";".join(map(_encoded, inputs))
    return [f'"{text[first : first + _CHUNK]}"' for first in range(0, len(text), _CHUNK)]


def _encoded(value: Any) -> str:
    if isinstance(value, str):
        return " ".join(map(str, ["s", len(value), *map(ord, value)]))
    if isinstance(value, Sequence):
        return " ".join(["l", str(len(value)), *map(_encoded, value)])
    return f"f {value!r}" if isinstance(value, float) else f"{'b' if isinstance(value, bool) else 'i'} {int(value)}"


def counting(root: Node, step: str) -> Iterator[trees.Edit]:
    for node in trees.descendants(root, *_REPEATED, *_CALLED):
        if body := node.child_by_field_name("body"):
            yield body.start_byte, body.start_byte, f"{{ {step}; "
            yield body.end_byte, body.end_byte, " }"
