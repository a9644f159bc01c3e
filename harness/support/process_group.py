"""The processes that do one command together, each on its own device."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class ProcessGroup:
    rank: int = 0
    size: int = 1
    all_gather: Callable[[Any], list[Any]] = lambda value: [value]
    """Waits until every process has given a value, and returns all the values to each."""

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """Returns this process's share of the items."""
        return items[self.rank :: self.size]

    def concatenate(self, own: Iterable[T]) -> list[T]:
        """Returns the items of all processes, in the order of their ranks."""
        return [item for part in self.all_gather(list(own)) for item in part]

    def broadcast(self, value: T) -> T:
        """Returns the main process's value."""
        return self.all_gather(value)[0]


SINGLE_PROCESS = ProcessGroup()
