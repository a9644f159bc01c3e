"""HumanEval-X (Zheng et al., 2023): 164 problems, each written by hand in six languages with test code."""

from typing import Any

from harness.core import Declaration, Example, HarnessError, Split, Task
from harness.support.files import file_digest
from harness.support.rows import json_rows, limited_lines
from harness_tasks.benchmarks.directions import MATCH_METRICS, SIX_LANGUAGES, directions, require_test_split
from harness_tasks.data_files import DataFiles

_ADDRESS = (
    "https://raw.githubusercontent.com/THUDM/CodeGeeX/2838420b7b4492cf3d16bce5320e26e65960c9e2/codegeex/benchmark"
)
_DIGESTS = {
    "humaneval_python.jsonl.gz": "5752fb122efddb0e9b47c77907ae6ce9a15aac4dea14e44c46032c831e6b987a",
    "humaneval_java.jsonl.gz": "276f36db2eb7aeb864f36a19a2f4e1bb2460fb6e22ff100f0b5bedabe3799967",
    "humaneval_cpp.jsonl.gz": "dcf2e280a1e91bbc3c5f90edb41397e8a9ac1ccc9f5d2b70082f0b0fbfb6dbb0",
    "humaneval_go.jsonl.gz": "09126ef64ac68f87296c5f3781186aedc5dec799b114d9df99d6de4a715a7830",
    "humaneval_rust.jsonl.gz": "ae5cabbbfc8fe25244a608b04f09ac3b324c645ac969dfc033756c12f0f9924c",
    "humaneval_js.jsonl.gz": "fe5d467f2c1a027b3f6f18d3729aca01f6458c1de2e2d1292a019c5aa9bed424",
}
_TEMPLATE = "code translation\n{language}:\n{source}\n{target}:\n{declaration}"
_LARGEST_FILE = 2**26


class HumanEvalX:
    name = "humaneval-x"
    description = "HumanEval-X: 164 functions with test code"

    def tasks(self) -> list[Task]:
        return directions(self.name, SIX_LANGUAGES, "function", ("ca", *MATCH_METRICS), template=_TEMPLATE)

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        from harness_tasks.benchmarks.humaneval_x.problem import Problem

        assert task.target
        require_test_split(self.name, split)
        (sources, first), (targets, second) = (_rows(language, files) for language in (task.language, task.target))
        problems = {id: Problem.of(task.target, row) for id, row in targets.items() if id in sources}
        examples = [
            Example(id, Problem.of(task.language, sources[id]).solution, each.solution) for id, each in problems.items()
        ]
        lacking = [id for id, each in problems.items() if each.needs_a_library]
        return Split(
            task.name,
            split,
            examples,
            files.origin(self.name),
            first and second,
            notes=(f"problems that need a library are not run ({', '.join(lacking)})",) if lacking else (),
            tests={id: each.tests() for id, each in problems.items() if id not in lacking},
            declarations={id: Declaration(each.name, each.declaration) for id, each in problems.items()},
        )


def _rows(language: str, files: DataFiles) -> tuple[dict[str, Any], bool]:
    """Returns the rows by their problem's number, and whether the file is the released one."""
    short = language.replace("javascript", "js")
    name = f"humaneval_{short}.jsonl.gz"
    path = files.locate("humaneval-x", name, f"{_ADDRESS}/humaneval-x/{short}/data/{name}", _DIGESTS[name])
    rows = {}
    for place, row in json_rows(list(limited_lines(path, _LARGEST_FILE)), path):
        fields = ("task_id", "prompt", "declaration", "canonical_solution", "test")
        if not isinstance(row, dict) or not all(isinstance(row.get(field), str) for field in fields):
            raise HarnessError(f"{place} needs text in each of: {', '.join(fields)}.")
        rows[row["task_id"].rpartition("/")[2]] = row
    return rows, file_digest(path) == _DIGESTS[name]
