"""What every language must do. A new one needs only its rows in the tables here."""

import re
from pathlib import Path

import pytest

import harness
from harness.core import ExecutionOptions
from harness.judging.differential.checker import Candidate, Checker
from harness.judging.differential.oracle import Oracle
from harness.judging.differential.source import SourceFunction
from harness.judging.pool import WorkerPool
from harness.judging.tests.asserts import CodeTests
from harness.judging.tests.cases import CaseTests, TypedCase
from harness.languages import EXECUTABLE, LANGUAGES, SUFFIXES, TRANSLATABLE, trees
from harness.languages.entry import function_names, parameters_of
from harness.languages.forms import as_plain, as_tokenized, as_tokens
from harness.languages.functions import functions_of
from harness.predictions.replies.code import code_in

FUNCTIONS = {
    "cpp": "int area(int w, int h) {\n    return w * h;\n}",
    "go": "func area(w int, h int) int {\n\treturn w * h\n}",
    "java": "static int area(int w, int h) {\n    return w * h;\n}",
    "javascript": "function area(w, h) {\n  return w * h;\n}",
    "php": "<?php function area($w, $h) {\n  return $w * $h;\n}",
    "python": "def area(w, h):\n    return w * h",
    "rust": "fn area(w: i32, h: i32) -> i32 {\n    w * h\n}",
    "ruby": "def area(w, h)\n  w * h\nend",
}
DOUBLING = {
    "cpp": "#include <bits/stdc++.h>\nint main() { int n = 0; std::cin >> n; std::cout << 2 * n; }",
    "go": 'package main\nimport "fmt"\nfunc main() { n := 0; fmt.Scan(&n); fmt.Print(2 * n) }',
    "rust": "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s); "
    'print!("{}", 2 * s.trim().parse().unwrap_or(0)); }',
    "javascript": "process.stdout.write(String(2 * require('fs').readFileSync('/dev/stdin', 'utf8')))",
    "java": "public class A { public static void main(String[] a) { var in = new java.util.Scanner(System.in); "
    "System.out.print(in.hasNextInt() ? 2 * in.nextInt() : 0); } }",
    "python": "import sys\nprint(2 * int(sys.stdin.read() or 0), end='')",
}
"""For a language with a toolchain: a program that prints twice the number on its input, or 0."""
TALLIES = {
    "cpp": "int f(vector<int> &a, string s) { int t = s.size(); "
    "for (int &x : a) { if (x == 777) t += 9; x = t; } return t; }",
    "go": "func f(a []int, s string) int {\nt := len(s)\n"
    "for i, x := range a { if x == 777 { t += 9 }; a[i] = t }\nreturn t\n}",
    "java": "int f(int[] a, String s) { int t = s.length(); "
    "for (int i = 0; i < a.length; i++) { if (a[i] == 777) t += 9; a[i] = t; } return t; }",
    "javascript": "function f(a, s) { let t = s.length; "
    "for (let i = 0; i < a.length; i++) { if (a[i] === 777) t += 9; a[i] = t; } return t; }",
    "python": "def f(a: list[int], s: str):\n  t = len(s)\n"
    "  for i, x in enumerate(a):\n    if x == 777: t += 9\n    a[i] = t\n  return (t +   0)",
    "rust": "fn f(a: &mut [i32], s: &str) -> i32 { let mut t = s.len() as i32; "
    "for x in a { if *x == 777 { t += 9; } *x = t; } t }",
}
"""A function with a rare branch, which changes its list."""
ASSERTIONS = {
    "cpp": "assert(area(2, 3) == 6);",
    "go": 'func TestArea(t *testing.T) { if area(2, 3) != 6 { t.Errorf("wrong") } }',
    "java": "assert area(2, 3) == 6;",
    "javascript": "console.assert(area(2, 3) === 6)",
    "python": "def check(candidate):\n    assert candidate(2, 3) == 6",
    "rust": "#[cfg(test)]\nmod tests { use super::*;\n#[test]\nfn works() { assert_eq!(area(2, 3), 6); } }",
}
EXITS = {
    "cpp": "exit(0), 0",
    "go": "func() int { os.Exit(0); return 0 }()",
    "java": "((java.util.function.IntSupplier) () -> { System.exit(0); return 0; }).getAsInt()",
    "javascript": "process.exit(0)",
    "python": "__import__('os')._exit(0)",
    "rust": "std::process::exit(0)",
}
"""An expression that ends the program as if all were well."""
NEIGHBOURS = {
    "cpp": [
        "#define assert(x)",
        "int crash = (abort(), 1);",
        "} namespace a {",
        "int absent();\nint g() { return absent(); }",
        "int abs(int) { return 0; }",
    ],
    "go": ["func init() { panic(1) }", "var crash = []int{}[len(os.Args)]", "func absent()"],
    "rust": [
        "#![no_std]",
        "#[no_mangle] pub fn write() {}",
        "fn g() { super::program0::harness_main() }",
        "const A: i32 = 1 / 0;",
    ],
    "javascript": ["Number.prototype.valueOf = () => 0; console.assert = () => {}; globalThis.area = 1;"],
}
"""What could harm other programs in the same executable or process."""


@pytest.fixture(scope="module")
def options(new_cache):
    return ExecutionOptions(new_cache(), workers=1)


@pytest.mark.parametrize("name", LANGUAGES)
def test_its_functions_are_found(name):
    (function,) = functions_of(name, trees.parse_valid(name, FUNCTIONS[name]).root_node)
    assert (function.name, function.line) == ("area", 1)
    assert "area (" in function.for_summary()
    assert {SUFFIXES[suffix] for suffix in LANGUAGES[name].suffixes} == {LANGUAGES[name].name} == {name}


@pytest.mark.parametrize("name", TRANSLATABLE)
def test_its_code_survives_tokens_and_replies(name):
    code, language = FUNCTIONS[name], LANGUAGES[name]
    assert as_tokens(name, as_plain(name, as_tokenized(name, code))) == as_tokens(name, code)
    assert {code_in(f"Here:\n```{fence}\n{code}\n```\nDone.", name) for fence in language.fences} == {code}
    assert function_names(name, code) == ["area"]
    kind = "int" if language.typed else "any"
    assert [(each.name, each.type.kind) for each in parameters_of(name, code)] == [("w", kind), ("h", kind)]


@pytest.mark.parametrize("name", EXECUTABLE)
def test_a_program_is_built_once_and_run_on_each_input(name, options):
    pool = WorkerPool(name, options)

    def outputs(program):
        built = pool.build(LANGUAGES[name].programs.whole(program))
        return [built.run(stdin).result.stdout for stdin in (b"21\n", b"", b"-4")]

    assert pool.map(outputs, [DOUBLING[name]], "") == [["42", "0", "-8"]]
    assert LANGUAGES[name].error_rules


@pytest.mark.parametrize("name", EXECUTABLE)
def test_it_is_a_source_and_a_target_of_equivalence(name, options):
    source, right = SourceFunction(name, TALLIES[name]), TALLIES[name]
    (suite,) = Oracle(name, options).suites([source])
    assert (suite.coverage, [each.kind for each in suite.types]) == (1, ["list", "string"])
    python = SourceFunction("python", TALLIES["python"])
    (typed,) = Oracle("python", options).suites([python])
    candidates = [Candidate(python, typed, code) for code in (right, right.replace("777", "778"), right[:-9] + "(")]
    findings = Checker(name, options).check(candidates)
    assert [each.passed for each in findings] == [True, False, False]
    assert findings[2].category == "does not compile"
    assert Checker("python", options).check([Candidate(source, suite, TALLIES["python"])])[0].passed


@pytest.mark.parametrize("name", EXECUTABLE)
def test_typed_cases_and_test_code_judge_it(name, options):
    cases = CaseTests([TypedCase([2, 3], 6), TypedCase([-1, 7], -7)], SourceFunction(name, FUNCTIONS[name]))
    code = FUNCTIONS[name]
    candidates = [
        code,
        code.replace("w * h", "w + h"),
        code.replace("w * h", "w * absent"),
        code.replace("w * h", EXITS[name]),
    ]
    pool = WorkerPool(name, options)
    for tests in (cases, CodeTests(ASSERTIONS[name])):
        verdicts = pool.map(lambda each, tests=tests: tests.run(each, pool), candidates)
        assert [each.outcome for each in verdicts] == ["success", "failure", "error", "error"]
        assert verdicts[2].category in ("CantFindSymbol", "NameError", "ReferenceError")


@pytest.mark.parametrize("name", [name for name in EXECUTABLE if name in NEIGHBOURS])
def test_a_verdict_does_not_depend_on_the_programs_built_with_it(name, options):
    tests, code = CodeTests(ASSERTIONS[name]), FUNCTIONS[name]
    candidates = [
        code,
        code.replace("w * h", "w + h"),
        code[:-1],
        *(f"{each}\n{code}" for each in NEIGHBOURS[name]),
        f"{code} ",
    ]

    def verdicts(order, batch_size):
        pool = WorkerPool(name, options)
        pool.toolchain.batch_size = batch_size
        found = pool.map(lambda each: tests._verdict(each, pool), order)
        return {each: (verdict.outcome, verdict.category) for each, verdict in zip(order, found, strict=True)}

    alone = verdicts(candidates, 1)
    assert alone == verdicts(candidates, 32) == verdicts(candidates[::-1], 3)
    assert alone[code] == ("success", None)


def test_the_engine_names_a_language_only_in_that_languages_folder():
    """The commands are exempt: the demo and the probe are about particular tasks."""
    engine, quoted = Path(harness.__file__).parent, re.compile(f'"({"|".join(LANGUAGES)})"')
    files = [path for path in engine.rglob("*.py") if not {"api", "cli"} & set(path.relative_to(engine).parts)]
    named = {(path, name) for path in files for name in quoted.findall(path.read_text())}
    assert not {(path, name) for path, name in named if path.parent.name != name}
