"""Writes the site's pages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from harness.core import HarnessError, fingerprint
from harness.runs.records import Run
from harness.support.parallel import in_parallel
from harness.support.terminal import log, plain, progress
from harness_leaderboard.ranking.matrix import matrices_of
from harness_leaderboard.ranking.tables import LEGEND, ScoreTable
from harness_leaderboard.reports.attention import Attention, picture
from harness_leaderboard.reports.details import facts
from harness_leaderboard.reports.figures import save_figure
from harness_leaderboard.site import plots
from harness_leaderboard.site.examples import Digest, digest

_MARKER = ".harness-site"
_PICTURED_TOGETHER = 2


def write_site(tables: Sequence[ScoreTable], folder: Path) -> Path:
    """A later call rereads only the runs that have changed, and removes the pages of those that are gone."""
    if not (folder / _MARKER).exists() and folder.exists() and any(folder.iterdir()):
        raise HarnessError(f"{folder} holds other files. Give a new or empty folder for the site.")
    if all(table.published for table in tables) and any(folder.glob("run-*.html")):
        raise HarnessError(f"There are no runs to show, so the site in {folder} stays as it is. Check --runs-dir.")
    (data := folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    cells = (cell for table in tables for row in table.rows for cell in row.cells.values())
    runs = list({run.path: run for cell in cells for run in cell.runs}.values())
    digests = _digests(runs, data)
    tasks = defaultdict(list)
    for run in runs:
        tasks[f"{run.task}, {run.split} split"].append(run)
    figures = {title: _attention_figures(own, data) for title, own in tasks.items()}

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"page": _page, "plots": plots, "digests": digests}
    written = {data / name for each in digests.values() for name in each.files}
    written |= {data / name for own in figures.values() for name in own}

    def write(name: str, template: str, **values: Any) -> None:
        written.add(folder / name)
        (folder / name).write_text(templates.get_template(template).render(values), encoding="utf-8")

    write(
        "index.html", "index.html", tables=[*matrices_of(tables), *tables], legend=LEGEND.format(leading="One in bold")
    )
    write("errors.html", "errors.html", tasks=tasks)
    write("attention.html", "attention.html", figures=figures)
    for run in runs:
        write(
            _page(run),
            "run.html",
            run=run,
            facts=facts(run),
            charts=list(plots.charts(_unless_damaged(run.curves) or {})),
        )
    for asset in files(__package__).joinpath("static").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
    for stale in {*data.glob("?" * 16 + ".*"), *folder.glob(f"run-{'?' * 12}.html")} - written:
        stale.unlink()
    return folder / "index.html"


def _digests(runs: Sequence[Run], data: Path) -> dict[Path, Digest]:
    digests = {}
    with progress("Reading the runs", len(runs)) as update:
        results = in_parallel(partial(digest, folder=data), runs, to_repay_a_process=4)
        for done, (run, result) in enumerate(zip(runs, results, strict=True), 1):
            if isinstance(result, str):
                log(f"No examples: {result}", "yellow")
            else:
                digests[run.path] = result
            update(done)
    return digests


def _attention_figures(runs: Sequence[Run], data: Path) -> list[str]:
    found = list(filter(None, (_unless_damaged(partial(Attention.stored, run)) for run in runs)))
    names = []
    for first in range(0, len(found), _PICTURED_TOGETHER):
        together = found[first : first + _PICTURED_TOGETHER]
        names.append(f"{fingerprint(each.model_dump() for each in together)[:16]}.svg")
        if not (data / names[-1]).exists():
            save_figure(picture(together), data / names[-1])
    return names


def _unless_damaged(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except HarnessError as error:
        return log(f"Left out: {error}", "yellow")


def _page(run: Run) -> str:
    return f"run-{fingerprint([run.path.name])[:12]}.html"


def _shown(value: Any) -> Any:
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value
