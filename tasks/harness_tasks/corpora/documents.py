"""The source files in what a user imports: folders, Project CodeNet, BigQuery exports and JSON Lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from harness.core import HarnessError
from harness.support.rows import LARGEST_DATA, columns_of, csv_header, csv_rows, json_value, limited_lines
from harness.support.terminal import log
from harness_tasks.corpora.standalone import SUFFIXES

LARGEST_FILE = 2**20
LANGUAGES = tuple(SUFFIXES.values())

_ROWS = (".jsonl", ".jsonl.gz", ".json.gz", ".ndjson")
_CODE_FIELDS = ("content", "code", "function", "text")
_METADATA = ("submission_id", "language", "filename_ext", "status")


class Document(NamedTuple):
    language: str | None
    text: str = ""
    fault: str | None = None
    """Why it is skipped."""


def documents(path: Path, language: str | None) -> Iterator[Document]:
    """Yields the source files in a fixed order. `language` is that of rows that name none."""
    if not path.is_dir():
        yield from _file(path, language) if path.suffix.lower() in SUFFIXES else _rows(path, language)
        return
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "data" in folders and (problems := sorted(Path(parent).glob("metadata/p[0-9]*.[cC][sS][vV]"))):
            folders.clear()
            yield from (document for problem in problems for document in _accepted_solutions(problem))
            continue
        for name in sorted(names):
            if name.lower().endswith((*SUFFIXES, *_ROWS)) and Path(parent, name).is_file():
                yield from documents(Path(parent, name), language)


def _file(path: Path, language: str | None) -> Iterator[Document]:
    language = SUFFIXES.get(path.suffix.lower(), language)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield _checked(language, file.read(LARGEST_FILE + 1))
    except (OSError, UnicodeError):
        yield Document(language, fault="unreadable")


def _accepted_solutions(metadata: Path) -> Iterator[Document]:
    lines = list(limited_lines(metadata, LARGEST_DATA))
    header = csv_header(lines, *([name] for name in _METADATA))
    if not header:
        raise HarnessError(f"{metadata} is not Project CodeNet's: it needs the columns {', '.join(_METADATA)}.")
    for _, row in csv_rows(lines, header, metadata, _METADATA):
        id, language, suffix, status = (row[name].strip().lower() for name in _METADATA)
        if status == "accepted" and language in LANGUAGES:
            folder = metadata.parents[1] / "data" / metadata.stem / language.title()
            yield from _file(folder / Path(f"{id}.{suffix}").name, language)


def _rows(path: Path, language: str | None) -> Iterator[Document]:
    named = (word for part in reversed(path.parts[-3:]) for word in re.findall("[a-z]+", part.lower()))
    language = language or next((word for word in named if word in LANGUAGES), None)
    said = False
    try:
        for number, line in enumerate(limited_lines(path, None), 1):
            try:
                if line.strip():
                    yield _row(line, path, number, language)
            except HarnessError as error:
                if not said:
                    log(f"Skipping the lines of a file that are not one JSON object. {error}", "yellow")
                said = True
                yield Document(language, fault="unreadable")
    except HarnessError as error:
        log(f"Skipped the rest of a file. {error}", "yellow")
        yield Document(language, fault="unreadable")


def _row(line: str, path: Path, number: int, language: str | None) -> Document:
    if not isinstance(value := json_value(line, path, number), dict):
        raise HarnessError(f"{path}, line {number}: it is JSON, but no object.")
    row = {key: text for key, text in columns_of(value).items() if isinstance(text, str)}
    if stated := row.get("language") or row.get("lang"):
        language = stated.strip().lower()
    elif suffix := PurePosixPath(row.get("path", "").strip()).suffix:
        language = SUFFIXES.get(suffix.lower())
    text = next((row[field] for field in _CODE_FIELDS if field in row), None)
    return _checked(language, text)


def _checked(language: str | None, text: str | None) -> Document:
    if language not in LANGUAGES:
        return Document(None)
    if text is None:
        return Document(language, fault="unreadable")
    if len(text) > LARGEST_FILE:
        return Document(language, fault="too large")
    return Document(language, text.removeprefix("\ufeff").replace("\r\n", "\n"))
