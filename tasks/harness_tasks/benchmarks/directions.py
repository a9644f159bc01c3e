"""The tasks of a benchmark that translates among several languages."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

from harness.core import HarnessError, Task
from harness.languages import language_title

SIX_LANGUAGES = ("python", "java", "cpp", "go", "rust", "javascript")
MATCH_METRICS = ("bleu", "exact_match", "codebleu")


def directions(
    benchmark: str, languages: Sequence[str], unit: str, metrics: tuple[str, ...], **more: Any
) -> list[Task]:
    return [
        Task(
            f"{benchmark}:{source}-to-{target}",
            source,
            f"Translate a {language_title(source)} {unit} into {language_title(target)}",
            metrics,
            target,
            has_train_split=False,
            **more,
        )
        for source, target in permutations(languages, 2)
    ]


def require_test_split(benchmark: str, split: str) -> None:
    if split != "test":
        raise HarnessError(f"{benchmark} has only a test split.")
