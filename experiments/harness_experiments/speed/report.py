"""A line of results, as Markdown and as JSON."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from harness_experiments.speed.measuring import Measurement

HEADER = """\
| Row | Work | `harness` | Memory | Against | Stock | Memory | Ratio | Must reach | Goal | Same result | Notes |
|---|---|--:|--:|---|--:|--:|--:|--:|--:|---|---|"""


class Target(NamedTuple):
    must_reach: float
    goal: float
    unit: str = "x"
    """Times the stock side's speed, or " s" at most."""


@dataclass
class Line:
    context: str
    ours: Measurement | None = None
    against: str = ""
    stock: Measurement | None = None
    same: bool | None = None
    target: Target | None = None
    note: str = ""
    error: str = ""

    @property
    def ratio(self) -> float | None:
        return self.stock.seconds / self.ours.seconds if self.ours and self.stock else None

    def markdown(self, row: str, judged: bool) -> str:
        """Shrunken work says nothing about a target, so it is not `judged`."""
        cells = [row, self.context, "FAILED" if self.error else _time(self.ours) or "not measured", _memory(self.ours)]
        cells += [self.against, _time(self.stock), _memory(self.stock), f"{self.ratio:.1f}x" if self.ratio else ""]
        cells += [self._bound(bound, judged) for bound in self.target[:2]] if self.target else ["", ""]
        cells += [{True: "yes", False: "NO", None: ""}[self.same], self.error or self.note]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    def record(self) -> dict[str, Any]:
        sides = {
            name: vars(side).copy() if side else None for name, side in (("ours", self.ours), ("stock", self.stock))
        }
        for side in filter(None, sides.values()):
            del side["result"]
        return vars(self) | sides | {"ratio": self.ratio, "target": self.target and self.target._asdict()}

    def _bound(self, bound: float, judged: bool) -> str:
        assert self.target and self.ours
        met = (self.ratio or 0) >= bound if self.target.unit == "x" else self.ours.seconds <= bound
        return f"{bound:g}{self.target.unit}" + (", met" if met else ", missed") * judged


def growth(usual: Measurement, tenfold: Measurement) -> str:
    seconds, memory = tenfold.seconds / usual.seconds, tenfold.memory / usual.memory
    return f"Ten times the size takes {seconds:.1f} times as long and {memory:.1f} times the memory"


def _time(side: Measurement | None) -> str:
    if not side:
        return ""
    return f"{1000 * side.seconds:.3g} ms" if side.seconds < 0.9995 else f"{side.seconds:,.2f} s"


def _memory(side: Measurement | None) -> str:
    if not side or not side.memory:
        return ""
    return f"{side.memory / 2**30:.2f} GiB" + f", GPU {side.gpu_memory / 2**30:.1f}" * bool(side.gpu_memory)
