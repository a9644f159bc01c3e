"""Recipes: the frozen records of all that affects a stage, and the stages and plans that are made from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from harness.core import Plan, Prediction, Stage, StageContext
from harness_baselines.settings import Settings

R = TypeVar("R")

VERSION = 1
"""Part of every trained stage's key. Raise it when the same recipe would train another model."""
IN_KEY_IF_SET = {"optional": True}
"""Marks a field whose addition must leave the keys of trained stages as they were."""


@dataclass(frozen=True)
class LowRank:
    rank: int
    alpha: int


def from_settings(kind: type[R], settings: Settings, prefix: str = "", /, **given: Any) -> R:
    """Returns a recipe. A field that is not given has the setting of its name, with the prefix if there is one."""
    values = dict(settings)
    values |= {name.removeprefix(prefix): value for name, value in settings if name.startswith(prefix)}
    names = {each.name for each in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in values.items() if name in names} | given)


def stage_settings(recipe: Any, data: Sequence[Any]) -> dict[str, Any]:
    """Returns what a trained stage is keyed by, given the fingerprints of its data."""
    unset = {each.name for each in fields(recipe) if each.metadata and getattr(recipe, each.name) is None}
    own = {name: value for name, value in asdict(recipe).items() if name not in unset}
    return {"version": VERSION, "recipe": own, "data": data}


def decoding_plan(
    predict: Callable[[Sequence[str], Path, Path], Iterator[tuple[int, Prediction]]],
    recipe: Any,
    backbone: Stage | Path,
    model: Stage | Path,
) -> Plan:
    """`predict` gets the sources and the two folders, which are those of stages or of an export."""

    def with_folders(context: StageContext, sources: Sequence[str]) -> Iterator[tuple[int, Prediction]]:
        return predict(sources, *(each if isinstance(each, Path) else context.need(each) for each in (backbone, model)))

    decoding = {"version": VERSION, **asdict(recipe)}
    if isinstance(model, Stage) and isinstance(backbone, Stage):
        return Plan(model, with_folders, decoding, reads_tokens=True, backbone=backbone)
    return Plan(None, with_folders, decoding, reads_tokens=True)
