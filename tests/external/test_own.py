"""A user's own programs, functions and data."""

import json
import sys
from pathlib import Path

import psutil
import pytest

import harness
from harness_tasks.benchmarks.sample import summaries
from harness_tasks.sources import Sample
from tests.baselines.test_systems import brief


def run(system, task="ruby-summ", limit=6, **settings):
    return harness.run(system, task, settings=settings, limit=limit, data_dir=Sample())


def program(code, *arguments):
    Path("tool.py").write_text(f"import json, pathlib, sys, time\n{code}")
    return " ".join([f"command:{sys.executable} -S tool.py", *arguments])


def test_a_command_gets_plain_code_as_input_and_as_a_file():
    code = "text = input(); assert text in open(sys.argv[1]).read(); print(*sys.argv[2:], text)"
    row = run(program(code, "{file}", "{target}", "'$(echo a); b'"), "java-to-python").rows()[0]
    assert row["prediction"] == "python $(echo a); b static int digitSum(int n) {"


def test_a_command_can_take_batches_and_give_ranked_lists():
    code = "for line in (x := list(sys.stdin)): print(json.dumps([json.loads(line)['language'], str(len(x))]))"
    rows = run(program(code), jsonl=True, batch_size=4, concurrency=2).rows()
    assert [row["prediction"] for row in rows] == [["ruby", "4"]] * 4 + [["ruby", "2"]] * 2


@pytest.mark.parametrize(
    ("fault", "message"), [("sys.exit('no good')", "exited with 1: no good"), ("time.sleep(60)", "took over")]
)
def test_a_failed_call_is_repeated_or_on_request_wrong(fault, message):
    first = summaries.pairs("ruby", "test")[0][0]
    failing = f"{first!r} in input() and not pathlib.Path('mended').exists()"
    code = f"open('calls', 'a').write('.')\nif {failing}: {fault}\nprint('ok')"
    assert "failed calls counted as wrong (1)" in run(program(code), failures="wrong", timeout=1).notes
    with pytest.raises(harness.HarnessError, match=message):
        run(program(code), timeout=1)
    Path("mended").touch()
    assert {row["prediction"] for row in run(program(code), timeout=1).rows()} == {"ok"}
    assert len(Path("calls").read_text()) == 6 + 6 + 1
    assert not [each for each in psutil.Process().children(recursive=True) if "tool.py" in each.cmdline()]


def test_a_plugin_is_told_its_task_resumes_and_is_rerun_when_edited():
    code = """import pathlib
def mine(sources, task, train, word="a"):
    calls = pathlib.Path("calls")
    calls.write_text(calls.read_text() + ".")
    if calls.read_text() == "..":
        raise KeyError("once")
    return [f"{word} {task.language} {len(train)}"] * len(sources)
"""
    Path("mine.py").write_text(code)
    Path("calls").touch()
    with pytest.raises(harness.HarnessError, match=r"mine\.py, line 6: KeyError"):
        run("mine.py:mine", batch_size=2)
    assert {row["prediction"] for row in run("mine.py:mine", batch_size=2).rows()} == {"a ruby 160"}
    assert Path("calls").read_text() == "...."
    Path("mine.py").write_text(code.replace('"a"', '"b"'))
    assert run("mine.py:mine").rows()[0]["prediction"] == "b ruby 160"


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        ("def f(sources): return 'text'", {"system": "p.py:f"}, "one prediction for each"),
        ("def f(sources): return [1] * len(sources)", {"system": "p.py:f"}, "must be text"),
        ("def f(:", {"system": "p.py:f"}, "SyntaxError"),
        ("", {"system": "p.py:f"}, "not a function"),
        ("", {"system": "absent.py:f"}, "does not exist"),
        ("", {"system": "owner/model"}, "write hf:owner/model"),
        ("", {"system": "openai"}, "openai:MODEL"),
        ("", {"system": "command:no-such-program"}, "not found"),
        ("", {"system": "rules"}, "cannot do ruby-summ"),
        ("", {"system": "hf:.", "settings": {"template": "typo.txt"}}, "must have {source}"),
        ("def f(prediction, reference): return 7", {"metrics": ["p.py:f"]}, "from 0 to 1"),
        ("def bleu(prediction, reference): return 1", {"metrics": ["p.py:bleu"]}, "cannot be named"),
        ("def f(split): return [{'code': 'x'}]", {"task": "p.py:f"}, "train row 1 needs text"),
        ("", {"task": "absent.jsonl"}, "does not exist"),
    ],
)
def test_mistakes_are_named(code, options, message):
    Path("p.py").write_text(code)
    with pytest.raises(harness.HarnessError, match=message):
        harness.run(**{"system": "name", "task": "ruby-summ"} | options, data_dir=Sample())


ROWS = [("function a(x)\n  return x, 1 end", "Gives é back"), ('function b() print("b") end', "Prints b")]
CSV = 'code,summary\n"function a(x)\n  return x, 1 end",Gives é back\n"function b() print(""b"") end",Prints b\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("lua.csv", CSV),
        (
            "Lua.CSV",
            "\ufeffMy data\n"
            + CSV.replace("code,summary", "Code;Summary").replace('",', '";').replace("\n", "\r\n")
            + ";\r\n",
        ),
        ("lua.jsonl", "\n\n".join(json.dumps({"Source": code, "docstring": summary}) for code, summary in ROWS)),
        (
            "lua/test.jsonl",
            "\n".join(
                json.dumps({"code_tokens": code.split(), "code": "x", "reference": summary}) for code, summary in ROWS
            ),
        ),
    ],
)
def test_a_task_from_a_file_as_people_save_it(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode())
    result = harness.score([summary for _, summary in ROWS], Path(name).parts[0])
    assert (result.language, result.scores, result.official) == ("lua", {"smoothed_bleu": 100}, False)
    assert [row["source"] for row in result.rows()] == [" ".join(code.split()) for code, _ in ROWS]
    assert result.system in harness.leaderboard(Path(name).parts[0]).format()


def test_no_system_sees_a_summary_that_is_in_the_code():
    row = {
        "code": 'def f():\n    """Gives the\n    # answer, 42."""\n    return 42',
        "docstring": "Gives the answer, 42.",
    }
    Path("python-summ.jsonl").write_text(json.dumps(row))
    result = harness.run("name", "python-summ.jsonl")
    assert (result.task, result.rows()[0]["source"]) == ("own-python-summ", "def f ( ) : return 42")


DOCUMENTED = {
    "python": 'def rate(a):\n    """Works Out the Rate.\n\n    A quotient\n    """\n    return a / 2',
    "java": "/** Works out the rate.\n * @return quotient */\nint rate(int a) {\n  return a / 2;\n}",
    "ruby": "# Works out the\n# rate. A quotient.\ndef rate(a)\n  a / 2\nend",
    "go": "// Works out the rate.\n// A quotient.\nfunc rate(a int) int {\n\treturn a / 2\n}",
    "javascript": "/* Works out the rate: a quotient */\nfunction rate(a) {\n  return a / 2;\n}",
    "php": "/**\n * Works out the rate.\n * quotient\n */\nfunction rate($a) {\n  return $a / 2;\n}",
}


@pytest.mark.parametrize("language", DOCUMENTED)
def test_a_system_sees_no_documentation_and_the_same_form_as_in_apply(language):
    code, file = DOCUMENTED[language], Path("code")
    Path("own.jsonl").write_text(json.dumps({"language": language, "code": code, "summary": "works out the rate ."}))
    Path("echo.py").write_text("def f(sources): return sources")
    source = harness.run("echo.py:f", "own.jsonl").rows()[0]["source"]
    assert "/ 2" in source
    assert not {"works", "quotient"} & set(source.lower().split())
    file.write_text({"java": "class A {{\n{}\n}}", "php": "<?php\n{}"}.get(language, "{}").format(code))
    assert harness.apply("echo.py:f", file, language=language)[0].text == source


def test_a_comment_between_an_annotation_and_its_method_is_documentation():
    code = "@Override\n/** A quotient. */\nint rate(int a) { /* Rounds. */ return a / 2; }"
    Path("own.jsonl").write_text(json.dumps({"language": "java", "code": code, "summary": "works out the rate ."}))
    source = harness.run("name", "own.jsonl").rows()[0]["source"]
    assert source == "@ Override int rate ( int a ) { /* Rounds. */ return a / 2 ; }"


def test_directives_keep_their_lines():
    code = "#include <cmath>\n#define TWICE(x) (2 * (x))\nint f(int a) {\n    return TWICE(a);\n}"
    row = {"language": "cpp", "target_language": "python", "code": code, "translation": "def f(a):\n    return 2 * a"}
    Path("own.jsonl").write_text(json.dumps(row))
    seen = harness.run("command:cat", "own.jsonl", metrics="bleu").rows()[0]["prediction"]
    assert seen.split("\n")[:2] == code.split("\n")[:2]


def test_a_translation_task_in_any_language():
    row = {"language": "C#", "target_language": "Rust", "source": "int F() => 1;", "translation": "fn f() -> i32 { 1 }"}
    Path("code-to-code.jsonl").write_text(json.dumps(row))
    result = harness.score(["Sure:\n```rust\nfn f()->i32{1}\n```"], "code-to-code.jsonl")
    assert result.scores == {"bleu": pytest.approx(100), "exact_match": 100, "codebleu": 100}
    assert "C# to Rust" in harness.leaderboard().format()
    assert harness.leaderboard().html("site").exists()


def test_a_seventh_language_gets_an_adapter_and_joins_the_fusion():
    rows = [
        {"code": code, "summary": summary, "split": split}
        for split in ("train", "test")
        for code, summary in summaries.pairs("ruby", split)
    ]
    Path("crystal.jsonl").write_text("\n".join(map(json.dumps, [*rows, rows[-1] | {"split": "train"}])))
    result = harness.run("advfusion", "crystal.jsonl", preset="tiny", settings=brief("advfusion"), data_dir=Sample())
    assert harness.attention(result)[0].adapters == ["ruby", "javascript", "go", "python", "java", "php", "crystal"]
    own = [(data.split, data.examples + data.removed) for data in result.training_data if data.language == "crystal"]
    assert own == [("train", 144), ("valid", 17)]
