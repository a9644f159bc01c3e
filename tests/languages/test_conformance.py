"""What every language must do. A new one needs only its row of FUNCTIONS here."""

import re
from pathlib import Path

import pytest

import harness
from harness.core import ExecutionOptions
from harness.judging.pool import WorkerPool
from harness.languages import LANGUAGES, SUFFIXES, TRANSLATABLE, trees
from harness.languages.calls import calls_in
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
    "ruby": "def area(w, h)\n  w * h\nend",
}
DOUBLING = {
    "cpp": "#include <bits/stdc++.h>\nint main() { int n = 0; std::cin >> n; std::cout << 2 * n; }",
    "java": "class TestScript { public static void main(String[] a) { var in = new java.util.Scanner(System.in); "
    "System.out.print(in.hasNextInt() ? 2 * in.nextInt() : 0); } }",
    "python": "print(2 * int(sys.stdin.read() or 0), end='')",
}
"""For a language with a toolchain: a program that prints twice the number on its input, or 0."""
EXECUTABLE = [name for name, language in LANGUAGES.items() if language.has("toolchain")]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    return ExecutionOptions(tmp_path_factory.mktemp("cache"), workers=1)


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
    base = "int" if language.typed else None
    assert [(each.name, each.base) for each in parameters_of(name, code)] == [("w", base), ("h", base)]


@pytest.mark.parametrize("name", EXECUTABLE)
def test_a_program_is_built_once_and_run_on_each_input(name, options):
    pool = WorkerPool(name, options)

    def outputs(program):
        built = pool.build(program)
        return [built.run(stdin).result.stdout for stdin in (b"21\n", b"", b"-4")]

    assert pool.map(outputs, [DOUBLING[name]], "") == [["42", "0", "-8"]]
    assert LANGUAGES[name].error_rules


@pytest.mark.parametrize("name", [name for name in EXECUTABLE if LANGUAGES[name].has("driver")])
@pytest.mark.parametrize("checked", [False, True])
def test_its_driver_calls_a_function(name, options, checked):
    pool, program = (
        WorkerPool(name, options),
        LANGUAGES[name].driver.program(FUNCTIONS[name], [], [[2, 3], [-1, 7]], checked),
    )
    (execution,) = pool.map(lambda each: pool.build(each).run(), [program], "")
    assert [call.result for call in calls_in(execution.result.stdout)] == [6, -7]


def test_the_engine_names_a_language_only_in_that_languages_folder():
    """The commands are exempt: the demo and the probe are about particular tasks."""
    engine, quoted = Path(harness.__file__).parent, re.compile(f'"({"|".join(LANGUAGES)})"')
    files = [path for path in engine.rglob("*.py") if not {"api", "cli"} & set(path.relative_to(engine).parts)]
    named = {(path, name) for path in files for name in quoted.findall(path.read_text())}
    assert not {(path, name) for path, name in named if path.parent.name != name}
