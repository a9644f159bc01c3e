"""Listing and cleaning the cache."""

from collections.abc import Iterable

from harness.api.folders import Location, as_path, cache_folder
from harness.cache import cleaning
from harness.cache.cleaning import CacheEntry
from harness.core import HarnessError
from harness.runs.records import load_runs
from harness.support.terminal import log
from harness.support.text import as_list, one_of


def cache_entries(cache_dir: Location | None = None) -> list[CacheEntry]:
    return list(cleaning.entries(cache_folder(cache_dir)))


def clean_cache(
    names: Iterable[str] = (),
    *,
    unfinished: bool = False,
    unused: bool = False,
    dry_run: bool = False,
    runs_dir: Location = "runs",
    cache_dir: Location | None = None,
) -> list[CacheEntry]:
    """Removes what is damaged or named, and on request interrupted work, and untrained stages that no run names."""
    entries = {entry.name: entry for entry in cache_entries(cache_dir)}
    kinds = dict.fromkeys(name.partition("/")[0] for name in entries)
    named = {name if name in entries else one_of(name, kinds, "part of the cache") for name in as_list(names)}
    used = {f"stages/{stage.key}" for run in load_runs(as_path(runs_dir)) for stage in run.stages} if unused else set()
    if unused and not used:
        raise HarnessError(f"No run in {runs_dir} has a stage, so every stage would go. Pass the --runs-dir to keep.")
    kept = cleaning.irreplaceable(cache_folder(cache_dir)) - used - named if unused and "stages" not in named else set()
    if count := sum(entries[name].state == "finished" for name in kept & entries.keys()):
        log(f"Kept {count:,} trained stages and their inputs, which other runs may need. Name one to remove it.")

    def goes(entry: CacheEntry) -> bool:
        kind = entry.name.partition("/")[0]
        if entry.state == "in use" or named & {entry.name, kind}:
            return entry.state != "in use"
        if entry.state == "finished":
            return unused and kind == "stages" and entry.name not in used and entry.name not in kept
        return unfinished if entry.state == "unfinished" else kind != "corpora"  # Its sources may be gone.

    chosen = list(filter(goes, entries.values()))
    return chosen if dry_run else list(cleaning.remove(cache_folder(cache_dir), chosen))
