"""Using a system on one's own code."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.api.folders import Location, as_path, cache_folder, data_source
from harness.cache.stages import StageCache
from harness.core import DEFAULT_SEED, Example, HarnessError, Split, Task
from harness.languages import LANGUAGES, SUFFIXES, TOKENIZED, TRANSLATABLE, language_title, trees
from harness.languages.entry import function_names
from harness.languages.forms import as_plain
from harness.languages.functions import functions_of
from harness.predictions.replies.code import code_in
from harness.runs.attempts import Attempt
from harness.runs.decoding import decoded, decoding_stage
from harness.support.rows import limited_lines
from harness.support.terminal import log
from harness.support.text import one_of
from harness_baselines.catalog import create_system, find_system
from harness_baselines.entries import Entry
from harness_tasks.benchmarks.tokenized import detokenized
from harness_tasks.catalog import TASKS
from harness_tasks.corpora.training_data import TrainingData

LARGEST_SOURCE = 2**24


class Answer(NamedTuple):
    function: str
    line: int
    text: str
    """The summary, or the translation as plain code."""
    target: str | None
    problem: str | None = None
    """Why the text is not a whole answer."""


def apply(
    system: Location,
    file: Location,
    *,
    language: str | None = None,
    to: str | None = None,
    settings: Mapping[str, Any] | None = None,
    data_dir: Location | None = None,
    cache_dir: Location | None = None,
) -> list[Answer]:
    """Summarizes each function of a source file or, with `to` or a system that only translates, translates it."""
    path, cache, (name, entry) = as_path(file), StageCache(cache_folder(cache_dir)), find_system(str(system))
    if entry.trains:
        raise HarnessError(f"{name} must be trained first. Run it, `harness export` the run, and give that folder.")
    if not (language := language or SUFFIXES.get(path.suffix.lower())):
        raise HarnessError(f"The name of {path} does not show its language. Pass --language.")
    task = _task(entry, one_of(language.lower(), LANGUAGES, "language"), to)
    planned = create_system(str(system), task, "paper", settings or {}, DEFAULT_SEED)

    tree = trees.parse_file(task.language, "".join(limited_lines(path, LARGEST_SOURCE)))
    if not tree or not (functions := list(functions_of(task.language, tree.root_node))):
        raise HarnessError(f"Found no {language_title(task.language)} function in {path}.")
    if tree.root_node.has_error:
        log(f"Some of {path} does not parse, so a function may be left out", "yellow")
    sources = [each.for_translation() if task.target else each.for_summary() for each in functions]
    plan = planned.plan(task, TrainingData(data_source(data_dir), cache_folder(cache_dir)))
    split = Split(
        task.language, path.name, [Example(str(row), code, "") for row, code in enumerate(sources)], str(path), False
    )
    stage = decoding_stage(plan, task, detokenized(task, split) if task.target else split, path.name)
    attempt = Attempt(stage, cache) if plan.opaque else None
    predictions = decoded(cache.need(attempt.stage if attempt else stage))
    if attempt:
        attempt.ends_in(path)
    answers = []
    for function, (candidates, details) in zip(functions, predictions, strict=True):
        if details.get("source_truncated") and not task.target:
            log(f"{function.name} is longer than the model reads, so its end was left out", "yellow")
        text = as_plain(task.target, code_in(candidates[0], task.target)) if task.target else candidates[0]
        answers.append(Answer(function.name, function.line, text, task.target, _problem(text, details, task.target)))
    return answers


def _problem(text: str, details: Mapping[str, Any], target: str | None) -> str | None:
    if cause := details.get("failure") or details.get("rejected"):
        return f"the system failed: {cause}"
    if details.get("cut_off") and (target or not text.strip()):
        return "the answer was cut off at the length limit"
    if target and details.get("source_truncated"):
        return "the function is longer than the model reads"
    if not text.strip() or (target in TRANSLATABLE and not function_names(target, text)):
        return f"the system gave no {'function' if target else 'summary'}"
    return None


def _task(entry: Entry, language: str, target: str | None) -> Task:
    summarizing = Task(f"{language}-summ", language, "", ())
    translations = {
        task.target: task for task in TASKS.values() if task.language == language and task.target and not task.template
    }
    if (direction := entry.scope.direction) and direction[0] == language:
        translations.setdefault(direction[1], Task("-to-".join(direction), language, "", (), direction[1]))
    if target and not translations:
        titles = ", ".join(each.title for each in TOKENIZED.values())
        raise HarnessError(f"Only {titles} can be translated, and this is {language_title(language)}.")
    if target:
        return translations[one_of(target.lower().replace("++", "pp"), translations, "target language")]
    fitting = [task for task in (summarizing, *translations.values()) if entry.scope.fits(task)]
    if len(fitting) > 1 and fitting[0].target:
        raise HarnessError(f"Pass --to {' or '.join(str(task.target) for task in fitting)}.")
    return fitting[0] if fitting else summarizing
