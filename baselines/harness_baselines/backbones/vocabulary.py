"""Text to the backbone's tokens and back, and training splits tokenized once."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from harness.core import Split, Stage, StageContext
from harness.languages.forms import as_plain
from harness.support.parallel import batched
from harness.support.terminal import progress
from harness_baselines.backbones.sentence_piece import SentencePieceTokenizer
from harness_baselines.backbones.tokenizers import FastTokenizer, SlowTokenizer

_LONGEST = 512
_CHARACTERS_READ = 64 * _LONGEST
_CHUNK = 2048


class Ragged:
    """Many sequences of tokens in one array."""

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

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.__getitem__, range(len(self)))


class Vocabulary:
    def __init__(self, backbone: Path) -> None:
        special = json.loads((backbone / "backbone.json").read_bytes())
        self.start, self.end, self.mask = special["start"], special["end"], special["mask"]
        self.languages: dict[str, int] = special.get("languages", {})
        self.before_code: list[int] = special.get("before_code", [self.start])
        self.after_code: list[int] = special.get("after_code", [self.end])
        self.decoder_only: bool = special.get("decoder_only", False)
        self.before_summary: list[int] = special.get("before_summary", [self.start])
        fast, plbart = (backbone / "tokenizer.json").exists(), bool(self.languages)
        self._tokenizer = (FastTokenizer if fast else SentencePieceTokenizer if plbart else SlowTokenizer)(backbone)
        self.size = self._tokenizer.size

    def encode(self, texts: Iterable[str]) -> Ragged:
        return Ragged.join(list(self.encode_in_chunks(texts)))

    def encode_in_chunks(self, texts: Iterable[str]) -> Iterator[Ragged]:
        for chunk in batched((text[:_CHARACTERS_READ] for text in texts), _CHUNK):
            rows = [ids[:_LONGEST] for ids in self._tokenizer.encode(chunk)]
            yield Ragged(np.fromiter(chain(*rows), np.int32), np.fromiter(map(len, rows), np.int64))

    def as_code(self, ids: np.ndarray, length: int, language: str = "") -> np.ndarray:
        """Frames code: <s> ids </s> for RoBERTa, ids </s> [language] for PLBART, or with a decoder's prompt.

        It is cut to `length` tokens in all.
        """
        token = [self.languages[language]] if language in self.languages else []
        return _framed(self.before_code, ids, [*self.after_code, *token], length)

    def as_summary(self, ids: np.ndarray, length: int) -> np.ndarray:
        """Frames a summary, from the token that the decoder starts with."""
        return _framed(self.before_summary, ids, [self.end], length)

    def decode(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids)


def _framed(before: list[int], ids: np.ndarray, after: list[int], length: int) -> np.ndarray:
    framed = np.empty(min(len(before) + len(ids) + len(after), max(length, len(before) + len(after))), np.int64)
    first, last = len(before), len(framed) - len(after)
    framed[:first], framed[first:last], framed[last:] = before, ids[: last - first], after
    return framed


def tokenized(
    context: StageContext, backbone: Stage, split: Split, side: Literal["source", "reference"], plain: str | None = None
) -> Ragged:
    """Returns one side of a split as token ids, from the cache. With its language as `plain`, it is detokenized."""

    def build(context: StageContext) -> None:
        vocabulary, done = Vocabulary(context.need(backbone)), 0
        lengths = np.zeros(len(split.examples), np.int64)
        with (context.folder / "ids.int32").open("wb") as file, progress(context.name, len(lengths)) as update:
            texts = (getattr(example, side) for example in split.examples)
            for chunk in vocabulary.encode_in_chunks(map(partial(as_plain, plain), texts) if plain else texts):
                file.write(chunk.ids.tobytes())  # numpy's own writers do not say when the disk is full.
                lengths[done : done + len(chunk)] = chunk.lengths
                update(done := done + len(chunk))
            file.write(bytes(4))  # An empty file cannot be mapped.
        (context.folder / "lengths.int64").write_bytes(lengths.tobytes())

    settings = {"pieces": 2, "data": split.fingerprint, "side": side} | ({"plain": plain} if plain else {})
    folder = context.need(Stage(f"Tokenizing {split.language} {split.name}", settings, build, (backbone,)))
    ids = np.asarray(np.memmap(folder / "ids.int32", np.int32, "r"))[:-1]
    return Ragged(ids, np.fromfile(folder / "lengths.int64", np.int64))
