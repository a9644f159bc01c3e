"""AVATAR-TC (Jana et al., 2024): whole programs in Java and Python, with inputs and outputs from their sites."""

import json
from dataclasses import replace
from pathlib import Path

from harness.core import Example, HarnessError, Split, Task
from harness.support.files import file_digest
from harness.support.rows import limited_lines
from harness_tasks.benchmarks.directions import MATCH_METRICS, directions
from harness_tasks.data_files import DataFiles

_ADDRESS = "https://raw.githubusercontent.com/PrithwishJana/CoTran/4a9984942e2a8c7f94d40fd32ef748513fa7080e/AVATAR-TC"
_DIGESTS = {
    "io_testcases_aizu.json": "7d1f48582d8fec251881530ac5e8c4c7988b849943c370792dc1aa2691496f67",
    "io_testcases_atcoder.json": "2653941431add302d2c0a78222858b91606465efec38d1593ade1a66f0e1196d",
    "io_testcases_codeforces.json": "0527e668d4bbe0e5f5c35114688c62936dae94bfb81cfe85d0ed71b949f3e781",
    "io_testcases_codejam.json": "e888235bcec64abdb55398cd0efc862cc83334b1747493785eb466261bc8741f",
    "io_testcases_geeksforgeeks.json": "7f148cfc66406efdaf7515ada2338bb1fd1168212cb42512935b5daccfae0d98",
    "io_testcases_leetcode.json": "3b65d122b7f578f70f7109242ab15d9ab57fa0390e5ee4eb212389bea5d0b4dc",
    "io_testcases_projecteuler.json": "8a311e13b788b3a52032d6e0d49a34569b8fc7f7415fa834cf5f69d1f023bd77",
    "test.java-python.id": "c5c7f2098d515f1eb8642934f0a44dc2606a9dd5cd25f9e3ea7dd6bee334e9e0",
    "test.java-python.java": "1f09aacfaf17a04b9e5e361d408761e9ebbcceda1292cd5359f037148fe0c2e5",
    "test.java-python.python": "1958f2d23d02f24f997d5a549aa26fe7972b880f89c28d990c5935790ffb0629",
    "valid.java-python.id": "7c4dbdac5d025474cdbb258bc5aab410a79919c9c9d8cab7fef8fcc1fe65517d",
    "valid.java-python.java": "3ad01938cd34403c46bb7b5f1edf836c645abc57bef88cd5a30e4241b5d38872",
    "valid.java-python.python": "17d44721705b5c96df7ae01b94281f672607481443dec0c908c32f005c78f9e8",
}
_TEMPLATE = (
    "Translate this {language} program into {target}. Reply with only the {target} program.\n\n{source}\n\n{target}:"
)
_LARGEST_FILE = 2**26
TOLERANCE = 1e-4
"""The sites' answers are often rounded."""


class AvatarTC:
    name = "avatar-tc"
    description = "AVATAR-TC: 1,746 whole programs with inputs and outputs"

    def tasks(self) -> list[Task]:
        more = {"template": _TEMPLATE, "whole_programs": True}
        return directions(self.name, ("java", "python"), "program", ("ca", *MATCH_METRICS), **more)

    def load(self, task: Task, split: str, files: DataFiles) -> Split:
        from harness.judging.tests.stdio import ProgramTests
        from harness_tasks.benchmarks.tokenized import detokenized

        columns = [f"{split}.java-python.{suffix}" for suffix in ("id", task.language, task.target)]
        names = [*columns, *(name for name in _DIGESTS if name.endswith(".json"))]
        paths = {name: files.locate(self.name, name, f"{_ADDRESS}/{name}", _DIGESTS[name]) for name in names}
        lines = [
            [line.strip() for line in limited_lines(paths[name], _LARGEST_FILE) if line.strip()] for name in columns
        ]
        if len(set(map(len, lines))) > 1:
            raise HarnessError(f"{paths[columns[0]]} and the two files of programs beside it differ in length.")
        cases = {key: own for name in names[3:] for key, own in _cases(paths[name]).items()}
        # An id may end in a letter that tells a problem's solutions apart.
        found = {id: cases.get(id) or cases.get(id.rpartition("_")[0]) for id in lines[0]}
        official = all(file_digest(path) == _DIGESTS[name] for name, path in paths.items())
        tokenized = Split(task.name, split, list(map(Example, *lines)), files.origin(self.name), official)
        # Many expected outputs have the spaces that Python's `print` puts around a mark, and Java's programs do not.
        tests = {id: ProgramTests(own, TOLERANCE, splits_at_marks=True) for id, own in found.items() if own}
        return replace(detokenized(task, tokenized, files.cache_dir), tests=tests)


def _cases(path: Path) -> dict[str, list[tuple[str, ...]]]:
    """An output may be a list of those that are right. A program that prints random numbers has no usable case."""
    try:
        problems = json.loads("".join(limited_lines(path, _LARGEST_FILE)))
        return {key: [_case(*each) for each in own if len(each) == 2] for key, own in problems.items()}
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise HarnessError(f"{path} does not hold pairs of an input and an output: {error}.") from error


def _case(given: str, right: str | list[str]) -> tuple[str, ...]:
    return tuple(map(str, [given, right] if isinstance(right, str) else [given, *right]))
