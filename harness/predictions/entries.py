"""What every format of outputs is read into."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from harness.core import Candidates, HarnessError
from harness.support.rows import row_id


class Entry(NamedTuple):
    id: str | None
    """None where only `row`, or failing that the order, says which example the entry is for."""
    candidates: Candidates
    place: str
    row: int | None = None
    """The example's number, from 0, in the data that another tool ran on."""
    source: str = ""
    reference: str = ""
    """As the file quotes them, which shows what data it was made on."""
    other_references: tuple[str, ...] = ()


class Outputs(NamedTuple):
    origin: str
    entries: Sequence[Entry]
    notes: tuple[str, ...] = ()
    """How the file was read, where there was a choice."""
    language: str | None = None
    """The language of the summarization task that a tool names the file after."""
    sure_quotes: bool = True
    """Whether the entries' sources and references are certainly quotes of their examples."""
    from_folder: bool = False
    has_columns: bool = False
    filtered: bool = False

    @property
    def in_order(self) -> bool:
        return all(each.id is None and each.row is None for each in self.entries[:1])

    @property
    def filled(self) -> int:
        """How many entries there are, without the blank lines at the end of a file that has no ids."""
        blank = takewhile(lambda each: not "".join([*each.candidates, each.reference]).strip(), reversed(self.entries))
        return len(self.entries) - (sum(1 for _ in blank) if self.in_order else 0)


def entry(id: Any, prediction: Any, place: str) -> Entry:
    """Checks one id and prediction, as JSON or Python gave them."""
    if isinstance(id, bool) or not isinstance(id, str | int | float | None):
        raise HarnessError(f"{place}: the id must be text or a number.")
    candidates = [prediction] if isinstance(prediction, str) else [] if prediction is None else prediction
    if not isinstance(candidates, list | tuple) or not all(isinstance(text, str) for text in candidates):
        raise HarnessError(f"{place}: the prediction must be text, or a ranked list of texts.")
    return Entry(None if id is None else row_id(id), list(candidates), place)
