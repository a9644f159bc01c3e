"""`harness check` on files as people write them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import harness

pytestmark = pytest.mark.usefixtures("built_toolchains")
JAVA = """package shop;

import java.util.*;

/** Prices. */
public final class Prices {
    private static final int STEP = 10;

    private Prices() {}

    public static int bucket(int n) { return n / STEP; }

    public static int doubled(int n) { return n * 2; }

    public static boolean isListed(List<String> names, String name) { return names.contains(name); }

    public static int largest(int a, int b) { return Math.max(a, b); }

    public static int largest(int a, int b, int c) { return largest(largest(a, b), c); }

    public static String unported(String a, double b) { return a + b; }

    public static boolean isRunning(Thread thread) { return thread.isAlive(); }
}
"""
PYTHON = """STEP = 10

def bucket(n):
    return n // STEP

def doubled(n):
    return n * 2

def is_listed(names: list[str], name: str) -> bool:
    return name in names

def largest(*numbers):
    return max(numbers)

def is_running(thread):
    return thread.is_alive()

if __name__ == "__main__":
    print(bucket(int(input())))
"""


def written(files):
    for name, code in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code)
    return list(files)


def verdicts(*paths, **options):
    return [(each.function, each.verdict) for each in harness.check(*paths, **options)]


def test_each_function_gets_a_verdict_in_json_junit_and_the_exit_status(command):
    files = written({"Prices.java": JAVA, "prices.py": "\ufeff" + PYTHON.replace("\n", "\r\n")})
    result = command("check", *files, "--json", "--junit", "out/report.xml")
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert result.returncode == 1
    assert [(row["function"], row["verdict"]) for row in rows] == [
        *[("bucket", "differs"), ("doubled", "differs"), ("isListed", "agrees"), ("largest", "agrees")],
        *[("largest", "agrees"), ("unported", "missing"), ("isRunning", "unchecked")],
    ]
    assert [row["reason"] for row in rows[:2]] == ["negative", "overflow"]
    assert rows[0]["counterexample"] == {"input": "-1", "expected": "0", "got": "-1", "of": "result"}
    assert ElementTree.parse("out/report.xml").getroot().attrib.items() >= {"failures": "3", "skipped": "1"}.items()
    assert command("check", *files, "--function", "doubled", "--ignore", "overflow").returncode == 0
    nothing = command("check", *files, "--function", "isRunning")
    assert (nothing.returncode != 0, "No function could be checked" in nothing.stderr) == (True, True)


def test_a_users_inputs_reach_what_no_search_would():
    source = "import zlib\ndef f(s: str):\n    return len(s) + (zlib.crc32(s.encode()) == 3421780262)"
    files = written({"a.py": source, "b.py": "def f(s):\n    return len(s)"})
    Path("more.jsonl").write_text('{"function": "f", "arguments": ["123456789"]}')
    assert verdicts(*files) == [("f", "agrees")]
    assert verdicts(*files, inputs="more.jsonl") == [("f", "differs")]
    with pytest.raises(harness.HarnessError, match="no such function takes 2"):
        harness.check(*files, inputs={"f": [[1, 2]]})


def test_folders_are_paired_by_file_and_keep_their_imports():
    written(
        {
            "old/util/Steps.java": "package util;\npublic class Steps { public static int sign(int n) "
            "{ return Integer.signum(n); } }",
            "old/app/Up.java": "package app;\nimport util.Steps;\nclass Up { static boolean isUp(int n) "
            "{ return Steps.sign(n) > 0; } }",
            "new/steps.py": "def sign(n):\n    return (n > 0) - (n < 0)",
            "new/up.py": "from steps import sign\ndef is_up(n):\n    return sign(n) >= 0",
        }
    )
    assert verdicts("old", "new") == [("isUp", "differs"), ("sign", "agrees")]


@pytest.mark.parametrize(("name", "message"), [("a.txt", "no code that can be run"), ("a.py", "no function")])
def test_a_file_with_nothing_to_check_is_refused(name, message):
    with pytest.raises(harness.HarnessError, match=message):
        harness.check(*written({name: "x = 1"}) * 2)


# Each has a record, an enum, and a class whose `take` is wrong only in Python, and only after an `add`.
TYPES = {
    "shapes.py": """from dataclasses import dataclass
from enum import Enum

@dataclass
class Point:
    x: int
    y: int

class Side(Enum):
    LEFT = 1
    RIGHT = 2

def pick(p: Point, side: Side) -> Point:
    return Point(p.x, 0) if side == Side.LEFT else Point(0, p.y)

class Jar:
    def __init__(self, most: int):
        self.most, self.held = most, 0
    def add(self, n: int) -> None:
        self.held = min(n, self.most)
    def take(self) -> int:
        return self.held
""",
    "Shapes.java": """record Point(int x, int y) {}
enum Side { LEFT, RIGHT }
class Shapes {
    static Point pick(Point p, Side side) { return side == Side.LEFT ? new Point(p.x(), 0) : new Point(0, p.y()); }
}
class Jar {
    private int most, held;
    Jar(int most) { this.most = most; }
    void add(int n) { held = Math.min(n, most); }
    int take() { int all = held; held = 0; return all; }
}
""",
    "shapes.cpp": """#include <algorithm>
struct Point { int x; int y; };
enum class Side { Left, Right };
Point pick(Point p, Side side) { return side == Side::Left ? Point{p.x, 0} : Point{0, p.y}; }
class Jar {
    int most, held = 0;
public:
    Jar(int most) : most(most) {}
    void add(int n) { held = std::min(n, most); }
    int take() { int all = held; held = 0; return all; }
};
""",
    "shapes.go": """package shapes
type Point struct { X, Y int32 }
type Side int
const (
    Left Side = iota
    Right
)
func Pick(p Point, side Side) Point { if side == Left { return Point{p.X, 0} }; return Point{0, p.Y} }
type Jar struct { most, held int32 }
func NewJar(most int32) *Jar { return &Jar{most: most} }
func (j *Jar) Add(n int32) { j.held = n; if n > j.most { j.held = j.most } }
func (j *Jar) Take() int32 { all := j.held; j.held = 0; return all }
""",
    "shapes.rs": """pub struct Point { x: i32, y: i32 }
pub enum Side { Left, Right }
pub fn pick(p: &Point, side: Side) -> Point {
    match side { Side::Left => Point { x: p.x, y: 0 }, Side::Right => Point { x: 0, y: p.y } }
}
pub struct Jar { most: i32, held: i32 }
impl Jar {
    pub fn new(most: i32) -> Self { Jar { most, held: 0 } }
    pub fn add(&mut self, n: i32) { self.held = n.min(self.most); }
    pub fn take(&mut self) -> i32 { std::mem::take(&mut self.held) }
}
""",
    "shapes.js": """export const pick = (p, side) => side === "LEFT" ? { x: p.x, y: 0 } : { x: 0, y: p.y };
export class Jar {
    constructor(most) { this.most = most; this.held = 0; }
    add(n) { this.held = Math.min(n, this.most); }
    take() { const all = this.held; this.held = 0; return all; }
}
""",
}


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        *[("Shapes.java", "shapes.js"), ("shapes.cpp", "shapes.go"), ("shapes.rs", "Shapes.java")],
        *[("shapes.go", "shapes.py"), ("shapes.py", "shapes.rs"), ("shapes.py", "shapes.cpp")],
    ],
)
def test_records_enums_and_classes_cross_languages(source, translation):
    written(TYPES)
    results = harness.check(source, translation)
    others = [(each.function.lower(), each.verdict) for each in results if each.verdict != "agrees"]
    assert len(results) >= 3
    assert others == ([("take", "differs")] if "shapes.py" in (source, translation) else []), results
