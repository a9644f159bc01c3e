"""The files that fairseq-generate, lm-evaluation-harness and bigcode-evaluation-harness write."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from harness.core import HarnessError
from harness.predictions.entries import Entry, Outputs, entry
from harness.predictions.replies.markup import joined_subwords
from harness.support.rows import SOURCES, columns_of, first_text, row_id
from harness.support.text import one_of

FAIRSEQ_HYPOTHESIS = re.compile(r"([HD])-(\d{1,9})\t(?:-?\d++\.\d++(?:e[-+]\d++)?|-?\de-\d++|-?inf|nan)(?:\t|\s*+$)")
_FAIRSEQ_DATA = re.compile(r"([ST])-(\d{1,9})(?:\t|\s*+$)")
_TASK_IN_NAME = re.compile(r"(?:samples_code2text_|codexglue_code_to_text-)([a-z]+)")
_BIGCODE_PROMPT_END = " The goal of this function is to:\n"


def fairseq(lines: Sequence[str], path: Path) -> Outputs:
    """An example has a source (S), a target (T), and each hypothesis before (H) and after (D) detokenizing."""
    examples: dict[int, defaultdict[str, list[str]]] = {}
    places: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if match := FAIRSEQ_HYPOTHESIS.match(line) or _FAIRSEQ_DATA.match(line):
            kind, row = match[1], int(match[2])
            if row not in examples:
                examples[row], places[row] = defaultdict(list), f"{path}, line {number}"
            if kind in "ST" and examples[row][kind]:
                raise HarnessError(f"{path}, line {number}: {kind}-{row} is repeated. Give the output of one run.")
            examples[row][kind].append(line[match.end() :].strip())
    best = [text for own in examples.values() for text in (own["D"] or own["H"])[:1]]
    in_subwords = 10 * sum(joined_subwords(text) != text for text in best) > len(best)  # Made without --remove-bpe.
    entries = []
    for row, own in sorted(examples.items()):
        texts = ["".join(own["S"]), "".join(own["T"]), *(own["D"] or own["H"])]
        source, reference, *texts = map(joined_subwords, texts) if in_subwords else texts
        entries.append(Entry(None, texts, places[row], row, source, reference))
    return Outputs(str(path), entries, ("subword pieces were joined",) if in_subwords else ())


def lm_eval(rows: Iterable[tuple[str, Any]], path: Path, filter: str | None) -> Outputs:
    """`--log_samples` writes every example once for each of the task's filters."""
    filtered = defaultdict[str, list[Entry]](list)
    for place, value in rows:
        fields = columns_of(value)
        filtered[str(fields.get("filter", "none"))].append(_sample(fields, place))
    chosen = one_of(filter or next(iter(filtered)), filtered, "filter")
    notes = (f"filter {chosen} (of {', '.join(filtered)})",) if len(filtered) > 1 else ()
    return Outputs(str(path), filtered[chosen], notes, _named_language(path))


def _sample(fields: dict[str, Any], place: str) -> Entry:
    row, doc = row_id(fields.get("doc_id")), columns_of(fields.get("doc"))
    match fields:
        case {"filtered_resps": [answer], "resps": [[first, *_] as repeats], "filter": "none"} if answer == first:
            answer = repeats  # The default filter only drops all but the first repeat.
        case {"filtered_resps": [answer]}:
            pass
        case _:
            raise HarnessError(f"{place}: 'filtered_resps' must hold the reply to one generate_until request.")
    if not re.fullmatch("[0-9]{1,9}", row):
        raise HarnessError(f"{place}: 'doc_id' must be the example's number.")
    id = doc["id"] if isinstance(doc.get("id"), str) else None
    quoted = first_text(doc, SOURCES), first_text(fields, ["target"])
    return Entry(*entry(id, answer, place)[:3], int(row), *quoted)


def bigcode(rows: Iterable[tuple[str, Any]], path: Path) -> Outputs:
    """A list of generations for each example, in order. Unless they were postprocessed, they start with the prompt."""
    entries, notes = [entry(None, value, place) for place, value in rows], tuple[str, ...]()
    if 2 * sum(_BIGCODE_PROMPT_END in "".join(each.candidates[:1]) for each in entries) > len(entries):
        entries = [each._replace(candidates=list(map(_after_prompt, each.candidates))) for each in entries]
        notes = ("prompts were cut from the generations",)
    return Outputs(str(path), entries, notes, _named_language(path))


def _after_prompt(generation: str) -> str:
    return generation.partition(_BIGCODE_PROMPT_END)[2].strip().partition("\n")[0]


def _named_language(path: Path) -> str | None:
    return match[1] if (match := _TASK_IN_NAME.search(path.name)) else None
