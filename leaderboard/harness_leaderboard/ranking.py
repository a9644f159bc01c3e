"""Which runs can be compared, and their order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from harness.metrics import METRICS
from harness.records import Basis, Run


@dataclass(frozen=True)
class Board:
    """Runs that one metric scored in the same way on the same examples, best first."""

    task: str
    split: str
    metric: str
    basis: Basis
    runs: list[Run]

    def holds(self, run: Run) -> bool:
        return any(other.path == run.path for other in self.runs)

    def ranked(self) -> list[tuple[int, Run]]:
        """Equal scores share a rank."""
        ranks: dict[float, int] = {}
        return [(ranks.setdefault(run.scores[self.metric], place), run) for place, run in enumerate(self.runs, 1)]


def rank(runs: Iterable[Run]) -> list[Board]:
    groups = defaultdict(list)
    for run in runs:
        for metric in run.scores.keys() & run.bases.keys():
            groups[run.task, run.split, metric, run.bases[metric]].append(run)
    boards = [
        Board(task, split, metric, basis, sorted(group, key=lambda run: (-run.scores[metric], run.system)))
        for (task, split, metric, basis), group in groups.items()
    ]
    return sorted(boards, key=_order)


def _order(board: Board) -> tuple[str, str, int, str, int]:
    place = [*METRICS, board.metric.partition("@")[0]].index(board.metric.partition("@")[0])
    return board.task, board.split, place, board.metric, -board.basis.examples
