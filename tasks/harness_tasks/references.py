"""A split that is only a user's references."""

from dataclasses import replace

from harness.core import Split, Task
from harness.predictions.formats import References
from harness_tasks.benchmarks.codexglue import evaluation_split


def given_split(task: Task, name: str, references: References, origin: str) -> Split:
    examples, others = references
    if task.target:
        return Split(task.name, name, examples, origin, official=False, other_references=others)
    prepared = [example._replace(reference=" ".join(example.reference.split())) for example in examples]
    split = evaluation_split(task.language, name, prepared, origin)
    return replace(split, other_references=others, official=False) if others else split
