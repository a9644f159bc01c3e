"""fastBPE's subwords: every subword of a word but its last ends in @@."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.models import BPE

from harness.core import HarnessError

Merge = tuple[str, str]

_GOES_ON, _WORD_END = "@@", "</w>"
_UNMERGED = " "
"""Stands for any character that no merge holds. No word has a space."""
_CODE = re.compile(r"([^ ]+) ([^ ]+) \d+\s*")


def read_codes(path: Path) -> list[Merge]:
    merges = []
    # Only a space or a line feed separates: any other character can be part of a token.
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        for number, line in enumerate(file, 1):
            if not line.strip(" \r\n"):
                continue
            if not (code := _CODE.fullmatch(line)):
                raise HarnessError(f"{path}, line {number}: fastBPE codes have two tokens and a count on each line.")
            merges.append((code[1], code[2]))
    if not merges:
        raise HarnessError(f"{path} holds no fastBPE codes.")
    return merges


class FastBpe:
    def __init__(self, merges: Sequence[Merge]) -> None:
        symbols = dict.fromkeys([_UNMERGED, *(each for a, b in merges for each in (a, b, a + b))])
        self._ids = {symbol: id for id, symbol in enumerate(symbols)}
        self._tokenizer = Tokenizer(BPE(self._ids, list(merges), unk_token=_UNMERGED, end_of_word_suffix=_WORD_END))

    def split(self, text: str) -> list[str]:
        words = text.split()
        encoded = self._tokenizer.encode(words, is_pretokenized=True)
        return [
            words[word][start:end] + _GOES_ON * (end < len(words[word]))
            for word, (start, end) in zip(encoded.word_ids, encoded.offsets, strict=True)
        ]

    def coverage(self, vocabulary: Iterable[str]) -> float:
        """The share of a vocabulary's merged tokens that these codes make. Whole words may be special ones instead."""
        inner = [token.removesuffix(_GOES_ON) for token in vocabulary if token.endswith(_GOES_ON)]
        made = [token in self._ids for token in inner if len(token) > 1]
        return sum(made) / len(made) if made else 1


def joined(tokens: Iterable[str]) -> str:
    return " ".join(tokens).replace(f"{_GOES_ON} ", "")
