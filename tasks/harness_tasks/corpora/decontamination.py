"""Finds functions that are exact or near copies of held-out ones, however they are named and laid out.

A function is reduced to its set of shingles: runs of a few tokens, without brackets, types or modifiers, in which a
name stands only for where it last appeared in the run. Two functions match if they share most of their shingles.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

THRESHOLD = 0.6
"""The least Jaccard index of a match."""

_WIDTH = 5
_LAYOUT = "( ) { } [ ] ; : , NEW_LINE INDENT DEDENT def public private protected static final"
_IGNORED = frozenset(f"{_LAYOUT} int long short double float char boolean void".split())
_CONTROL = "if elif else for while do switch case break continue return try catch except"
_KEYWORDS = frozenset(f"{_CONTROL} in is not and or new true false null True False None".split())
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_OWNER_BITS = np.uint64(20)


class HeldOut:
    def __init__(self, functions: Sequence[str]) -> None:
        owners, shingles = _shingles(functions)
        self._known, columns = np.unique(shingles, return_inverse=True)
        self._sizes = np.bincount(owners)
        self._holders = csr_array((np.ones(len(owners), np.int32), (columns, owners)))

    def similarity(self, functions: Sequence[str]) -> np.ndarray:
        """Returns each tokenized function's Jaccard index with the nearest held-out one."""
        owners, shingles = _shingles(functions)
        columns = np.searchsorted(self._known, shingles).clip(max=len(self._known) - 1)
        found = self._known[columns] == shingles
        shape = len(functions), len(self._known)
        held = csr_array((np.ones(found.sum(), np.int32), (owners[found], columns[found])), shape)
        shared = (held @ self._holders).toarray()
        return (shared / (np.bincount(owners)[:, None] + self._sizes - shared)).max(1)

    def is_clean(self, functions: Sequence[str]) -> np.ndarray:
        return self.similarity(functions) < THRESHOLD


def _shingles(functions: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the distinct shingles, as their function's index and their hash. Every function has at least one."""
    encoded = [_encode(function) for function in functions]
    codes = np.array([code for own in encoded for code in (*own, *[1] * _WIDTH)])
    owners = np.repeat(np.arange(len(encoded), dtype=np.uint64), [len(own) + _WIDTH for own in encoded])
    starts = np.flatnonzero(owners[: -_WIDTH + 1] == owners[_WIDTH - 1 :])
    hashes = np.zeros(len(starts), np.uint64)
    for place in range(_WIDTH):
        own = codes[starts + place]
        hashes = (hashes + np.where(own < -place, 0, own).astype(np.uint64)) * _MULTIPLIER
    distinct = np.unique(hashes >> _OWNER_BITS << _OWNER_BITS | owners[starts])
    return (distinct & (2**_OWNER_BITS - np.uint64(1))).astype(np.int64), distinct >> _OWNER_BITS


def _encode(function: str) -> list[int]:
    """A name is minus the distance to its last use, or 0. Any other token, and a member's name, is a positive hash."""
    codes: list[int] = []
    last: dict[str, int] = {}
    before = ""
    for token in function.split():
        if token in _IGNORED:
            continue
        if token.isidentifier() and token not in _KEYWORDS and before != ".":
            place = len(codes)
            codes.append(last.get(token, place) - place)
            last[token] = place
        else:
            codes.append(crc32(token.encode(errors="replace")))
        before = token
    return codes
