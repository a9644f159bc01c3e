"""Runs a traced source on rounds of inputs, each guided by what the earlier ones reached."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any, NamedTuple

from harness.judging.differential import variations
from harness.judging.differential.domain import Domain, fits
from harness.judging.differential.inputs import InputMaker
from harness.languages.calls import Call

RANDOM, GUIDED, ROUNDS, EXTREME = 260, 90, 3, 160
_SIZES = (1000, 40_000, 10**6, 10**9)
_EACH_SIZE = 10
_ALL_ORDERS = 7
_LONGEST_PARENT = 200


class Observation(NamedTuple):
    arguments: list[Any]
    call: Call
    given: bool = False

    @property
    def features(self) -> Iterator[tuple[Any, ...]]:
        """The branches that it took, and how each comparison came out."""
        yield from (("branch", each) for each in self.call.branches)
        yield from (("order", number, orders) for number, orders, *_ in self.call.comparisons)


class Exploration:
    def __init__(self, domain: Domain, run: Callable[[Sequence[list[Any]]], list[Call]], seed: str) -> None:
        self._domain, self._run, self._rng = domain, run, random.Random(seed)
        self._maker = InputMaker(domain, self._rng)
        self._tried: set[str] = set()
        self.observations: list[Observation] = []

    @property
    def finished(self) -> list[Observation]:
        return [each for each in self.observations if not each.call.fault]

    def start(self, count: int = RANDOM, extra: Sequence[list[Any]] = ()) -> None:
        """Tries the given inputs, and random ones."""
        given = self._domain.given
        self._try([*extra, *given, *map(self._domain.trimmed, given)], given=True)
        self._try(self._allowed((self._maker.row() for _ in range(2 * count)), count))

    def widen(self) -> None:
        """Steers towards what no input has reached, and then tries larger numbers for as long as the source can."""
        for round in range(ROUNDS):
            reached = {feature for each in self.finished for feature in each.features}
            rarest = [own[-1].arguments for own in by_feature(self.finished).values() if len(own) < GUIDED]
            parents = _smallest([*rarest, *self._domain.given, *(each.arguments for each in self.finished[::20])])
            mutants = (
                variations.mutated(self._rng.choice(parents), self._domain, self._rng) for _ in range(2 * GUIDED)
            )
            steered = self._allowed(self._steered(), GUIDED)
            self._try([*steered, *self._allowed(mutants if parents else [], GUIDED // (round + 1))])
            if all(feature in reached for each in self.finished for feature in each.features):
                break
        if not self._domain.given:
            self._enlarge()

    def reach_beyond(self, wider: Domain) -> None:
        """Keeps inputs from a wider domain if they take a branch that no other does: the source expects them."""
        reached, count = {branch for each in self.finished for branch in each.call.branches}, len(self.observations)
        maker = InputMaker(wider, self._rng)
        self._try([row for row in (maker.row() for _ in range(GUIDED)) if wider.allows(row)])
        new = [each for each in self.observations[count:] if not each.call.fault and set(each.call.branches) - reached]
        self.observations[count:] = new

    def push_to_extremes(self) -> None:
        """Leaves the domain, for the edges of the types."""
        large = self._enlarge()
        if rows := _smallest([each.arguments for each in self.finished]):
            edges = (variations.extreme(self._rng.choice(rows), self._domain, self._rng, large) for _ in range(EXTREME))
            self._try([row for row in edges if all(map(fits, row, self._domain.types))])

    def _enlarge(self) -> bool:
        """Returns whether the source takes the largest numbers in few steps."""
        rows = _smallest([each.arguments for each in self.finished])
        for size in _SIZES if rows else ():
            larger = (
                variations.enlarged(self._rng.choice(rows), size, self._domain, self._rng)
                for _ in range(3 * _EACH_SIZE)
            )
            calls = self._try(self._allowed(larger, _EACH_SIZE))
            if 3 * sum(call.undefined == "too many steps" for call in calls) > len(calls):
                return False
        return True

    def _steered(self) -> Iterator[list[Any]]:
        """Takes turns among the comparisons that have not yet come out in every way, from their closest inputs."""
        orders, near = defaultdict[int, int](int), defaultdict[int, list[Any]](list)
        for each in self.observations:
            for number, own, left, right in each.call.comparisons:
                orders[number] |= 0 if each.call.fault else own
                near[number] += [] if each.given else [(abs(left - right), left, right, each.arguments)]
        closest = (sorted(own, key=itemgetter(0))[:3] + own[-3:] for n, own in near.items() if orders[n] != _ALL_ORDERS)
        streams = (variations.steered(row, left, right, self._domain) for own in closest for _, left, right, row in own)
        return (row for row in chain.from_iterable(zip_longest(*streams)) if row is not None)

    def _allowed(self, rows: Iterable[list[Any]], count: int) -> list[list[Any]]:
        found: dict[str, list[Any]] = {}
        for row in islice(rows, 3 * count):
            if (key := repr(row)) not in self._tried and key not in found and self._domain.allows(row):
                found[key] = row
                if len(found) == count:
                    break
        return list(found.values())

    def _try(self, rows: Sequence[list[Any]], given: bool = False) -> list[Call]:
        new = {key: row for row in rows if (key := repr(row)) not in self._tried}
        self._tried.update(new)
        ordered = sorted(new.values(), key=size_of)
        calls = self._run(ordered) if ordered else []
        self.observations += [Observation(row, call, given) for row, call in zip(ordered, calls, strict=False)]
        return calls


def _smallest(rows: Sequence[list[Any]]) -> list[list[Any]]:
    """Leaves out the inputs that are long to read and to run, if there are others."""
    return [row for row in rows if len(repr(row)) <= _LONGEST_PARENT] or list(rows)


def by_feature(observations: Sequence[Observation]) -> dict[tuple[Any, ...], list[Observation]]:
    groups = defaultdict(list)
    for each in observations:
        for feature in each.features:
            groups[feature].append(each)
    return groups


def size_of(arguments: list[Any]) -> tuple[int, str]:
    """Sorts inputs by how hard they are to read."""
    text = repr(arguments)
    return len(text), text
