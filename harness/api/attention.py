"""How a trained fusion shares its attention among the adapters."""

import re

from harness.api.folders import Location, as_path, cache_folder
from harness.api.stored_runs import RunLike, find_run
from harness.cache.stages import StageCache
from harness.core import HarnessError
from harness.runs.records import Run
from harness.support.files import read_lines
from harness_leaderboard.reports.attention import Attention

_SNIPPET_TOKENS = 24
_TOKEN = re.compile(r"""\$?\w+[?!]?(?!=)|"[^"\n]*"|'[^'\n]*'|[-+*/%&|^<>=!:]=+|->|=>|::|&&|\|\||\+\+|--|<<|\w+|\S""")


def attention(
    *runs: RunLike,
    example: str | None = None,
    snippet: Location | None = None,
    plot: Location | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> list[Attention]:
    """Returns each adapter's share of a fusion's attention, and keeps it with the run. `snippet` is a code file."""
    from harness_leaderboard.reports.attention import picture
    from harness_leaderboard.reports.figures import picture_format, save_figure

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


def _attention(run: Run, example: str | None, code: str | None, cache: StageCache) -> Attention:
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
    assert run.backbone_stage and run.model_stage
    backbone, model = cache.stored(run.backbone_stage), cache.stored(run.model_stage)
    from harness_baselines.summarizers.stages.attention import collect

    # The shares are the same for every snippet, so they are collected only once.
    collected = collect(backbone, model, [code] if stored else list(sources.values()), code, run.settings["precision"])
    if stored:
        return stored.model_copy(update={name: collected[name] for name in ("pieces", "heatmap")})
    result = Attention(title=f"{run.system} on {run.task}", notes=run.notes, **collected)
    result.save(run.path)
    return result
