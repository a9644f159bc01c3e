"""Tasks are the same when their examples are, whatever their files were called."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path

from harness.core import HarnessError, fingerprint
from harness.runs.records import Run, content_of


def by_examples(runs: Sequence[Run]) -> list[Run]:
    """Runs on the same examples get one task's name; those that share only their references, different bases."""
    groups = defaultdict[Hashable, list[Run]](list)
    for run in runs:
        groups[run.split, run.target, run.examples].append(run)
    changed: dict[Path, Run] = {}
    for group in groups.values():
        if len({run.task for run in group}) > 1 or len({run.content for run in group} - {None}) > 1:
            changed |= _reconciled(sorted(group, key=lambda run: (not run.official, run.created)))
    return [changed.get(run.path, run) for run in runs]


def _reconciled(runs: Sequence[Run]) -> dict[Path, Run]:
    first_with: dict[str, Run] = {}
    contents = defaultdict[Hashable, list[str]](list)
    changed = {}
    for run in runs:
        if not (content := run.content or _read_content(run)):
            continue
        first, bases = first_with.setdefault(content, run), {}
        for name, basis in run.bases.items():
            rivals = contents[first.task, basis.fingerprint]
            rivals += [content] if content not in rivals else []
            digest = basis.fingerprint if rivals[0] == content else fingerprint([basis.fingerprint, content])
            official = basis.official or (first.official and not run.official)
            bases[name] = basis.model_copy(update={"fingerprint": digest, "official": official})
        changed[run.path] = run.model_copy(update={"task": first.task, "language": first.language, "bases": bases})
    return changed


def _read_content(run: Run) -> str | None:
    """Computes the fingerprint that an older record lacks. An official run needs none, as its name cannot differ."""
    with suppress(HarnessError):
        return None if run.official else content_of([(row["source"], row["reference"]) for row in run.rows()])
    return None
