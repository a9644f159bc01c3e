"""transformers' tokenizers, with no special tokens added and none read out of the text."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer


class FastTokenizer:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.encode_special_tokens = True  # "</s>" in a string literal is text.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.size = tokenizer.get_vocab_size()

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def decode(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=True)


class SlowTokenizer:
    """A tokenizer that transformers has only in Python."""

    def __init__(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self.size = len(self._tokenizer)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return self._tokenizer(list(texts), add_special_tokens=False, verbose=False).input_ids

    def decode(self, ids: list[int]) -> str:
        known = [id for id in ids if id < self.size]
        return self._tokenizer.decode(known, skip_special_tokens=True, clean_up_tokenization_spaces=False)
