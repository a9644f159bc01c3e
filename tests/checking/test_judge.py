"""The judge as a library, and repair by its feedback."""

import json
import os
import sys
from pathlib import Path

import pytest

import harness

pytestmark = pytest.mark.usefixtures("built_toolchains")
HALF = {
    "language": "javascript",
    "target_language": "python",
    "source": "function half(n) { return Math.trunc(n / 2) }",
}
RIGHT, WRONG = "def half(n):\n    return int(n / 2)", "def half(n):\n    return n // 2"
CASES = [{"arguments": [-3], "result": -1}, {"arguments": [4], "result": 2}]


@pytest.fixture
def task():
    Path("own.jsonl").write_text(f"{json.dumps(HALF | {'id': 'a', 'tests': CASES})}\n{json.dumps(HALF | {'id': 'b'})}")
    return "own.jsonl"


def test_each_candidate_gets_its_own_judgement_and_nothing_is_stored(task):
    with harness.judge(task) as judge:
        assert [each.id for each in judge.examples] == ["a", "b"]
        found = judge(["a", "b", "a", "b", "b"], [WRONG, WRONG, f"Here:\n```python\n{RIGHT}\n```", RIGHT, "def ("])
        with pytest.raises(harness.HarnessError, match="'c' cannot be judged"):
            judge(["c"], [RIGHT])
    assert [each.passed for each in found] == [False, False, True, True, False]
    assert [found[n].share for n in (0, 2, 3, 4)] == [0.5, 1, 1, 0]
    assert "-3" in found[0].feedback
    assert "input     -1\n" in found[1].feedback
    assert not harness.load_runs()


def test_calls_leave_no_file_descriptor_or_process(task):
    def children():
        return [pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()]

    def held():
        return len(os.listdir("/proc/self/fd")), len(children()), len(list(Path("cache").rglob("*")))  # noqa: PTH208

    before = children()
    with harness.judge(task, workers=1) as judge:
        judge(["a", "b"], [RIGHT, RIGHT])
        warm = held()
        assert all(each.passed for n in range(30) for each in judge(["a", "b"], [f"{RIGHT} + 0 * {n}"] * 2))
        assert held() == warm
    assert set(children()) <= set(before)


def test_repair_shows_a_counterexample_that_is_no_scoring_input(task):
    Path("model.py").write_text(
        "import json, sys\nfor row in map(json.loads, sys.stdin):\n"
        f"    print(json.dumps(['def half(n):\\n    return (', {WRONG!r}, {RIGHT!r}][len(row.get('attempts', []))]))"
    )
    run = harness.run(f"command:{sys.executable} model.py", task, settings={"jsonl": True, "repairs": 3})
    assert [each.scores["equivalence"] for each in run.rounds] == [0, 0, 100, 100]
    for row in run.rows():
        first, second = (each["feedback"] for each in row["attempts"])
        assert ("does not compile" in first, "differs from the source" in second) == (True, True)
        assert "input     -3\n" not in second
