"""What a cache folder holds, and removing parts of it. Nothing else in that folder is touched."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import Timeout

from harness.cache.folders import is_whole, lock_of

_KEY = "[0-9a-f]" * 20
_BUILT = (f"stages/{_KEY}*/", "corpora/*/", f"toolchains/{_KEY}*/")
"""Each of these is built under a lock."""
_WHOLE = {
    "verdicts": "verdicts of the published tests",
    "recordings": "results of the test scripts' references",
    "suites": "inputs and results of source functions",
    "findings": "verdicts of equivalence",
    "audits": "audits of test scripts",
    "responses": "replies of endpoints",
    "transcoder": "the TransCoder data",
    "humaneval-x": "the HumanEval-X data",
    "poly-humaneval": "the PolyHumanEval data",
    "avatar-tc": "the AVATAR-TC data",
    "plain-code": "detokenized examples",
    "slurm": "logs of Slurm jobs",
}


class CacheEntry(NamedTuple):
    name: str
    """Its path in the cache."""
    state: Literal["finished", "unfinished", "in use", "damaged"]
    bytes: int
    content: str


def entries(cache_dir: Path) -> Iterator[CacheEntry]:
    for folder in (folder for pattern in _BUILT for folder in sorted(cache_dir.glob(pattern))):
        name = folder.relative_to(cache_dir).as_posix()
        if folder.suffix == ".partial":
            yield CacheEntry(name, "unfinished" if _is_free(folder) else "in use", _size(folder), _title(folder))
        else:
            yield CacheEntry(
                name, "finished" if is_whole(folder) and not folder.suffix else "damaged", _size(folder), _title(folder)
            )
    for name, content in _WHOLE.items():
        if (cache_dir / name).is_dir():
            yield CacheEntry(name, "finished", _size(cache_dir / name), content)


def irreplaceable(cache_dir: Path) -> set[str]:
    """The names of the trained stages, and of all that they and the unfinished ones were made from.

    A cache serves many projects, and a run can be moved anywhere, so nothing shows that no run needs one of these.
    """
    records = {folder.name: _record(folder) for folder in cache_dir.glob(_BUILT[0])}
    waiting = [name for name, record in records.items() if "report" not in record or record["report"].get("steps")]
    kept = set()
    while waiting:
        if (name := waiting.pop()) not in kept:
            kept.add(name)
            waiting += records.get(name, {}).get("parents", [])
    return {f"stages/{name}" for name in kept}


def remove(cache_dir: Path, chosen: Iterable[CacheEntry]) -> Iterator[CacheEntry]:
    """Gives those that it removed: all but any that is being built."""
    for entry in chosen:
        folder = cache_dir / entry.name
        with suppress(Timeout), lock_of(folder).acquire(blocking=False):
            shutil.rmtree(folder)
            yield entry


def _is_free(folder: Path) -> bool:
    with suppress(Timeout), lock_of(folder).acquire(blocking=False):
        return True
    return False


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A running stage replaces its checkpoint.
            total += path.stat().st_size * path.is_file()
    return total


def _title(folder: Path) -> str:
    return _record(folder).get("name", "")


def _record(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / "stage.json").read_bytes()))
    return {}
