"""The results of `harness check`, for the terminal and as JUnit XML."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from rich.console import Group, RenderableType
from rich.table import Table

from harness.support.terminal import plain
from harness_leaderboard.reports.terminal import text

if TYPE_CHECKING:
    from harness.judging.files.checking import FunctionCheck

_STYLES = {"agrees": "green", "differs": "red", "missing": "red", "unchecked": "yellow"}
_EFFECTS = {"printed": "prints", "arguments": "leaves its arguments as"}


def render_check(results: Sequence["FunctionCheck"]) -> Group:
    parts: list[RenderableType] = []
    has_several_files = len({each.file for each in results}) > 1
    for file, own in groupby(results, lambda each: each.file):
        table = Table.grid(padding=(0, 2))
        table.add_column(min_width=9)
        table.add_column(overflow="fold")
        table.add_column(overflow="fold")
        for each in own:
            table.add_row(text(each.verdict, _STYLES[each.verdict]), text(each.function), text(explanation(each)))
        parts += [text(file, "bold"), table] if has_several_files else [table]
    counts = Counter[str](each.verdict for each in results)
    return Group(*parts, text(", ".join(f"{name} {counts[name]}" for name in _STYLES if counts[name]), "bold"))


def explanation(result: "FunctionCheck") -> str:
    if result.verdict == "agrees":
        reach = "" if result.coverage is None else f", {result.coverage:.0%} of branches"
        return f"{result.inputs} input{'' if result.inputs == 1 else 's'}{reach}"
    if not (example := result.counterexample):
        return str(result.reason)
    others = [kind for kind in result.kinds if kind != result.reason]
    cause = f"{result.reason} (also {', '.join(others)})" if others else result.reason
    verb = "" if example["expected"].startswith("throws") else f"{_EFFECTS.get(example['of'], 'gives')} "
    return (
        f"{cause}: on {example['input'] or 'no arguments'} the source {verb}{example['expected']}, not {example['got']}"
    )


def as_junit(results: Sequence["FunctionCheck"]) -> bytes:
    """A function that was not checked is a skipped test."""
    counts = Counter(each.verdict for each in results)
    totals = {"tests": len(results), "failures": counts["differs"] + counts["missing"], "skipped": counts["unchecked"]}
    suite = ElementTree.Element("testsuite", {"name": "harness check"} | {name: str(n) for name, n in totals.items()})
    for each in results:
        case = ElementTree.SubElement(
            suite, "testcase", classname=plain(each.file), name=plain(f"{each.function}:{each.line}")
        )
        if each.verdict != "agrees":
            tag = "skipped" if each.verdict == "unchecked" else "failure"
            ElementTree.SubElement(case, tag, message=plain(f"{each.verdict}: {explanation(each)}"))
    return ElementTree.tostring(suite, "utf-8", xml_declaration=True)
