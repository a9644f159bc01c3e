"""The probe of how well a translator's languages are aligned."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.cache.stages import StageCache
from harness.core import EVALUATION_SPLITS, HarnessError
from harness.runs.records import find_run
from harness.support.text import as_list, one_of
from harness_leaderboard.reports.probe import Probe, picture
from harness_tasks.catalog import find_task
from harness_tasks.data_files import DataFiles


def probe(
    models: Sequence[Location],
    *,
    split: str = "test",
    plot: Location | None = None,
    data_dir: Location | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> list[Probe]:
    """Embeds the parallel Java and Python functions with each checkpoint, or with each stage of a run."""
    from harness_leaderboard.reports.figures import picture_format, save_figure
    from harness_leaderboard.reports.probe import Probe

    if plot:
        picture_format(as_path(plot))
    cache = cache_folder(cache_dir)
    chosen = one_of(split, EVALUATION_SPLITS, "split")
    task, benchmark = find_task("java-to-python")
    pairs = benchmark.load(task, chosen, DataFiles(data_source(data_dir), cache)).as_stored()
    _, java, python = zip(*pairs.examples, strict=True)
    found = [
        each for model in as_list(models) for each in _checkpoints(str(model), as_path(runs_dir), StageCache(cache))
    ]
    from harness_baselines.translators.stages.probe import embed

    probes = [
        Probe(name, **embed(backbone, folder, {"java": java, "python": python}))
        for name, backbone, folder in dict.fromkeys(found)
    ]
    if plot:
        save_figure(picture(probes), as_path(plot))
    return probes


def _checkpoints(name: str, runs_dir: Path, cache: StageCache) -> Iterator[tuple[str, Path, Path]]:
    """Yields each checkpoint's name, and the folders of its backbone and of itself."""
    from harness_baselines.backbones.families import BART, LLAMA
    from harness_baselines.backbones.stage import pretrained_backbone

    is_run = as_path(name).joinpath("run.json").exists() or not ("/" in name or as_path(name).is_dir())
    if not is_run:
        folder = cache.need(pretrained_backbone([BART, LLAMA], name).stage)
        yield name, folder, folder
        return
    run = find_run(name, runs_dir)
    if not (run.target and run.backbone_stage):
        raise HarnessError(f"{run.path} is not a run of a translator that was trained here.")
    for stage in run.stages:
        if stage.steps or stage.key == run.backbone_stage:
            yield stage.name, cache.stored(run.backbone_stage), cache.stored(stage.key)
