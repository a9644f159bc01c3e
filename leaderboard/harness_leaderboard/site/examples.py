"""A run's examples as scripts, which a page on disk may load where it may not fetch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from harness.core import HarnessError, fingerprint
from harness.languages.forms import as_plain
from harness.runs.records import Run, best_candidate
from harness.support.files import replacing
from harness.support.text import one_line
from harness_leaderboard.reports.details import equivalence_of
from harness_leaderboard.reports.errors import Breakdown

_VERSION = 2
"""Of what is written here. A site's data of another version is made again."""


@dataclass(frozen=True)
class Digest:
    """What the pages need to know of the examples without reading them."""

    files: list[str]
    """In the data folder: this digest, the sources and references that runs share, and the run's own part."""
    metric: str | None
    counts: list[dict[str, int]]
    """By category and, for equivalence, by difference."""
    strata: dict[str, tuple[int, float]]


def digest(run: Run, folder: Path) -> Digest | str:
    """Writes the run's data unless it is there already. A string says what is wrong with the run."""
    try:
        state = (run.path / "examples.jsonl").stat()
        name = fingerprint([_VERSION, run.path.name, state.st_size, state.st_mtime_ns])[:16]
        if (path := folder / f"{name}.json").exists():
            known = Digest(**json.loads(path.read_bytes()))
            if all((folder / file).exists() for file in known.files):
                return known
        rows = run.rows()
    except (HarnessError, OSError) as error:
        return one_line(error)
    return _write(run, rows, folder, name)


def _write(run: Run, rows: list[dict[str, Any]], folder: Path, name: str) -> Digest:
    source, target = run.language, run.target

    def code(language: str | None, content: str) -> str:
        return as_plain(language, content) if target and language else content

    texts = [[row["id"], row["source"], row["reference"]] for row in rows]
    shared = f"{fingerprint([run.task, texts])[:16]}.js"
    if not (folder / shared).exists():
        _script(folder / shared, "shared", [[id, code(source, x), code(target, y)] for id, x, y in texts])
    breakdown = Breakdown.of(run, rows)
    own = [
        [
            list(filter(None, categories)),
            score and round(score, 2),
            code(target, row.get("extracted") or best_candidate(row)),
            _more(row),
        ]
        for row, score, *categories in zip(
            rows, breakdown.scores, breakdown.categories, breakdown.differences, strict=True
        )
    ]
    _script(folder / f"{name}.js", "own", own)
    result = Digest(
        [f"{name}.json", shared, f"{name}.js"],
        breakdown.metric,
        [dict(breakdown.counts), dict(breakdown.difference_counts)],
        breakdown.strata,
    )
    with replacing(folder / f"{name}.json") as file:
        file.write(json.dumps(asdict(result)).encode())
    return result


def _more(row: dict[str, Any]) -> dict[str, str]:
    reply = row.get("reply") or best_candidate(row)
    more = {"Summary": row.get("summary"), "Diagnostic": row.get("diagnostic") or row.get("failure")}
    more["Equivalence"] = equivalence_of(row)
    more["Length"] = row.get("cut_off") and "The reply was cut at the length limit."
    more["Whole reply"] = reply if (row.get("extracted") or best_candidate(row)).strip() != reply.strip() else None
    return {title: content for title, content in more.items() if content}


def _script(path: Path, name: str, rows: list[Any]) -> None:
    with replacing(path) as file:  # Browsers parse JSON faster than they do code.
        file.write(f"const {name} = JSON.parse({json.dumps(json.dumps(rows, separators=(',', ':')))});\n".encode())
