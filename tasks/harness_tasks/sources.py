"""Where pairs of code and summary come from: the hub, a folder, or the bundled sample."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, Field, ValidationError

from harness.core import HarnessError
from harness.support.files import file_digest
from harness.support.rows import LARGEST_DATA, limited_lines, parquet_rows
from harness.support.text import one_line
from harness_tasks.benchmarks.sample import summaries

Pair = tuple[str, str]
LANGUAGES = ("ruby", "javascript", "go", "python", "java", "php")
"""CodeSearchNet's, in the papers' order."""
SPLITS = ("train", "valid", "test")


class Source(Protocol):
    @property
    def origin(self) -> str: ...

    @property
    def notes(self) -> tuple[str, ...]: ...

    def identity(self, language: str, split: str) -> Any:
        """Returns a JSON value that changes when the split's content does; None if the source lacks the split."""

    def read(self, language: str, split: str, raw: bool = False) -> Iterable[Pair]:
        """Yields the pairs. With `raw`, the code is as it was written, docstring and all, instead of its tokens."""

    def check(self) -> str:
        """Says what the source holds, without reading it all."""


def pair(code: str | list[str], docstring_tokens: list[str]) -> Pair:
    """CodeXGLUE's text preparation. Summarizers get only tokens: a row's `code` field can hold the answer."""
    summary = " ".join(" ".join(docstring_tokens).replace("\n", "").split())
    return code if isinstance(code, str) else " ".join(" ".join(code).split()), summary


@dataclass(frozen=True)
class Hub:
    origin: str = "google/code_x_glue_ct_code_to_text"
    notes = ()

    def identity(self, language: str, split: str) -> Any:
        return [self.origin, language, split]

    def read(self, language: str, split: str, raw: bool = False) -> Iterator[Pair]:
        import datasets

        try:
            rows = datasets.load_dataset(self.origin, language, split=split.replace("valid", "validation"))
        except OSError as error:
            raise self._unreachable(error) from error
        code = "code" if raw else "code_tokens"
        for batch in rows.select_columns([code, "docstring_tokens"]).iter(batch_size=1000):
            yield from map(pair, batch[code], batch["docstring_tokens"])

    def check(self) -> str:
        from huggingface_hub import dataset_info

        try:
            dataset_info(self.origin, timeout=10)
        except OSError as error:
            raise self._unreachable(error) from error
        return f"{self.origin} is reachable"

    def _unreachable(self, error: OSError) -> HarnessError:
        cause = one_line(error)[:200]
        return HarnessError(
            f"Cannot get {self.origin} from the Hugging Face hub ({cause}). Connect to the network, or pass "
            "--data-dir with CodeXGLUE's files as codexglue/LANGUAGE/SPLIT.jsonl. `harness demo` needs neither."
        )


class _Row(BaseModel):
    code: list[str] = Field(alias="code_tokens")
    docstring_tokens: list[str]
    language: str | None = None


class _RawRow(BaseModel):
    code: str
    docstring_tokens: list[str]
    language: str | None = None


@dataclass(frozen=True)
class Folder:
    path: Path
    notes = ()

    def __post_init__(self) -> None:
        if not self.path.is_dir():
            raise HarnessError(f"The data folder {self.path} does not exist.")

    @property
    def origin(self) -> str:
        return str(self.path)

    def files(self, language: str, split: str) -> list[Path]:
        """CodeXGLUE's file or, failing that, CodeSearchNet's shards in order."""
        as_on_the_hub = f"{split.replace('valid', 'validation')}-[0-9]*"
        stems = [f"{root}{language}/{name}" for root in ("codexglue/", "") for name in (split, as_on_the_hub)]
        shards = [
            f"{root}{folder}{language}_{split}_[0-9]*"
            for root in ("codesearchnet/", "")
            for folder in ("", f"{language}/final/jsonl/{split}/")
        ]
        for pattern in (*stems, *shards):
            # A shard that was unpacked beside its archive counts once.
            found = {file.stem: file for file in self.path.glob(f"{pattern}.jsonl.gz")}
            found |= {file.name: file for file in self.path.glob(f"{pattern}.jsonl")}
            found = found or {file.name: file for file in self.path.glob(f"{pattern}.parquet")}
            if found:
                return [found[name] for name in sorted(found, key=lambda name: [*map(int, re.findall(r"\d+", name))])]
        return []

    def identity(self, language: str, split: str) -> Any:
        return [file_digest(file) for file in self.files(language, split)] or None

    def read(self, language: str, split: str, raw: bool = False) -> Iterator[Pair]:
        kind: type[_RawRow | _Row] = _RawRow if raw else _Row
        for place, value in (row for file in self.files(language, split) for row in _rows(file)):
            try:
                row = kind.model_validate_json(value) if isinstance(value, str) else kind.model_validate(value)
            except ValidationError as error:
                fault = error.errors()[0]
                cause = ": ".join(
                    [*map(str, fault["loc"][:1]), re.sub(r"at line \d+ column", "at column", fault["msg"])]
                )
                raise HarnessError(f"{place}: {cause}.") from None
            if row.language != language and row.language in LANGUAGES:
                raise HarnessError(f"{place}: the function is in {row.language}, not {language}.")
            yield pair(row.code, row.docstring_tokens)

    def check(self) -> str:
        found = {language: [split for split in SPLITS if self.files(language, split)] for language in LANGUAGES}
        held = [f"{language} ({', '.join(splits)})" for language, splits in found.items() if splits]
        if not held:
            raise HarnessError(f"{self.path} holds no codexglue/LANGUAGE/SPLIT.jsonl and no CodeSearchNet shards.")
        return f"{self.path}: {', '.join(held)}"


def _rows(file: Path) -> Iterator[tuple[str, Any]]:
    """Yields each row's place and content: a line of JSON, or a row of Parquet."""
    if file.suffix == ".parquet":
        return parquet_rows(file, LARGEST_DATA)
    lines = enumerate(limited_lines(file, LARGEST_DATA), 1)
    return ((f"{file}, line {number}", line) for number, line in lines if not line.isspace())


class Sample:
    origin = "the bundled sample"
    notes = ("sample data",)

    def identity(self, language: str, split: str) -> Any:
        return self.read(language, split)

    def read(self, language: str, split: str, raw: bool = False) -> list[Pair]:
        return summaries.pairs(language, split)

    def check(self) -> str:
        return self.origin
