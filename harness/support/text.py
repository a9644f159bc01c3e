"""Small helpers for names and messages."""

import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from os import PathLike
from typing import Any

from harness.core import HarnessError


def one_line(message: object) -> str:
    """Returns a library's or a program's message as one line, to be quoted in one of ours."""
    return " ".join(str(message).split())


def canonical(text: str) -> str:
    """Returns one form for all texts that Unicode calls equal, such as é as one character or as two."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def one_of(name: str, names: Collection[str], kind: str) -> str:
    """Returns `name` if it is one of `names`, and otherwise refuses it with the nearest one."""
    if name in names:
        return name
    hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name.lower(), names, n=1))
    raise HarnessError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def as_list(given: Any) -> list[Any]:
    """Where several are expected, one name, path or number is not its own letters or digits."""
    return [] if given is None else [given] if isinstance(given, str | int | PathLike) else list(given)
