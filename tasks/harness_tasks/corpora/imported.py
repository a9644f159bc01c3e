"""Monolingual corpora that a user imports: standalone functions, each once, in memory-mapped shards."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from pydantic import BaseModel, Field

from harness.cache.folders import build_once
from harness.core import DEFAULT_CORPUS, HarnessError, Split
from harness.support.parallel import in_parallel
from harness.support.terminal import progress
from harness.support.text import one_of
from harness.support.versioned import read_model
from harness_tasks.corpora.documents import LANGUAGES, Document, documents
from harness_tasks.corpora.shards import ShardWriter, StoredExamples
from harness_tasks.corpora.standalone import standalone_functions

FORMAT = 1
COUNTS = (
    *("files", "unreadable", "too large", "duplicate files", "unparsable"),
    *("standalone functions", "too long", "duplicate functions", "stored"),
)
_BATCH_CHARACTERS = 2**18


class ImportedCorpus(BaseModel):
    format: int = FORMAT
    path: Path = Field(exclude=True)
    sources: list[str]
    most_pieces: int
    counts: dict[str, dict[str, int]]
    """Each of COUNTS, by language."""
    other_languages: int
    """Files and rows that are in neither language, or name none."""
    fingerprints: dict[str, str]

    @classmethod
    def load(cls, path: Path) -> "ImportedCorpus":
        return read_model(cls, path / "corpus.json", FORMAT, "Delete it, and import it again.")

    def split(self, language: str) -> Split:
        examples = StoredExamples.open(self.path, language)
        if len(examples) != self.counts[language]["stored"]:
            raise HarnessError(f"{self.path} is damaged. Delete it, and import it again.")
        origin, digest = f"corpus {self.path.name}", self.fingerprints[language]
        return Split(language, "monolingual", examples, origin, False, digest=digest, most_pieces=self.most_pieces)


def imported_corpora(cache_dir: Path) -> dict[str, Path]:
    return {path.parent.name: path.parent for path in sorted(cache_dir.glob("corpora/*/corpus.json"))}


def find_corpus(name: str, cache_dir: Path) -> ImportedCorpus:
    """Finds a corpus by its name, or its folder."""
    corpora, folder = imported_corpora(cache_dir), Path(name).expanduser()
    if name not in corpora and (folder / "corpus.json").is_file():
        return ImportedCorpus.load(folder)
    if name not in corpora and folder.exists():
        raise HarnessError(f"{name} is not an imported corpus. Run `harness data import` on it, and give that name.")
    return ImportedCorpus.load(corpora[one_of(name, [DEFAULT_CORPUS, *corpora], "corpus")])


def import_corpus(
    paths: Sequence[Path], name: str, language: str | None, most_pieces: int, cache_dir: Path
) -> ImportedCorpus:
    folder = cache_dir / "corpora" / name
    if not re.fullmatch(r"[\w-]{1,100}", name) or name == DEFAULT_CORPUS:
        raise HarnessError(f"A corpus cannot be named {name!r}. Pass --name with letters, digits, - and _.")
    if folder.exists():
        raise HarnessError(f"There is already a corpus named {name}. Choose another --name, or delete {folder}.")
    if missing := [path for path in paths if not path.exists()]:
        raise HarnessError(f"{missing[0]} does not exist.")
    language = language and one_of(language.lower(), LANGUAGES, "language")
    build_once(folder, lambda draft: _Import(most_pieces).run(paths, language, draft))
    return ImportedCorpus.load(folder)


class _Import:
    def __init__(self, most_pieces: int) -> None:
        self.most_pieces = most_pieces
        self.counts: Counter[tuple[str | None, str]] = Counter()
        self.files: set[int] = set()
        self.functions: set[int] = set()

    def run(self, paths: Sequence[Path], language: str | None, folder: Path) -> None:
        writers = {each: ShardWriter(folder, each) for each in LANGUAGES}
        found = (document for path in paths for document in documents(path, language))
        with progress("Importing", None) as update:
            for results in in_parallel(_extract, self._batches(found)):
                for own, functions in results:
                    writers[own].add((function, "") for function in self._kept(own, functions))
                update(len(self.files), f"files, {len(self.functions):,} functions")
        corpus = ImportedCorpus(
            path=folder,
            sources=list(map(str, paths)),
            most_pieces=self.most_pieces,
            counts={each: {name: self.counts[each, name] for name in COUNTS} for each in LANGUAGES},
            other_languages=self.counts[None, "files"],
            fingerprints={each: writer.close() for each, writer in writers.items()},
        )
        if not self.functions:
            seen = [f"{count:,} {own or 'other'} {name}" for (own, name), count in self.counts.items() if count]
            raise HarnessError(
                f"Found no standalone Java or Python function to store ({', '.join(seen) or 'no files'}). A row of "
                "JSON Lines needs `content` or `code`, and a `language`, a `path` or --language."
            )
        (folder / "corpus.json").write_text(corpus.model_dump_json(indent=2))

    def _batches(self, found: Iterable[Document]) -> Iterator[list[tuple[str, str]]]:
        batch, characters = [], 0
        for language, text, fault in found:
            self.counts[language, "files"] += 1
            if language is None:
                continue
            if fault or not _is_new(text, self.files):
                self.counts[language, fault or "duplicate files"] += 1
                continue
            batch.append((language, text))
            characters += len(text)
            if characters >= _BATCH_CHARACTERS:
                yield batch
                batch, characters = [], 0
        yield batch

    def _kept(self, language: str, functions: list[str] | None) -> Iterator[str]:
        self.counts[language, "unparsable"] += functions is None
        for function in functions or []:
            # Every token is at least one token, in any backbone's vocabulary.
            too_long = function.count(" ") >= self.most_pieces
            fate = "too long" if too_long else "stored" if _is_new(function, self.functions) else "duplicate functions"
            self.counts[language, "standalone functions"] += 1
            self.counts[language, fate] += 1
            if fate == "stored":
                yield function


def _extract(batch: list[tuple[str, str]]) -> list[tuple[str, list[str] | None]]:
    return [(language, standalone_functions(language, text)) for language, text in batch]


def _is_new(text: str, seen: set[int]) -> bool:
    count = len(seen)
    seen.add(int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest()))
    return len(seen) > count
