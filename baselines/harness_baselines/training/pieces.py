"""Text to the backbone's pieces and back, and training splits tokenized once."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from harness.core import Split, Stage, Workspace
from harness.terminal import log

_LONGEST = 512
_CHARACTERS_READ = 64 * _LONGEST
_CHUNK = 2048


class Ragged:
    """Many sequences of pieces in one array."""

    def __init__(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        self.ids, self.lengths = ids, lengths
        self._ends = lengths.cumsum()

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        return cls(np.concatenate([part.ids for part in parts]), np.concatenate([part.lengths for part in parts]))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> np.ndarray:
        return self.ids[self._ends[row] - self.lengths[row] : self._ends[row]]


class Vocabulary:
    def __init__(self, backbone: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # "</s>" in a string literal is text.
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        special = json.loads((backbone / "backbone.json").read_bytes())
        self.start, self.end, self.mask = special["start"], special["end"], special["mask"]
        self.size = self._tokenizer.get_vocab_size()

    def encode(self, texts: Sequence[str]) -> Ragged:
        parts = []
        for first in range(0, len(texts), _CHUNK):
            chunk = [text[:_CHARACTERS_READ] for text in texts[first : first + _CHUNK]]
            rows = [each.ids[:_LONGEST] for each in self._tokenizer.encode_batch_fast(chunk, add_special_tokens=False)]
            parts.append(Ragged(np.fromiter(chain(*rows), np.int32), np.fromiter(map(len, rows), np.int64)))
        return Ragged.join(parts)

    def wrap(self, ids: np.ndarray, length: int) -> np.ndarray:
        """<s> ids </s>, cut to `length` pieces in all."""
        wrapped = np.empty(min(len(ids) + 2, length), np.int64)
        wrapped[0], wrapped[1:-1], wrapped[-1] = self.start, ids[: length - 2], self.end
        return wrapped

    def decode(self, ids: list[int]) -> str:
        """As in CodeXGLUE, a second <s> ends the text."""
        return self._tokenizer.decode(ids[: [*ids, self.start].index(self.start)], skip_special_tokens=True)


def tokenized(work: Workspace, backbone: Stage, split: Split) -> tuple[Ragged, Ragged]:
    """A split's sources and references, from the cache."""

    def build(work: Workspace) -> None:
        log(f"Tokenizing {split.language} {split.name}", "dim")
        vocabulary = Vocabulary(work.need(backbone))
        for side in ("source", "reference"):
            pieces = vocabulary.encode([getattr(example, side) for example in split.examples])
            np.savez(work.folder / side, ids=pieces.ids, lengths=pieces.lengths)

    name = f"{split.language} {split.name} pieces"
    folder = work.need(Stage(name, {"pieces": 1, "data": split.fingerprint}, build, (backbone,)))
    with np.load(folder / "source.npz") as sources, np.load(folder / "reference.npz") as references:
        return Ragged(**sources), Ragged(**references)
