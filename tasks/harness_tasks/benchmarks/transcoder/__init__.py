"""TransCoder's evaluation set (Lachaux et al., 2020): functions in three languages, some with a test script."""

from dataclasses import replace
from itertools import permutations, product

from harness.core import Example, HarnessError, Split, Task
from harness.languages import language_title
from harness.support.files import file_digest
from harness_tasks.benchmarks.transcoder import release
from harness_tasks.data_files import DataFiles
from harness_tasks.sources import Sample

METRICS = ("ca", "ca_without_retry", "equivalence", "bleu", "exact_match", "codebleu")

_OTHER_TARGETS = ("go", "rust", "javascript")
"""They have no references or scripts, and `equivalence` needs none."""

Scripts = dict[str, dict[str, str]]
"""By language and id."""


class TransCoder:
    """Its other modules load parsers, so they are imported only when a split is."""

    name = "transcoder"
    description = "TransCoder: 948 functions in Java, Python and C++, half with test scripts"

    def tasks(self) -> list[Task]:
        pairs = [*permutations(release.LANGUAGES, 2), *product(release.LANGUAGES, _OTHER_TARGETS)]
        return [_task(source, target) for source, target in pairs]

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        from harness.judging.tests.script import ScriptTests
        from harness_tasks.benchmarks.tokenized import detokenized
        from harness_tasks.benchmarks.transcoder.problem import RULES, Problem

        assert task.target
        tokenized, scripts = (_sample if isinstance(files.source, Sample) else _released)(task, split, files)
        plain = detokenized(task, tokenized, files.cache_dir)
        twins = functions_in("java", split, files) if task.language == "python" else {}
        sources, tests = {}, {}
        for example in plain.examples:
            own = {language: each[example.id] for language, each in scripts.items() if example.id in each}
            references, twin = {task.target: example.reference}, twins.get(example.id, "")
            problem = Problem(task.language, example.source, references=references, scripts=own, java_twin=twin)
            sources[example.id] = problem
            if script := own.get(task.target):
                tests[example.id] = ScriptTests(script, RULES[task.target], problem, plain.stored(example).reference)
        return replace(plain, tests=tests, tested_by_target=scripts, source_functions=sources)


def functions_in(language: str, split: str, files: DataFiles) -> dict[str, str]:
    """Returns one language's side of a split, tokenized, by id."""
    if isinstance(files.source, Sample):
        from harness_tasks.benchmarks.sample import problems

        return problems.functions(language)
    return release.read_functions(release.locate(f"transcoder_{split}.{language}.tok", files))[0]


def _task(source: str, target: str) -> Task:
    description = f"Translate a {language_title(source)} function into {language_title(target)}"
    metrics = ("equivalence",) if target in _OTHER_TARGETS else METRICS
    return Task(f"{source}-to-{target}", source, description, metrics, target, False, ("equivalence_strict",))


def _released(task: Task, split: str, files: DataFiles) -> tuple[Split, Scripts]:
    languages = task.language, task.target if task.target in release.LANGUAGES else task.language
    paths = [release.locate(f"transcoder_{split}.{language}.tok", files) for language in languages]
    (sources, first), (references, second) = map(release.read_functions, paths)
    references = references if task.target in release.LANGUAGES else dict.fromkeys(sources, "")
    if unpaired := sources.keys() ^ references.keys():
        has, lacks = paths if min(unpaired) in sources else paths[::-1]
        raise HarnessError(f"{has} has the id {min(unpaired)[:120]!r}, and {lacks} does not.")
    archive = release.locate(release.SCRIPTS_ARCHIVE, files)
    scripts = release.read_scripts(archive, references)
    official = [first, second, file_digest(archive)] == [
        release.TRANSCODER_FILES[each.name][1] for each in (*paths, archive)
    ]
    examples = [Example(id, code, references[id]) for id, code in sources.items()]
    return Split(task.name, split, examples, str(archive.parent), official), scripts


def _sample(task: Task, split: str, files: DataFiles) -> tuple[Split, Scripts]:
    from harness_tasks.benchmarks.sample import problems

    assert task.target
    references = problems.functions(task.target) if task.target in release.LANGUAGES else {}
    examples = [Example(id, code, references.get(id, "")) for id, code in problems.functions(task.language).items()]
    scripts = {language: problems.scripts(language) for language in release.LANGUAGES}
    return Split(task.name, split, examples, files.source.origin, False, notes=files.source.notes), scripts
