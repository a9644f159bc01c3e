"""Tables and figures from stored runs. Each function imports its own module, so that the others cost nothing."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from harness import records
from harness.api.folders import Location, as_path, cache_folder
from harness.core import HarnessError
from harness.files import read_lines
from harness.records import Run
from harness.stages import StageCache
from harness_tasks.own import OwnTask, find_task

if TYPE_CHECKING:
    from rich.console import RenderableType

    from harness_leaderboard.attention import Attention
    from harness_leaderboard.comparison import Comparison
    from harness_leaderboard.errors import Errors
    from harness_leaderboard.leaderboard import Leaderboard

RunLike = Run | Location

_SNIPPET_TOKENS = 24
_TOKEN = re.compile(r"""\$?\w+[?!]?(?!=)|"[^"\n]*"|'[^'\n]*'|[-+*/%&|^<>=!:]=+|->|=>|::|&&|\|\||\+\+|--|<<|\w+|\S""")


def load_runs(runs_dir: Location = "runs") -> list[Run]:
    """Every readable run in a folder."""
    return records.load_runs(as_path(runs_dir))


def find_run(run: RunLike, runs_dir: Location = "runs") -> Run:
    """By its folder, its folder's name, or its system's name if only one run has that."""
    return run if isinstance(run, Run) else records.find_run(str(run), as_path(runs_dir))


def leaderboard(
    task: str | None = None,
    *,
    published: bool | None = None,
    floors: bool = True,
    holding: Sequence[Run] | None = None,
    runs_dir: Location = "runs",
) -> "Leaderboard":
    """The stored runs, ranked among those that they can be compared with. `holding` keeps these runs' columns."""
    from harness_leaderboard.leaderboard import Leaderboard

    runs = load_runs(runs_dir)
    if task and task not in {run.task for run in runs}:
        found = find_task(task)
        task = found.task.name if isinstance(found, OwnTask) else found.name
    return Leaderboard.of(
        runs, load_runs(as_path(runs_dir) / records.FLOORS) if floors else [], task, published, holding
    )


def compare(
    a: RunLike, b: RunLike, *, metric: str | None = None, examples: int = 5, runs_dir: Location = "runs"
) -> "Comparison":
    """Paired tests of B against A, and the `examples` that gain and lose most by `metric`."""
    from harness_leaderboard.comparison import Comparison

    return Comparison.of(find_run(a, runs_dir), find_run(b, runs_dir), metric, examples)


def errors(*runs: RunLike, subtypes: int = 5, runs_dir: Location = "runs") -> "Errors":
    """Each example's category, and the score by the source's length."""
    from harness_leaderboard.errors import Errors

    return Errors.of([find_run(run, runs_dir) for run in runs], subtypes)


def error_summary(run: Run) -> "RenderableType":
    from harness_leaderboard.errors import Breakdown

    return Breakdown.of(run, run.rows()).summary()


def details(run: Run, id: str | None = None) -> "RenderableType":
    from harness_leaderboard.details import render_example, render_run

    return render_run(run) if id is None else render_example(run, id)


def attention(
    *runs: RunLike,
    example: str | None = None,
    snippet: Location | None = None,
    plot: Location | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> list["Attention"]:
    """Each adapter's share of a fusion's attention, which is then kept with the run. `snippet` is a file of code."""
    from harness_leaderboard.attention import picture
    from harness_leaderboard.figures import picture_format, save_figure

    if plot:
        picture_format(as_path(plot))
    if example is not None and snippet:
        raise HarnessError("Give an example or a snippet, not both.")
    code = " ".join(_TOKEN.findall("".join(read_lines(as_path(snippet))))) if snippet else None
    found = [find_run(run, runs_dir) for run in runs]
    if other := next((run for run in found if "mlm_steps" not in run.settings), None):
        raise HarnessError(f"{other.path} has no fusion of adapters. Give runs of advfusion or fusion.")
    results = [_attention(run, example, code, StageCache(cache_folder(cache_dir))) for run in found]
    if plot:
        save_figure(picture(results), as_path(plot))
    return results


def render_attention(attentions: Sequence["Attention"]) -> "RenderableType":
    from harness_leaderboard.attention import render

    return render(attentions)


def _attention(run: Run, example: str | None, code: str | None, cache: StageCache) -> "Attention":
    from harness_leaderboard.attention import Attention

    stored = Attention.stored(run)
    if stored and example is None and code is None:
        return stored
    sources = {row["id"]: row["source"] for row in run.rows()}
    if example is not None and example not in sources:
        raise HarnessError(f"{run.path} has no example {example!r}.")
    if code is None:
        code = (
            sources[example]
            if example
            else min(sources.values(), key=lambda own: abs(own.count(" ") - _SNIPPET_TOKENS))
        )
    if not code:
        raise HarnessError("The snippet is empty.")
    backbone, model = (cache.stored(stage.key, stage.name) for stage in (run.stages[0], run.stages[-2]))
    from harness_baselines.training.attention import collect

    # The shares are the same for every snippet, so they are collected only once.
    collected = collect(backbone, model, [code] if stored else list(sources.values()), code, run.settings["precision"])
    if stored:
        return stored.model_copy(update={name: collected[name] for name in ("pieces", "heatmap")})
    result = Attention(title=f"{run.system} on {run.task}", notes=run.notes, **collected)
    result.save(run.path)
    return result
