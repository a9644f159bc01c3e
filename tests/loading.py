"""A built-in task's split, as the commands load it."""

from pathlib import Path

from harness.api.folders import data_source
from harness_tasks.catalog import find_task
from harness_tasks.data_files import DataFiles


def load_split(name, split, data_dir, cache_dir=Path("cache")):
    task, benchmark = find_task(name)
    return benchmark.load(task, split, DataFiles(data_source(data_dir), cache_dir))
