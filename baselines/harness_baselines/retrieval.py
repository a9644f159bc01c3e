"""The examples whose code is most like a function's, by BM25 over the words of its identifiers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from harness.core import Example
from harness.languages.names import words


class Index:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    def nearest(self, source: str, count: int) -> list[Example]:
        """Returns the nearest examples, never the function itself. Of equally near ones, the first wins."""
        import numpy as np

        scores = self._bm25.get_scores(words(source) or ["?"])
        spare = min(count + 8, len(scores))  # In case copies of the function are among them.
        least = np.partition(scores, -spare)[-spare]
        rows = np.flatnonzero(scores >= least)
        ranked = (self._examples[row] for row in rows[np.argsort(-scores[rows], kind="stable")][:spare])
        return [example for example in ranked if example.source != source][:count]

    @cached_property
    def _bm25(self) -> Any:
        import bm25s

        index = bm25s.BM25()
        index.index([words(example.source) for example in self._examples], show_progress=False)
        return index
