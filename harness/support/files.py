"""Reading users' text files, and writing files that are either whole or absent."""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from harness.core import HarnessError

LONGEST_LINE = 64 * 2**20
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or gzipped, each with its line break."""
    try:
        opened = gzip.open if path.suffix.lower() == ".gz" else open
        with opened(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise HarnessError(f"{path} has a line past the limit of {LONGEST_LINE:,} characters.")
                if "\0" in line or (not line.isascii() and _UNDECODED.search(line)):
                    raise HarnessError(f"{path} is not UTF-8 text, from line {number}. Save it as UTF-8.")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise HarnessError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def source_digest(*folders: Path) -> str:
    """Returns a hash of the code in these folders, for the key of a result that depends on it."""
    paths = sorted(path for folder in folders for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()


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


def read_text(path: Path) -> str:
    return "".join(read_lines(path))


def with_includes(path: Path, line: re.Pattern[str], suffix: str = "", seen: set[Path] | None = None) -> str:
    """Returns a file with each such line replaced, once, by the file beside it that the line's first group names."""
    seen = {path.resolve()} if seen is None else seen

    def included(match: re.Match[str]) -> str:
        if not (file := (path.parent / f"{match[1]}{suffix}").resolve()).is_file():
            return match[0]
        is_new = file not in seen
        seen.add(file)
        return with_includes(file, line, suffix, seen) if is_new else ""

    return line.sub(included, read_text(path))
