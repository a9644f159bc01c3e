"""Tells a file's format by its content, and reads it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from harness.core import Example, HarnessError
from harness.predictions import folders, lines, tools
from harness.predictions.columns import ROW_NUMBERS, Columns
from harness.predictions.entries import Entry, Outputs, entry
from harness.predictions.values import LIST_OF_STRINGS, cell_value, text_of
from harness.support.rows import (
    columns_of,
    csv_header,
    csv_rows,
    first_text,
    json_rows,
    limited_lines,
    parquet_rows,
    reference_texts,
    row_id,
)

LARGEST_FILE = 2**29

_JSON_OBJECT = re.compile(r'\s*+\{\s*+"[^"]*+"\s*+:')
_JSON_ARRAY = re.compile(r'\s*+\[\s*+(?:\[\s*+"|\{\s*+"[^"]*+"\s*+:)')
_PYTHON_VALUE = re.compile(rf"\s*+(?:\[?\{{\s*+'[^']*+'\s*+:|(?:{LIST_OF_STRINGS.pattern})$|b(['\"]).*\1$)")
_LONGEST_PYTHON_VALUE = 2**20

Rows = Iterable[tuple[str, Any]]
"""Each value, after its place in the file."""


class References(NamedTuple):
    examples: list[Example]
    others: dict[str, tuple[str, ...]]
    """By id, the further references of the examples that have several."""


def read_outputs(
    path: Path, filter: str | None = None, columns: Mapping[str, str] | None = None, split: str = "test"
) -> Outputs:
    """`filter` chooses among those of lm-evaluation-harness, and `split` among the parts of a folder."""
    outputs = _Reader(Columns(columns), split, filter).read(path)
    for option, given, applies in (("--filter", filter, outputs.filtered), ("--column", columns, outputs.has_columns)):
        if given and not applies:
            raise HarnessError(f"{option} does not apply to a file of the form of {outputs.origin}.")
    return outputs


def read_references(path: Path, columns: Mapping[str, str] | None = None, split: str = "test") -> References:
    """Reads references. From a file that has predictions too, it never takes those."""
    chosen = Columns({field: name for field, name in (columns or {}).items() if field.lower() in ("id", "reference")})
    outputs, examples, others = _Reader(chosen, split, as_references=True).read(path), {}, {}
    quotes = any(each.reference or each.row is not None for each in outputs.entries)
    for number, each in enumerate(sorted(outputs.entries[: outputs.filled], key=lambda each: each.row or 0)):
        id = each.id or str(number if each.row is None else each.row)
        texts = [each.reference, *each.other_references] if quotes else reference_texts({"": each.candidates}, [""])
        if id in examples:
            raise HarnessError(f"{each.place}: the id {id[:120]!r} is repeated.")
        if not texts or not all(text.strip() for text in texts):
            raise HarnessError(f"{each.place}: there must be a reference, and none can be empty.")
        examples[id] = Example(id, "", texts[0].strip())
        if texts[1:]:
            others[id] = tuple(text.strip() for text in texts[1:])
    if not examples:
        raise HarnessError(f"{path} holds no references.")
    return References(list(examples.values()), others)


@dataclass(frozen=True)
class _Reader:
    columns: Columns
    split: str
    filter: str | None = None
    as_references: bool = False

    @property
    def _text_names(self) -> list[str]:
        """A row needs one of these columns."""
        return [*(self.columns.names("reference") if self.as_references else ()), *self.columns.names("prediction")]

    def read(self, path: Path) -> Outputs:
        if path.is_dir():
            if part := folders.part_for(path, self.split, self.as_references):
                return self.read(part)
            return Outputs(str(path), list(folders.example_files(path, LARGEST_FILE)), from_folder=True)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix == ".parquet":
            return self._named(parquet_rows(path, LARGEST_FILE), path)
        text = list(limited_lines(path, LARGEST_FILE))
        filled = [(number, line) for number, line in enumerate(text, 1) if line.strip()]
        is_json = suffix in (".jsonl", ".json", ".ndjson")
        if lines.mostly(_PYTHON_VALUE, filled) and (not is_json or "'" in filled[0][1][:3]):
            return self._values(_python_values(filled, path), path)
        if is_json or lines.mostly(_JSON_OBJECT, filled) or _JSON_ARRAY.match("".join(text[:3])):
            return self._values(json_rows(text, path), path)
        if any(map(tools.FAIRSEQ_HYPOTHESIS.match, text)):
            return tools.fairseq(text, path)
        # Elsewhere than in a table, a line such as "summary" is a reference and no header.
        beside = [*self.columns.names("id"), *(() if self.as_references else self.columns.names("reference"))]
        if header := csv_header(text, self._text_names, *([] if suffix in (".csv", ".tsv") else [beside])):
            rows = csv_rows(text, header, path, [*self.columns.names("id"), *self._text_names])
            return self._named(((place, _with_lists(row)) for place, row in rows), path)
        if suffix == ".csv":
            raise HarnessError(f"{path} needs a header with {self._wanted}.")
        return lines.read(text, filled, path)

    def _values(self, rows: Iterator[tuple[str, Any]], path: Path) -> Outputs:
        head = list(islice(rows, 2))
        rows, first = chain(head, rows), head[0][1] if head else None
        fields = columns_of(first)
        if not isinstance(first, dict):
            return tools.bigcode(((place, text_of(value)) for place, value in rows), path)
        if "filtered_resps" in fields:
            return tools.lm_eval(rows, path, self.filter)._replace(filtered=True)
        if "results" in fields and "configs" in fields:
            raise HarnessError(
                f"{path} has only lm-evaluation-harness's scores. Give its samples_*.jsonl (--log_samples)."
            )
        if len(head) == 1 and not fields.keys() & {*self.columns.names("id"), *self._text_names}:
            by_id = [entry(id, text_of(value), f"{path}, key {id[:120]!r}") for id, value in first.items()]
            return Outputs(str(path), by_id)
        return self._named(rows, path)

    def _named(self, rows: Rows, path: Path) -> Outputs:
        entries, layouts = [], dict[tuple[str, ...], dict[str, str]]()
        for place, value in rows:
            fields = columns_of(value)
            if "custom_id" in fields and "result" in fields:  # A batch of the messages API.
                result = columns_of(fields.pop("result"))
                fields["response"] = result.get("message")
            if (names := tuple(fields)) not in layouts:
                layouts[names] = self._layout(fields, place)
            entries.append(self._entry(fields, layouts[names], place))
        if odd := next((each for each in entries if (each.id is None) != (entries[0].id is None)), None):
            raise HarnessError(f"{odd.place}: either every row has an id, or none.")
        # Beside a prediction, a `summary` or a `target` may be anything, and a `source` may name the system.
        sure = all(
            layout.get("reference") in ("reference", self.columns.chosen.get("reference", ""))
            for layout in layouts.values()
        )
        return Outputs(str(path), entries, sure_quotes=sure, has_columns=True)

    def _layout(self, fields: Mapping[str, Any], place: str) -> dict[str, str]:
        is_gold = self.as_references and not fields.keys().isdisjoint(self.columns.names("reference"))
        layout = self.columns.among(fields.keys() - (self.columns.names("prediction") if is_gold else ()), place)
        lacking = [] if self.as_references else [name for name in self.columns.chosen.values() if name not in fields]
        if lacking or fields.keys().isdisjoint(self._text_names):
            found = ", ".join(repr(name[:40]) for name in islice(fields, 10)) or "no named fields"
            raise HarnessError(
                f"{place}: this row has {found}, and needs {repr(lacking[0]) if lacking else self._wanted}."
            )
        return layout

    def _entry(self, fields: Mapping[str, Any], layout: Mapping[str, str], place: str) -> Entry:
        id, prediction = (fields.get(layout.get(field, "")) for field in ("id", "prediction"))
        if "id" in layout and id is None:
            raise HarnessError(f"{place}: either every row has an id, or none.")
        own = entry(id, text_of(prediction), place)
        reference, *others = reference_texts(fields, self.columns.names("reference")) or [""]
        row = int(own.id) if layout.get("id") in ROW_NUMBERS and own.id and re.fullmatch("[0-9]{1,9}", own.id) else None
        source = first_text(fields, self.columns.names("source"))
        row = None if self.as_references else row
        return own._replace(row=row, source=source, reference=reference, other_references=tuple(others))

    @property
    def _wanted(self) -> str:
        field = "reference" if self.as_references else "prediction"
        return (
            repr(self.columns.chosen[field]) if field in self.columns.chosen else f"{field!r}, or --column {field}=NAME"
        )


def _with_lists(row: dict[str, str]) -> dict[str, Any]:
    return {name: cell_value(cell) if cell.startswith("[") else cell for name, cell in row.items()}


def _python_values(filled: Sequence[tuple[int, str]], path: Path) -> Iterator[tuple[str, Any]]:
    """Reads lines as `print` writes dictionaries, lists and bytes."""
    for number, line in filled:
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(line.strip() if len(line) < _LONGEST_PYTHON_VALUE else "")
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise HarnessError(
                f"{path}, line {number}: the lines are Python's values, and this one cannot be read. Save them as JSON."
            ) from None
        if len(filled) == 1 and isinstance(value, list):
            yield from ((f"{path}, item {place}", item) for place, item in enumerate(value, 1))
        else:
            yield f"{path}, line {number}", value.decode(errors="replace") if isinstance(value, bytes) else value


def read_ids(path: Path) -> list[str]:
    """Reads ids that are one a line, or a table's first column."""
    text = (re.split(r"[\t|]", line)[0].strip() for line in limited_lines(path, LARGEST_FILE))
    ids = [row_id(id) for id in text if id]
    if not (ids := ids[1:] if "".join(ids[:1]).lower() in ("id", "ids") else ids):
        raise HarnessError(f"{path} holds no ids.")
    return ids
