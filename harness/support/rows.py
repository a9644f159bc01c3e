"""JSON, CSV and Parquet, as people save them, within limits of size and nesting, with lower-case column names."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.core import HarnessError
from harness.support.files import LONGEST_LINE, read_lines
from harness.support.text import canonical, one_line

LARGEST_DATA = 2**31
CHARACTERS_FOR_A_LINE = 256
"""A limit on characters allows one line for each so many, since short lines take time too."""
DEEPEST_JSON = 200
MOST_ITEMS = 2**21
SOURCES = ("code_tokens", "source", "code", "source_code", "src", "function", "func", "func_code_string", "input")
REFERENCES = (
    *("docstring_tokens", "reference", "summary", "docstring", "translation", "references", "ref", "gold"),
    *("ground_truth", "reference_summary", "target_code", "func_documentation_string", "comment", "target", "label"),
)
SPLITS = {"train": "train", "valid": "valid", "validation": "valid", "val": "valid", "dev": "valid", "test": "test"}

_MOST_UNPACKING = 100
_TITLE_LINES = 30
_LONGEST_HEADER = 2**16


class Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]


def limited_lines(path: Path, most: int | None) -> Iterator[str]:
    """A file of at most `most` characters. Its lines and its unpacking are limited too, so a bomb is refused early."""
    stored = path.stat().st_size if path.is_file() else 0
    if most and stored > most:
        raise HarnessError(f"{path} is past the limit of {most:,} bytes.")
    allowed, reason = most or 2**63, ""
    if path.suffix.lower() == ".gz" and (unpacked := max(LONGEST_LINE, _MOST_UNPACKING * stored)) < allowed:
        allowed, reason = unpacked, " for an archive of its size. Unpack it"
    size, lines = 0, allowed // CHARACTERS_FOR_A_LINE
    for number, line in enumerate(read_lines(path), 1):
        size += len(line)
        if size > allowed or number > lines:
            raise HarnessError(f"{path} is past the limit of {allowed:,} characters or {lines:,} lines{reason}.")
        yield line.removeprefix("\ufeff")  # Files that were joined keep their byte-order marks.


def row_id(value: object) -> str:
    """Spreadsheets and data frames write 7 as 7.0."""
    text = canonical(str(value).strip())
    return whole[1] if "." in text and (whole := re.fullmatch(r"(\d+)\.0+", text)) else text


def first_text(row: Mapping[str, Any], names: Collection[str]) -> str:
    """Returns the text of the first of these columns that is filled. A list is tokens."""
    value = next((row[name] for name in names if row.get(name)), None)
    return " ".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else ""


def reference_texts(row: Mapping[str, Any], names: Collection[str]) -> list[str]:
    """Returns the references. A list of texts with spaces in them, or of lists of tokens, is several."""
    name = next((name for name in names if row.get(name)), None)
    if name is None:
        return []
    value = row[name]
    if isinstance(value, list) and not name.endswith("_tokens"):
        texts = [first_text({name: each}, [name]) for each in value]
        if any(" " in text.strip() for text in texts):
            return texts
    return [first_text(row, [name])]


def parquet_rows(path: Path, most: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each row's place and content, for a file that unpacks to at most `most` bytes."""
    import pyarrow
    from pyarrow.parquet import ParquetFile

    size = number = 0
    try:
        with ParquetFile(path) as file:
            facts = file.metadata
            stated = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
            for batch in file.iter_batches(64) if stated <= most and facts.num_rows <= MOST_ITEMS else [None]:
                if batch is None or (size := size + batch.nbytes) > most:  # A repeated value is stored only once.
                    raise HarnessError(f"{path} is past the limit of {most:,} bytes or {MOST_ITEMS:,} rows.")
                for row in batch.to_pylist():
                    yield f"{path}, row {(number := number + 1)}", row
    except (OSError, pyarrow.ArrowException) as error:
        raise HarnessError(f"Cannot read {path} as Parquet: {one_line(error)[:200]}") from None


def columns_of(value: Any) -> dict[str, Any]:
    """Returns a JSON object with its names in lower case, and an empty one for any other value."""
    return {str(key).strip().lower(): each for key, each in value.items()} if isinstance(value, dict) else {}


def json_rows(lines: Sequence[str], path: Path) -> Iterator[tuple[str, Any]]:
    """The lines of JSON Lines, or the items of one JSON array, each after its place in the file."""
    filled = [number for number, line in enumerate(lines, 1) if line.strip()]
    first = lines[filled[0] - 1].strip() if filled else ""
    if len(filled) == 1 or first == "{" or (first.startswith("[") and not first.endswith("]")):
        if sum(map(len, lines)) > LONGEST_LINE:
            raise HarnessError(
                f"{path} is past the limit of {LONGEST_LINE:,} characters for one value. Use JSON Lines."
            )
        whole = json_value("".join(lines), path, object_pairs_hook=_without_repeats)
        if isinstance(whole, list | dict) and len(whole) > MOST_ITEMS:
            raise HarnessError(f"{path} is past the limit of {MOST_ITEMS:,} items.")
        if isinstance(whole, list):
            yield from ((f"{path}, item {number}", item) for number, item in enumerate(whole, 1))
        else:
            yield f"{path}, line {filled[0]}", whole
    else:
        yield from ((f"{path}, line {number}", json_value(lines[number - 1], path, number)) for number in filled)


def json_value(text: str, path: Path, line: int | None = None, **options: Any) -> Any:
    """Parses one line of the file or, without a line's number, all of it."""
    try:
        value = json.loads(text, **options)
        if text.count("[") + text.count("{") <= DEEPEST_JSON or _depth(value) <= DEEPEST_JSON:
            return value
        raise RecursionError
    except RecursionError:
        cause = f"the JSON is nested past the limit of {DEEPEST_JSON} levels"
    except json.JSONDecodeError as error:
        line, cause = line or error.lineno, f"not valid JSON ({error.msg.removesuffix(' at')})"
    except ValueError as error:
        cause = str(error).partition(":")[0]
    raise HarnessError(f"{path}, line {line}: {cause}." if line else f"{path}: {cause}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0][:120]!r} is repeated")
    return fields


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, list | dict)]:
        depth += 1
        level = [inner for each in level for inner in (each.values() if isinstance(each, dict) else each)]
    return depth


def csv_header(lines: Sequence[str], *needed: Collection[str]) -> Header | None:
    """The first of the top lines that has a column of each `needed` kind.

    A title may be such a name too, so a line with only one cell gives way to a wider one.
    """
    found = []
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for separator in ",;\t|" if len(line) < _LONGEST_HEADER else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = [cell.strip().lower() for cell in cells]
            if all(set(names) & set(columns) for names in needed):
                found.append(Header(number, separator, columns))
    return min(found, key=lambda header: sum(map(bool, header.columns)) == 1, default=None)


def csv_rows(
    lines: Sequence[str], header: Header, path: Path, used: Collection[str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields the place and content of each row that is not empty. No `used` column may be there twice."""
    if repeated := [name for name in used if header.columns.count(name) > 1]:
        raise HarnessError(f"{path}, line {header.line}: the column {repeated[0]!r} is repeated. Keep one.")
    csv.field_size_limit(LONGEST_LINE)
    reader = csv.reader(lines[header.line :], delimiter=header.separator, skipinitialspace=True, strict=True)
    start = header.line + 1
    named = max(number for number, name in enumerate(header.columns, 1) if name)
    try:
        for row in reader:
            if "".join(row).strip():
                if len(row) < named or "".join(row[named:]).strip():
                    raise csv.Error(f"{len(row)} cells under {named} columns")
                yield f"{path}, line {start}", dict(zip(header.columns, row, strict=False))
            start = header.line + reader.line_num + 1
    except csv.Error as error:
        raise HarnessError(
            f"{path}, line {start}: {error}. "
            f"Put a text that holds {header.separator!r} or a quote in double quotes, and double the quotes inside it."
        ) from None
