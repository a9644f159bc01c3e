"""What a source does on each of its inputs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.languages.types import Type


class Uncovered(Exception):
    """Why a function can have no test."""


class Case(NamedTuple):
    arguments: list[Any]
    result: Any
    printed: str
    changed: list[Any] | None
    """The arguments afterwards, if the call changed them."""
    thrown: str | None
    events: list[str]
    """What the call did that languages disagree on."""
    given: bool
    """Whether the input came from the benchmark or the user."""


@dataclass(frozen=True)
class Suite:
    types: list[Type] = field(default_factory=list)
    lengths: list[list[int]] = field(default_factory=list)
    """The place of each parameter that is a length, and of the sequence that it is the length of."""
    cases: list[Case] = field(default_factory=list)
    """Smallest first."""
    has_result: bool = True
    coverage: float | None = None
    """The share of its conditions' outcomes that the cases reach. None if the source could not be traced."""
    uncovered: str | None = None
    """Why there are no cases."""
    seconds: float = field(default=0, compare=False)
    """The most CPU time that the source took on a batch of inputs."""

    def stored(self) -> dict[str, Any]:
        return vars(self) | {"types": [type.stored() for type in self.types]}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Suite":
        types, cases = list(map(Type.restored, stored["types"])), [Case(*each) for each in stored["cases"]]
        return cls(**stored | {"types": types, "cases": cases})  # type: ignore[arg-type]
