"""A user's own translation task: with no reference, and with each kind of test."""

import csv
import json
from pathlib import Path

import pytest

import harness

pytestmark = pytest.mark.usefixtures("built_toolchains")
HALF = {"language": "python", "target_language": "javascript", "source": "def half(n: int):  # down\n    return n // 2"}
RIGHT, WRONG = "const half = (n) => Math.floor(n / 2)", "const half = (n) => Math.trunc(n / 2)"


def task(*rows):
    Path("own.jsonl").write_text("\n".join(json.dumps(HALF | row) for row in rows))
    return "own.jsonl"


def test_functions_need_no_reference():
    run = harness.score([RIGHT, WRONG], task({}, {}))
    assert run.scores == {"equivalence": 50, "equivalence_strict": 50}
    assert [row["equivalence_strict"]["category"] for row in run.rows()] == [None, "negative"]


@pytest.mark.parametrize(
    "tests",
    [
        {"tests": [{"arguments": [-3], "result": -2}, {"Arguments": [4], "Result": 2}]},
        {"test": "console.assert(half(-3) === -2)"},
    ],
)
def test_cases_and_test_code_give_ca(tests):
    run = harness.score([RIGHT, WRONG], task(tests, tests), metrics="ca")
    assert [row["outcome"] for row in run.rows()] == ["success", "failure"]
    assert harness.score(run, metrics="equivalence").scores["ca"] == 50


def test_programs_are_compared_by_words_and_must_print():
    def row(output):
        return {
            "source": "class A {}",
            "language": "java",
            "target_language": "python",
            "tests": json.dumps([{"input": "3", "output": output}]),
        }

    with Path("own.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(row("")), delimiter=";")
        writer.writeheader()
        writer.writerows(map(row, ["1.5 a\n", "1.5 a", "1.5 a", ""]))
    programs = [
        "n = int(input())\nprint(n / 2 + 1e-9)\nprint('a')",
        "print(1.5, 'A')",
        "print(1.5, 'a'); exit(3)",
        "pass",
    ]
    run = harness.score(programs, "own.csv")
    assert [each["outcome"] for each in run.rows()] == ["success", "failure", "error", "failure"]
    assert list(run.scores) == ["ca"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"test_cases": [1]}, "`test_cases` looks like tests"),
        ({"tests": ["assert half(2) == 1"]}, "Test code goes in `test`"),
        ({"tests": [{"input": [1], "output": 0}]}, "`tests` must be a list of"),
        ({"tests": [{"arguments": [1], "result": 0}], "test": "x"}, "both"),
        ({"test": "x", "target_language": "cobol"}, "only .* can be run"),
        ({"target_language": "cobol"}, "needs text in one of"),
    ],
)
def test_tests_are_never_ignored(row, message):
    with pytest.raises(harness.HarnessError, match=message):
        harness.score([RIGHT], task(row))
