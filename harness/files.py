"""Reading users' text files, and writing files that are either whole or absent."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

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
