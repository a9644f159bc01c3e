"""Checking a translation against its source, with no benchmark."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from harness.api.choices import execution_options, metric_names
from harness.api.folders import Location, as_path, cache_folder
from harness.core import HarnessError
from harness.judging.differential.categories import KINDS
from harness.judging.files.checking import FileChecker, FunctionCheck
from harness.judging.files.pairing import paired
from harness.judging.files.reading import code_files
from harness.languages.types import as_value
from harness.support.rows import columns_of, json_rows, limited_lines
from harness.support.text import one_of

_LARGEST_INPUTS = 2**24


def check(
    source: Location,
    translation: Location,
    *,
    function: str | None = None,
    ignore: Iterable[str] = (),
    inputs: Location | Mapping[str, Sequence[Sequence[Any]]] | None = None,
    workers: int | None = None,
    sandbox: bool = True,
    cache_dir: Location | None = None,
) -> list[FunctionCheck]:
    """Runs each function of a file or folder beside its translation, and returns a result for each, in order.

    `ignore` has kinds of difference to accept. `inputs` has more arguments to try, by the function's name.
    """
    ignored = [one_of(kind, KINDS, "kind of difference") for kind in metric_names(ignore)]
    sources, translations = code_files(as_path(source)), code_files(as_path(translation))
    pairs = paired(sources, translations)
    if not pairs:
        raise HarnessError(f"{source} defines no function to check.")
    given, counts = (
        _inputs(inputs),
        {(unit.name, len(unit.callee.parameters)) for unit, _ in pairs if unit.callee and not unit.owner},
    )
    for name, row in ((name, row) for name, rows in given.items() for row in rows):
        if (name, len(row)) not in counts:
            raise HarnessError(f"There are inputs for {name[:120]!r}, but no such function takes {len(row)} arguments.")
    if function is not None:
        one_of(function, sorted({unit.name for unit, _ in pairs}), "function")
        owners = [unit.owner for unit, _ in pairs if unit.name == function and unit.owner]
        pairs = [pair for pair in pairs if pair[0].name == function or any(pair[0].owner is each for each in owners)]
    options = execution_options(cache_folder(cache_dir), workers, sandbox)
    results = FileChecker(sources[0].language, translations[0].language, options, ignored).check(pairs, given)
    return [each for each in results if function in (None, each.function)]


def _inputs(given: Location | Mapping[str, Sequence[Sequence[Any]]] | None) -> dict[str, list[list[Any]]]:
    if given is None or isinstance(given, Mapping):
        return {name: [as_value(list(row)) for row in rows] for name, rows in (given or {}).items()}
    found: dict[str, list[list[Any]]] = {}
    for place, value in json_rows(list(limited_lines(as_path(given), _LARGEST_INPUTS)), as_path(given)):
        row = columns_of(value)
        if not isinstance(row.get("function"), str) or not isinstance(row.get("arguments"), list):
            raise HarnessError(f'{place} must be like {{"function": "mean", "arguments": [1, 2]}}.')
        found.setdefault(row["function"], []).append(as_value(row["arguments"]))
    return found
