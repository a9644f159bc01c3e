"""Examples in memory-mapped Arrow files, so that a corpus need not fit in memory."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from harness.core import Example, HarnessError, fingerprint
from harness.support.files import file_digest
from harness.support.text import one_line

_SHARD_ROWS = 100_000
_READ_ROWS = 4096
_SCHEMA = pa.schema([("source", pa.string()), ("reference", pa.string())])


class ShardWriter:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._waiting: list[tuple[str, str]] = []
        self._digests: list[str] = []
        for stale in _shards(folder, name):  # From an interrupted attempt.
            stale.unlink()

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._waiting += pairs
        if len(self._waiting) >= _SHARD_ROWS:
            self._write()

    def close(self) -> str:
        """Gives the content's fingerprint."""
        self._write()
        return fingerprint(self._digests)

    def _write(self) -> None:
        path = self._folder / f"{self._name}-{len(self._digests):05}.arrow"
        with pa.ipc.new_file(str(path), _SCHEMA) as file:
            file.write(pa.record_batch([[pair[side] for pair in self._waiting] for side in (0, 1)], _SCHEMA))
        self._digests.append(file_digest(path))
        self._waiting = []


class StoredExamples(Sequence[Example]):
    """An example's id is its row in the shards. `rows`, in rising order, are the ones shown."""

    def __init__(self, table: Any, rows: np.ndarray) -> None:
        self._table, self._rows = table, rows

    @classmethod
    def open(cls, folder: Path, name: str) -> "StoredExamples":
        try:
            parts = [pa.ipc.open_file(pa.memory_map(str(path))).read_all() for path in _shards(folder, name)]
            table = pa.concat_tables(parts)
        except pa.ArrowInvalid as error:
            raise HarnessError(f"{folder} is damaged ({one_line(error)}). Delete it, and make it again.") from None
        return cls(table, np.arange(len(table)))

    def only(self, kept: np.ndarray) -> "StoredExamples":
        return StoredExamples(self._table, self._rows[kept])

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredExamples(self._table, self._rows[index])
        row = int(self._rows[index])
        return Example(str(row), *(column[row].as_py() for column in self._table.columns))

    def __iter__(self) -> Iterator[Example]:
        for rows in np.split(self._rows, np.flatnonzero(np.diff(self._rows // _READ_ROWS)) + 1):
            if len(rows):
                stretch = self._table.slice(rows[0], rows[-1] + 1 - rows[0]).take(rows - rows[0])
                yield from map(Example, map(str, rows.tolist()), *stretch.to_pydict().values())


def _shards(folder: Path, name: str) -> list[Path]:
    return sorted(folder.glob(f"{name}-*.arrow"))
