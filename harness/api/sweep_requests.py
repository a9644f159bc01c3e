"""The runs that a sweep asks for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from harness.api.choices import chosen_task
from harness.api.run import Request
from harness.core import HarnessError
from harness.support.redaction import shown_settings, shown_system
from harness.support.text import one_of
from harness.sweeps.grid import Grid
from harness_baselines.catalog import NoBackbone, find_system
from harness_baselines.sweeps import SWEEPS

MOST_RUNS = 5000


def requests_of(
    grid: Grid, seeds: Sequence[int], common: Mapping[str, Any], strict: Iterable[str]
) -> Iterator[tuple[str, Request]]:
    """Yields each run's label and request. Some system must have each of the `strict` settings."""
    if not grid.systems or not grid.tasks:
        raise HarnessError(f"Give --system and --task, or one of these sweeps: {', '.join(SWEEPS)}.")
    entries = {system: find_system(system)[1] for system in grid.systems}
    tasks = {task: chosen_task(task, common["split"])[0] for task in grid.tasks}
    keys = {system: entry.setting_names for system, entry in entries.items()}
    for key in strict:
        system, dot, own = key.rpartition(".")
        names = (
            keys[one_of(system, keys, "system")] if dot else sorted({name for each in keys.values() for name in each})
        )
        one_of(own, names, "setting")
    pairs = [(system, task) for system in entries for task in tasks if entries[system].scope.fits(tasks[task])]
    if not pairs:
        raise HarnessError("None of these systems can do any of these tasks.")
    choices = {
        system: {key: grid.settings[each] for key in own for each in (key, f"{system}.{key}") if each in grid.settings}
        for system, own in keys.items()
    }
    if (count := len(seeds) * sum(prod(map(len, choices[system].values())) for system, _ in pairs)) > MOST_RUNS:
        raise HarnessError(f"That is {count:,} runs, past the limit of {MOST_RUNS:,} for one sweep.")
    for seed, (system, task) in product(seeds, pairs):
        for values in product(*choices[system].values()):
            chosen = dict(zip(choices[system], values, strict=True))
            request = Request(system, task, settings=chosen, seed=seed, **common)
            varied = [
                f"{key}={value}"
                for key, value in shown_settings(system, chosen).items()
                if len(choices[system][key]) > 1
            ]
            label = ", ".join(
                [f"{shown_system(system)} on {task}", *varied, *([f"seed {seed}"] if len(seeds) > 1 else [])]
            )
            try:
                request.checked()
            except NoBackbone:  # It fails alone, when it is planned.
                pass
            except HarnessError as error:
                raise HarnessError(f"{label}: {error}") from None
            yield label, request
