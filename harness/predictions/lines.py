"""Plain text with a prediction on each line, after an id or not."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from harness.core import HarnessError
from harness.predictions.entries import Entry, Outputs
from harness.support.rows import row_id

Filled = Sequence[tuple[int, str]]
"""The lines that are not blank, with their numbers."""

_KEYED = {"\t": re.compile(r" *+\S++ *+\t"), "|": re.compile(r"\s*+\S++\s++\|(?:\s|$)")}
_QUOTED_CELL = re.compile(r'"(?:[^"]++|"")*+"')
_SCORE = re.compile(r"[-+]?(?:\d*\.\d+|\d+)(?:e[-+]?\d+)?|-?inf|nan", re.IGNORECASE)


def mostly(pattern: re.Pattern[str], filled: Filled) -> bool:
    return 2 * sum(bool(pattern.match(line)) for _, line in filled) > len(filled)


def read(lines: Sequence[str], filled: Filled, path: Path) -> Outputs:
    separator = next((each for each, pattern in _KEYED.items() if mostly(pattern, filled)), None)
    if separator:
        entries = _keyed(filled, separator, path)
    else:
        texts = enumerate((line.removesuffix("\n") for line in lines), 1)
        entries = [Entry(None, [text], f"{path}, line {number}") for number, text in texts]
    return _without_further_columns(Outputs(str(path), entries))


def _keyed(filled: Filled, separator: str, path: Path) -> list[Entry]:
    parts = ((number, line.partition(separator)) for number, line in filled)
    cells = [(number, id, text.strip()) for number, (id, _, text) in parts]
    # A spreadsheet wraps every text that has a quote in quotes, and doubles those inside.
    quoted = [text for *_, text in cells if '"' in text]
    wrapped = all(map(_QUOTED_CELL.fullmatch, quoted)) and any('""' in text[1:-1] for text in quoted)
    return [
        Entry(
            row_id(id), [text[1:-1].replace('""', '"') if wrapped and '"' in text else text], f"{path}, line {number}"
        )
        for number, id, text in cells
    ]


def _without_further_columns(outputs: Outputs) -> Outputs:
    """A tab in a few predictions is part of them. The same number of tabs in most lines makes columns."""
    entries = outputs.entries
    rows = [text.split("\t") for each in entries if "\t" in (text := each.candidates[0].strip())]
    ((width, count),) = Counter(map(len, rows)).most_common(1) or [(1, 0)]
    if 2 * count <= sum(bool(each.candidates[0].strip()) for each in entries):
        return outputs
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    texts = [
        place for place, cells in enumerate(columns) if not all(_SCORE.fullmatch(cell.strip() or "0") for cell in cells)
    ]
    if len(texts) != 1:
        raise HarnessError(
            f"The lines of {outputs.origin} have several columns of text, and it is ambiguous which is the prediction. "
            "Add a header, such as id, reference and prediction."
        )

    def only_text(text: str) -> str:
        return "\t".join(cell for cell in text.strip().split("\t") if not _SCORE.fullmatch(cell.strip()))

    kept = [each._replace(candidates=[only_text(each.candidates[0])]) for each in entries]
    return outputs._replace(entries=kept, notes=("a column of numbers was left out",))
