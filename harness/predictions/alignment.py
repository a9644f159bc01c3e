"""Lines outputs up with a split's ids."""

import re
from collections.abc import Sequence

from harness.core import Candidates, HarnessError
from harness.predictions.entries import Entry, Outputs


def with_ids(entries: Sequence[Entry], ids: Sequence[str]) -> Sequence[Entry]:
    """Names the entries that a tool numbered, unless the data that it ran on gave them these ids."""
    if not entries or entries[0].row is None or {each.id for each in entries} <= set(ids):
        return entries
    if {str(each.row) for each in entries} <= set(ids):  # References that the same tool numbered, gaps and all.
        return [each._replace(id=str(each.row)) for each in entries]
    rows = (each.row or 0 for each in entries)
    names = (ids[row] if row < len(ids) else f"row {row}" for row in rows)
    return [each._replace(id=name) for each, name in zip(entries, names, strict=True)]


def with_the_splits_ids(outputs: Outputs, ids: Sequence[str], sampled: bool) -> tuple[Outputs, bool]:
    """Returns the outputs with ids such as Java/7 as the split has them, and whether they are samples.

    Each sample of an example may have a row of its own, as in HumanEval's files.
    """
    own, by_number = set(ids), {id.rpartition("/")[2]: id for id in ids}
    names = [each.id or "" for each in outputs.entries]
    is_numbered = bool(names) and all(re.fullmatch(r"\w+/\d+", name) for name in names)
    if outputs.in_order or not (sampled or is_numbered or "/" in "".join(ids[:1])):
        return outputs, sampled
    found: dict[str, Entry] = {}
    for name, each in zip(names, outputs.entries, strict=True):
        id = name if name in own else by_number.get(name.rpartition("/")[2], name)
        if id in found and not (sampled or is_numbered):
            return outputs, sampled
        found[id] = each._replace(id=id, candidates=[*(found[id].candidates if id in found else []), *each.candidates])
    return outputs._replace(entries=list(found.values())), sampled or len(found) < len(names)


def is_for(outputs: Outputs, ids: Sequence[str], limit: int | None) -> bool:
    """Whether there are entries for exactly these ids, or for the first `limit` of them by name."""
    if {each.id for each in outputs.entries} in (set(ids), set(ids[:limit])):
        return True
    unnamed = all(each.id is None or each.row is not None for each in outputs.entries)
    return unnamed and len(ids) in (len(outputs.entries), outputs.filled)


def align(
    outputs: Outputs, ids: Sequence[str], *, limit: int | None = None, allow_missing: bool = False
) -> list[Candidates]:
    """The candidates for each of the first `limit` ids. Missing, unknown and repeated ids are refused."""
    wanted, valid = ids[:limit], set(ids)
    if not outputs.entries:
        raise HarnessError(f"{outputs.origin} holds no predictions.")
    entries = _by_position(outputs, ids, len(wanted)) if outputs.in_order else with_ids(outputs.entries, ids)
    found: dict[str | None, Entry] = {}
    # Each kind of fault has its ids, and where in the file they are.
    faults: dict[str, dict[str, str]] = {"unknown": {}, "repeated": {}, "missing": {}}
    for each in entries:
        if each.id not in valid or each.id in found:
            faults["repeated" if each.id in valid else "unknown"].setdefault(str(each.id), each.place)
        found.setdefault(each.id, each)
    aligned = [found[id].candidates if id in found else [] for id in wanted]
    for id, candidates in zip(wanted, aligned, strict=True):
        if not candidates and not allow_missing:
            faults["missing"][id] = found[id].place if id in found else ""
    if any(faults.values()):
        raise HarnessError(f"{outputs.origin} does not fit the split's {len(ids):,} ids: {_described(faults, ids)}")
    return aligned


def _described(faults: dict[str, dict[str, str]], ids: Sequence[str]) -> str:
    sentences = ["; ".join(f"{len(some):,} {kind} ({_some(list(some))})" for kind, some in faults.items() if some)]
    sentences += [f"See {place}" for some in faults.values() for place in some.values() if place][:1]
    if faults["unknown"]:
        sentences.append(f"The split's ids run from {ids[0][:120]!r} to {ids[-1][:120]!r}")
    elif any(faults["missing"].values()):
        sentences.append("Make the predictions that failed again, and add them")
    elif not faults["repeated"]:
        sentences.append("If the file is for a sample, --subset scores just the examples that it has")
    return ". ".join(sentences) + "."


def _some(ids: Sequence[str], most: int = 5) -> str:
    return ", ".join(repr(id[:120]) for id in ids[:most]) + (", ..." if len(ids) > most else "")


def _by_position(outputs: Outputs, ids: Sequence[str], wanted: int) -> list[Entry]:
    """Blank lines are empty predictions, except for surplus ones at the end."""
    entries, filled = outputs.entries, outputs.filled
    starts = [re.findall(r"\w+", "".join(each.candidates[:1])[:200])[:1] for each in entries[: len(ids)]]
    for labels in (ids, map(str, range(1, len(ids) + 1))):
        if 2 * sum(start == [label] for start, label in zip(starts, labels, strict=False)) > len(entries):
            raise HarnessError(
                f"The lines of {outputs.origin} start with ids or line numbers. "
                "Put a tab after each id, add the header id,prediction, or remove the numbers."
            )
    for count in (len(ids), wanted):
        if filled <= count <= len(entries):
            return [each._replace(id=id) for id, each in zip(ids[:count], entries, strict=False)]
    remedy = (
        "Remove any title, and any line break inside a prediction: an empty line is an empty prediction."
        if filled > len(ids)
        else f"If they are its first ones, pass --limit {filled or len(entries)}; or name them with --ids FILE."
    )
    raise HarnessError(
        f"{outputs.origin} has {filled or len(entries):,} predictions without ids, "
        f"but the split has {len(ids):,} examples. {remedy}"
    )
