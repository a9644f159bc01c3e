"""Reading users' text files, and writing files and folders that are either whole or absent."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from filelock import FileLock, Timeout

from harness.core import HarnessError

LONGEST_LINE = 64 * 2**20


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or gzipped, each with its line break."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise HarnessError(f"{path} has a line past the limit of {LONGEST_LINE:,} characters.")
                if "\0" in line:
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise HarnessError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise HarnessError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a file that takes the place of `path` once it is written in full."""
    draft = path.with_name(f".{path.name}.{uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(folder: Path) -> Path:
    return folder.with_suffix(".partial")


def build_once(folder: Path, build: Callable[[Path], None], on_wait: Callable[[], None] = lambda: None) -> None:
    """Unless the folder exists, fills its draft under a lock and renames it. An interrupted draft is kept."""
    if folder.is_dir():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock, draft = FileLock(folder.with_suffix(".lock")), draft_of(folder)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        held = lock.acquire()
    with held:
        if folder.is_dir():
            return
        draft.mkdir(exist_ok=True)
        build(draft)
        for path in draft.rglob("*"):  # A power cut must not leave a published folder of empty files.
            if path.is_file():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
        draft.rename(folder)
        for scratch in folder.glob(".*"):  # Checkpoints go only once nothing can need them.
            scratch.unlink()
