"""An audit of the benchmark, for the terminal."""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING

from rich.console import Group

from harness.support.text import one_line
from harness_leaderboard.reports.terminal import add_row, new_table, text

if TYPE_CHECKING:
    from harness.judging.audit import Audit

_NAMED, _EXPLAINED = 3, 8


def render_audit(audit: "Audit") -> Group:
    faults = {
        "their own reference fails": audit.failing_own_reference,
        "the released reference fails": audit.failing_released_reference,
        "a constant passes": audit.passed_by_a_constant,
    }
    categories = Counter(finding.category for finding in audit.disagreeing_references.values())
    tables = {
        "Tests that": [(label, len(ids), audit.scripted) for label, ids in faults.items()],
        "Functions that equivalence": [
            ("covers", audit.covered, audit.functions),
            ("covers among those with tests", audit.covered_and_scripted, audit.scripted),
            *((f"  leaves out: {reason}", count, audit.functions) for reason, count in audit.uncovered.items()),
        ],
        "References that": [
            ("disagree with their source", categories.total(), audit.covered),
            *((f"  {category}", count, audit.covered) for category, count in categories.most_common()),
        ],
        "Mutants of sound references": [
            ("caught by ca", audit.caught_by_ca, audit.mutants),
            ("caught by equivalence", audit.caught_by_equivalence, audit.mutants),
            (
                "caught by equivalence, of those that ca misses",
                audit.caught_only_by_equivalence,
                audit.mutants - audit.caught_by_ca,
            ),
            (
                "  without those that provably change nothing",
                audit.caught_only_by_equivalence,
                audit.mutants - audit.caught_by_ca - audit.harmless,
            ),
        ],
    }
    parts = []
    for title, rows in tables.items():
        if not any(total for *_, total in rows):
            continue
        parts.append(new_table(title, "Count", "Of", "%"))
        for label, count, total in rows:
            share = f"{100 * count / total:.1f}" if total else ""
            add_row(parts[-1], [label, f"{count:,}", f"{total:,}", share], "dim" if label.startswith(" ") else None)
    named = (
        text(f"Tests that {label}: {', '.join(ids[:_NAMED])}{(', ...' if len(ids) > _NAMED else '')}", "dim")
        for label, ids in faults.items()
        if ids
    )
    reasons = [text(f"{id}: {one_line(why)[:200]}", "dim") for id, why in islice(audit.reasons.items(), _EXPLAINED)]
    heading = text(f"{audit.task} {audit.split}", "bold")
    hint = text("--json lists every id, with reasons and counterexamples.", "dim")
    if audit.branch_coverage is not None:
        heading.append(
            f"\nThe inputs reach {audit.branch_coverage:.1%} of a covered source's branches, on average.", "not bold"
        )
    return Group(heading, *(each for part in parts for each in (part, "")), *named, *reasons, hint)
