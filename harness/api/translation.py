"""Monolingual corpora and the probe. Their modules are slow to load, so each function imports its own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.core import HarnessError, known, listed
from harness.records import find_run
from harness.stages import StageCache
from harness_tasks.catalog import EVALUATION_SPLITS, TASKS
from harness_tasks.splits import load_split

if TYPE_CHECKING:
    from harness_leaderboard.probe import Probe
    from harness_tasks.corpora import ImportedCorpus


def import_corpus(
    paths: Sequence[Location],
    *,
    name: str | None = None,
    language: str | None = None,
    most_pieces: int = 256,
    cache_dir: Location | None = None,
) -> "ImportedCorpus":
    """Stores the standalone functions of these files and folders, for the setting `corpus`."""
    from harness_tasks import corpora

    sources = [as_path(path).resolve() for path in listed(paths)]
    name = name or re.sub(r"[^\w-]+", "-", sources[0].name.partition(".")[0])
    return corpora.import_corpus(sources, name, language, most_pieces, cache_folder(cache_dir))


def corpora(cache_dir: Location | None = None) -> list["ImportedCorpus"]:
    from harness_tasks.corpora import ImportedCorpus, imported_corpora

    return list(map(ImportedCorpus.load, imported_corpora(cache_folder(cache_dir)).values()))


def contamination(
    corpus: Location, *, data_dir: Location | None = None, cache_dir: Location | None = None
) -> dict[str, int]:
    """How many of a corpus's functions match a valid or test function, in each language."""
    from harness_tasks.documents import LANGUAGES
    from harness_tasks.functions import Functions

    functions = Functions(data_source(data_dir), cache_folder(cache_dir))
    return {each: functions.decontaminated(functions.monolingual(each, str(corpus))).removed for each in LANGUAGES}


def probe(
    models: Sequence[Location],
    *,
    split: str = "test",
    plot: Location | None = None,
    data_dir: Location | None = None,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> list["Probe"]:
    """Embeds the parallel Java and Python functions with each checkpoint, or with each stage of a run."""
    from harness_leaderboard.figures import picture_format, save_figure
    from harness_leaderboard.probe import Probe, picture

    if plot:
        picture_format(as_path(plot))
    cache = cache_folder(cache_dir)
    chosen = known(split, EVALUATION_SPLITS, "split")
    _, java, python = zip(
        *load_split(TASKS["java-to-python"], chosen, data_source(data_dir), cache).examples, strict=True
    )
    found = [
        each for model in listed(models) for each in _checkpoints(str(model), as_path(runs_dir), StageCache(cache))
    ]
    from harness_baselines.training.probe import embed

    probes = [
        Probe(name, **embed(backbone, folder, {"java": java, "python": python}))
        for name, backbone, folder in dict.fromkeys(found)
    ]
    if plot:
        save_figure(picture(probes), as_path(plot))
    return probes


def _checkpoints(name: str, runs_dir: Path, cache: StageCache) -> Iterator[tuple[str, Path, Path]]:
    """Each one's name, and the folders of its backbone and of itself."""
    from harness_baselines.backbones import BART, LLAMA, pretrained_backbone

    is_run = as_path(name).joinpath("run.json").exists() or not ("/" in name or as_path(name).is_dir())
    if not is_run:
        folder = cache.need(pretrained_backbone([BART, LLAMA], name).stage)
        yield name, folder, folder
        return
    run = find_run(name, runs_dir)
    if not (run.target and run.trained):
        raise HarnessError(f"{run.path} is not a run of a translator that was trained here.")
    for stage in run.stages[:-1]:  # The last one decodes.
        yield stage.name, cache.stored(run.stages[0].key, run.stages[0].name), cache.stored(stage.key, stage.name)
