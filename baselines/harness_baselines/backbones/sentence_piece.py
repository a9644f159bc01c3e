"""PLBART's tokens, with an escape for the text that SentencePiece would change."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

FILE = "sentencepiece.bpe.model"

_UNKNOWN = 3
_PRINTABLE = [chr(code) for code in range(33, 127)]
_FRAGILE = re.compile(r"[^ -~]|S(?=PACETOKEN)|U(?=NICODE[0-9A-F]{6})")
_ESCAPE = re.compile(r"SPACETOKEN|UNICODE((?:0[0-9A-F]|10)[0-9A-F]{4})")


def escape(text: str) -> str:
    """SentencePiece reads ▁, which is a space in a literal, as a word boundary, and normalises or drops much else."""
    return _FRAGILE.sub(lambda match: "SPACETOKEN" if match[0] == "▁" else f"UNICODE{ord(match[0]):06X}", text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else "▁", text)


class SentencePieceTokenizer:
    """A model's id is SentencePiece's plus one, after four special ones and before the languages."""

    def __init__(self, folder: Path) -> None:
        self._model = SentencePieceProcessor(model_file=str(folder / FILE))
        self.size = len(self._model) + 1

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [[id + 1 if id else _UNKNOWN for id in ids] for ids in self._model.encode(list(map(escape, texts)))]

    def decode(self, ids: list[int]) -> str:
        return unescape(self._model.decode([id - 1 for id in ids if _UNKNOWN < id < self.size]))


def train(texts: Iterable[str], size: int, folder: Path) -> Path:
    model = io.BytesIO()  # Written to a file, it would hold that file's path.
    SentencePieceTrainer.train(
        sentence_iterator=iter([*map(escape, texts), *_PRINTABLE]),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1,
        split_by_unicode_script=False,
        num_threads=1,
        minloglevel=2,
    )
    (folder / FILE).write_bytes(model.getvalue())
    return folder / FILE
