"""Any task's evaluation split. Translation's modules load parsers, so they are imported only for it."""

from dataclasses import replace
from pathlib import Path

from harness.core import Split, Task
from harness.predictions.formats import References
from harness.stages import StageCache
from harness_tasks.own import OwnTask
from harness_tasks.sources import Source
from harness_tasks.summarization import Summaries, evaluation_split


def load_split(task: Task | OwnTask, name: str, source: Source, cache_dir: Path) -> Split:
    if isinstance(task, OwnTask):
        return task.split(name)
    if not task.target:
        return Summaries(source, StageCache(cache_dir)).split(task.language, name)
    from harness_tasks.translation import translation_split

    return translation_split(task, name, source, cache_dir)


def given_split(task: Task, name: str, references: References, origin: str) -> Split:
    """From a user's references. They come with no test scripts."""
    examples, others = references
    if task.target:
        return Split(task.name, name, examples, origin, official=False, other_references=others)
    prepared = [example._replace(reference=" ".join(example.reference.split())) for example in examples]
    split = evaluation_split(task.language, name, prepared, origin)
    return replace(split, other_references=others, official=False) if others else split


def sample_translations() -> dict[str, dict[str, str]]:
    """Python translations of the sample's problems, by the name that the demo shows."""
    from harness_tasks import sample_problems

    return {f"{name}-example": sample_problems.outputs(name) for name in ("careful", "hasty")}
