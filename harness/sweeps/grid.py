"""The systems, tasks and settings whose every combination a sweep runs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Grid(NamedTuple):
    description: str = ""
    systems: Sequence[str] = ()
    tasks: Sequence[str] = ()
    settings: Mapping[str, Sequence[Any]] = {}
    split: str = "test"
