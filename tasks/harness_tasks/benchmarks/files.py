"""A task made of a user's own rows: from JSON Lines, CSV or Parquet files, or from a plug-in."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.core import Example, HarnessError, Split, Task, Tests
from harness.languages import EXECUTABLE, TRANSLATABLE
from harness.support.plugins import Plugin, find_plugin, plugin_errors
from harness.support.rows import (
    LARGEST_DATA,
    REFERENCES,
    SOURCES,
    SPLITS,
    columns_of,
    csv_header,
    csv_rows,
    first_text,
    json_rows,
    limited_lines,
    parquet_rows,
    reference_texts,
    row_id,
)
from harness.support.text import one_line, one_of
from harness_tasks.benchmarks.codexglue import decontaminated
from harness_tasks.data_files import DataFiles

if TYPE_CHECKING:
    from harness.judging.differential.source import SourceFunction

_TABLE = re.compile(r"(.*)\.(jsonl|ndjson|json|csv|tsv|parquet)(\.gz)?", re.IGNORECASE)
_COLUMNS = (*SOURCES, *REFERENCES, "id", "split", "language", "target_language", "tests", "test", "entry_point")

Row = tuple[str, str, Mapping[str, Any]]
"""Its place, its split unless it names one, and its fields."""


@dataclass(frozen=True)
class OwnTask:
    """A benchmark of one task."""

    task: Task
    origin: str
    examples: Mapping[str, list[Example]]
    notes: tuple[str, ...]
    other_references: Mapping[str, Mapping[str, tuple[str, ...]]]
    """By split, and then by id."""
    tests: Mapping[str, Mapping[str, Tests]]
    source_functions: Mapping[str, Mapping[str, "SourceFunction"]]

    @property
    def name(self) -> str:
        return self.task.name

    @property
    def description(self) -> str:
        return self.origin

    def tasks(self) -> list[Task]:
        return [self.task]

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        from harness_tasks.benchmarks.tokenized import detokenized

        stored = self.split(split)
        if not task.target:
            return stored
        own = split if split in self.examples else "train"
        return replace(detokenized(task, stored), tests=self.tests[own], source_functions=self.source_functions[own])

    def split(self, name: str) -> Split:
        """Returns a split as it is stored. Without a valid split, every tenth training example is one."""
        examples = dict(self.examples)
        if "valid" not in examples and len(train := examples.get("train", [])) > 1:
            examples |= {"valid": train[::10], "train": [each for row, each in enumerate(train) if row % 10]}
        if name not in examples:
            raise HarnessError(f"{self.origin} has no {name} examples. Add a {name} file, or a `split` column.")
        label = self.task.name if self.task.target else self.task.language
        if name == "train":
            return decontaminated(
                label, examples["train"], [*examples.get("valid", []), *examples.get("test", [])], self.origin
            )
        others = self.other_references.get(name, {})
        return Split(label, name, examples[name], self.origin, False, notes=self.notes, other_references=others)


def find_own_task(name: str, taken: Collection[str]) -> OwnTask | None:
    """Returns the task of a plug-in, or of a file or folder of rows. It gets a name that is not `taken`."""
    if plugin := find_plugin(name, "task"):
        return _task(plugin.name, name, name, _plugin_rows(plugin), taken)
    if (path := Path(name).expanduser()).exists():
        return _task(path.resolve().name.partition(".")[0], name, str(path.resolve()), _file_rows(path), taken)
    if _TABLE.fullmatch(name) or "/" in name:
        raise HarnessError(f"{name} does not exist.")
    return None


def _plugin_rows(plugin: Plugin) -> Iterator[Row]:
    with plugin_errors(plugin.name):
        for split in ("train", "valid", "test"):
            for number, row in enumerate(plugin.function(split) or (), 1):
                yield f"{plugin.name}, {split} row {number}", split, {key.lower(): value for key, value in row.items()}


def _file_rows(path: Path) -> Iterator[Row]:
    files: dict[str, Path] = {}
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        match = _TABLE.fullmatch(file.name)
        split = SPLITS.get(match[1].lower()) if match else None
        if (split or not path.is_dir()) and (earlier := files.setdefault(split or "test", file)) != file:
            raise HarnessError(f"{earlier} and {file} are both the {split} split. Keep one.")
    for split, file in files.items():
        if file.suffix.lower() == ".parquet":
            yield from ((place, split, columns_of(row)) for place, row in parquet_rows(file, LARGEST_DATA))
            continue
        lines = list(limited_lines(file, LARGEST_DATA))
        if (match := _TABLE.fullmatch(file.name)) and "json" in match[2].lower():
            yield from ((place, split, columns_of(value)) for place, value in json_rows(lines, file))
        elif header := csv_header(lines, SOURCES, (*REFERENCES, "target_language")):
            yield from ((place, split, row) for place, row in csv_rows(lines, header, file, _COLUMNS))
        else:
            raise HarnessError(f"{file} must be JSON Lines, or CSV with columns such as `code` and `summary`.")


def _task(name: str, origin: str, address: str, rows: Iterable[Row], taken: Collection[str]) -> OwnTask:
    from harness.languages.forms import as_tokenized
    from harness_tasks.benchmarks.own_code import without_documentation
    from harness_tasks.benchmarks.own_tests import tests_in

    examples, languages, leaks = defaultdict[str, list[Example]](list), set(), 0
    seen: set[tuple[str, str]] = set()
    others = defaultdict[str, dict[str, tuple[str, ...]]](dict)
    tests, functions = defaultdict[str, dict[str, Tests]](dict), defaultdict[str, dict[str, "SourceFunction"]](dict)
    for place, split, row in rows:
        (source,) = _texts([first_text(row, SOURCES)], SOURCES, place)
        language, target = (
            _language(row.get("language") or name.removesuffix("-summ")),
            _language(row.get("target_language") or ""),
        )
        languages.add((language, target))
        if len(languages) > 1:
            both = " and ".join(sorted(repr(" to ".join(filter(None, each))[:120]) for each in languages))
            raise HarnessError(f"{place}: a task has one language, but this row and earlier ones have {both}.")
        given = reference_texts(row, REFERENCES)
        can_run = language in EXECUTABLE and target in EXECUTABLE
        test, function = tests_in(row, place, language, source) if target else (None, None)
        if test and target not in EXECUTABLE:
            raise HarnessError(f"{place} has tests, but only {', '.join(EXECUTABLE)} can be run.")
        is_optional = (test or can_run) and not "".join(given).strip()
        references = [""] if is_optional else _texts(given, REFERENCES, place)
        if target:
            source, references = as_tokenized(language, source), [as_tokenized(target, each) for each in references]
        else:
            references = list(map(one_line, references))
            for reference in references:
                source, leaked = without_documentation(language, source, reference)
                leaks += leaked
        split = SPLITS[one_of(str(row.get("split") or split).strip().lower(), SPLITS, f"split at {place}:")]
        id = row_id(len(examples[split]) if row.get("id") in (None, "") else row["id"])
        if split != "train":
            if (split, id) in seen:
                raise HarnessError(f"{place}: the id {id[:120]!r} is repeated in the {split} split.")
            seen.add((split, id))
        examples[split].append(Example(id, source, references[0]))
        if test:
            tests[split][id] = test
        if function and can_run:
            functions[split][id] = replace(function, references={target: given[0]} if given else {})
        if references[1:]:
            others[split][id] = tuple(references[1:])
    if not examples:
        raise HarnessError(f"{origin} has no examples. A folder needs train, valid or test files, as .jsonl or .csv.")
    ((language, target),) = languages
    name = re.sub(r"[^\w-]+", "-", f"own-{name}" if name in taken else name)
    has_references = all(example.reference for own in examples.values() for example in own)
    metrics = (*(["ca"] if tests else []), *(["equivalence", "equivalence_strict"] if functions else []))
    metrics += match_metrics(target) if has_references else ()
    task = Task(
        name,
        language,
        origin,
        metrics,
        target or None,
        whole_programs=bool(tests and can_run and not functions),
        origin=address,
    )
    notes = ("summaries were cut out of the code that held them",) if leaks else ()
    return OwnTask(task, origin, examples, notes, others, tests, functions)


def _texts(texts: Sequence[str], names: Sequence[str], place: str) -> list[str]:
    if not texts or not all(text.strip() for text in texts):
        raise HarnessError(f"{place} needs text in one of: {', '.join(names[:5])}.")
    return [text.encode(errors="replace").decode() for text in texts]


def _language(name: object) -> str:
    return re.sub(r"[^a-z0-9]+", "_", str(name).strip().lower().replace("++", "pp").replace("#", "sharp"))


def match_metrics(target: str | None) -> tuple[str, ...]:
    """Returns the metrics that need nothing but references."""
    if not target:
        return ("smoothed_bleu",)
    return ("bleu", "exact_match", "codebleu") if target in TRANSLATABLE else ("bleu", "exact_match")
