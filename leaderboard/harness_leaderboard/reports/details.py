"""One run, or one of its examples, for the terminal."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.syntax import Syntax
from rich.table import Table

from harness.core import HarnessError
from harness.runs.records import DataRecord, Round, Run, best_candidate
from harness.support.terminal import plain
from harness_leaderboard.reports.terminal import add_row, text

_EQUIVALENCES = {"equivalence": "", "equivalence_strict": "Strictly: "}


def facts(run: Run) -> dict[str, str]:
    found = {
        "system": run.system,
        "task": f"{run.task} {run.split}, {run.examples:,} examples",
        "official": "yes" if run.official else "no",
        "notes": "; ".join(run.notes),
        **{name: f"{score:.2f} on {run.bases[name].examples:,} examples" for name, score in run.scores.items()},
        **{f"{name} {part}": f"{score:.2f}" for name, parts in run.parts.items() for part, score in parts.items()},
        "outcomes": ", ".join(f"{count} {outcome}" for outcome, count in (run.outcomes or {}).items()),
        "not covered": "; ".join(f"{count} because {reason}" for reason, count in run.uncovered.items()),
        "tokens": ", ".join(f"{count:,} {name.removesuffix('_tokens')}" for name, count in run.tokens.items()),
        **{f"after {number} repairs": _round(each) for number, each in enumerate(run.rounds)},
        "served by": ", ".join(run.served_models),
        "prompt": run.prompt or "",
        "not yet scored": ", ".join(run.pending),
        "settings": " ".join(f"{key}={value}" for key, value in run.settings.items()),
        "trained on": ", ".join(map(_described, run.training_data)),
        "versions": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        "path": str(run.path),
    }
    return {name: value for name, value in found.items() if value}


def _round(own: Round) -> str:
    tokens = [f"{sum(own.tokens.values()):,} tokens"] if own.tokens else []
    return ", ".join([*(f"{name} {score:.2f}" for name, score in own.scores.items()), *tokens])


def render_run(run: Run) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    for fact in facts(run).items():
        add_row(table, fact)
    return table


def _described(data: DataRecord) -> str:
    removed = f" ({data.removed:,} more left out as valid or test)" if data.removed else ""
    return f"{data.language} {data.split} {data.examples:,}{removed}"


def equivalence_of(row: Mapping[str, Any]) -> str | None:
    found = [f"{lead}{_finding(row[name])}" for name, lead in _EQUIVALENCES.items() if row.get(name)]
    return "\n\n".join(found) or (row.get("uncovered") and f"Not measured: {row['uncovered']}.")


def _finding(finding: Mapping[str, Any]) -> str:
    reach = "" if finding.get("coverage") is None else f", which reach {finding['coverage']:.0%} of its branches"
    agreement = f"Agrees with the source on {finding['agreed']} of {finding['inputs']} inputs{reach}."
    if finding["passed"]:
        return agreement
    example = finding["counterexample"]
    lines = f"input     {example['input']}", f"expected  {example['expected']}", f"got       {example['got']}"
    return "\n".join([f"{finding['category'].capitalize()}, comparing: {example['of']}. {agreement}", *lines])


def render_example(run: Run, id: str) -> Group:
    row = next((row for row in run.rows() if row["id"] == id), None)
    if row is None:
        raise HarnessError(f"{run.path} has no example {id!r}.")
    reply = best_candidate(row)
    parts: list[RenderableType] = [
        text("; ".join([f"{run.system} on {run.task} {run.split}: {id}", *run.notes]), "bold")
    ]

    def section(title: str, content: str, language: str | None = None) -> None:
        if run.target and language:
            from harness.languages.forms import as_plain

            content = as_plain(language, content)
        lines = "\n".join(map(plain, content.expandtabs(4).split("\n")))
        parts.append(Rule(text(title), align="left", style="dim"))
        parts.append(Syntax(lines, language or "text", theme="ansi_dark", background_color="default", word_wrap=True))

    section("Source", row["source"], run.language)
    if "summary" in row:
        section("Summary", row["summary"])
    for attempt in row.get("attempts", ()):
        section("Earlier reply", attempt["prediction"])
        section("Feedback", attempt["feedback"])
    candidate = reply if row.get("extracted") is None else row["extracted"]
    if (whole := row.get("reply") or reply).strip() != candidate.strip():
        section("Reply", whole)
    section("Candidate" + (", cut at the length limit" if row.get("cut_off") else ""), candidate, run.target)
    if row["reference"]:
        section("Reference", row["reference"], run.target)
    if "outcome" in row:
        remarks = [row["outcome"], row["category"], row["retried"] and f"on the retry, after {row['first_outcome']}"]
        section(f"Outcome: {', '.join(filter(None, remarks))}", row["diagnostic"])
    if finding := equivalence_of(row):
        section("Equivalence", finding)
    return Group(*parts)
