"""Folders that are either whole or absent: filled as a draft under a lock, and published by a rename."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from harness.core import HarnessError

SIZES = "sizes.json"
_NO_SPACE = re.compile("No space left on device|Disk quota exceeded")


def draft_of(folder: Path) -> Path:
    return folder.with_suffix(".partial")


def lock_of(folder: Path) -> FileLock:
    """The system frees it when its holder dies."""
    return FileLock(folder.with_suffix(".lock"))


def is_whole(folder: Path) -> bool:
    """Whether a published folder still has each of its files, at the size that it was written with."""
    try:
        sizes = json.loads((folder / SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (FileNotFoundError, ValueError):
        return False


def build_once(folder: Path, build: Callable[[Path], None], on_wait: Callable[[], None] = lambda: None) -> None:
    """Unless the folder is whole, fills its draft under a lock and renames it. An interrupted draft is kept."""
    if is_whole(folder):
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock, draft = lock_of(folder), draft_of(folder)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        if is_whole(folder):
            return
        if folder.exists():
            shutil.rmtree(folder.with_suffix(".damaged"), ignore_errors=True)
            folder.rename(folder.with_suffix(".damaged"))
        with _space_advice(folder.parent):
            draft.mkdir(exist_ok=True)
            build(draft)
            _publish(draft, folder)


@contextmanager
def _space_advice(folder: Path) -> Iterator[None]:
    """Turns a full disk into advice. Each library has its own exception for that, but all quote the system."""
    try:
        yield
    except Exception as error:
        if not _NO_SPACE.search(f"{error} {error.__context__}"):
            raise
        raise HarnessError(
            f"There is no space left in {folder}. Free some (see `harness cache list`), and the same command goes on."
        ) from error


def _publish(draft: Path, folder: Path) -> None:
    kept = (path for entry in draft.glob("[!.]*") for path in (entry, *entry.rglob("[!.]*")))
    files = [path for path in kept if path.is_file() and path != draft / SIZES]
    (draft / SIZES).write_text(json.dumps({path.relative_to(draft).as_posix(): path.stat().st_size for path in files}))
    for path in (*files, draft / SIZES):  # A power cut must not leave a published folder of empty files.
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    draft.rename(folder)
    for scratch in folder.glob(".*"):  # Checkpoints go only once nothing can need them.
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink()
