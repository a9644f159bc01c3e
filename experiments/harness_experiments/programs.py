"""Generates small Java and Python functions with English summaries, as a data folder.

A program is a few random statements on two inputs. Its summary follows the statements, but has none of the names, and
calls every constant above 9 "a large number". No program is in two splits, or in both languages' training data, under
any names.
"""

import json
import random
import zipfile
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import Any

from harness.languages import LANGUAGES
from harness_tasks.benchmarks.sample.problems import script

# Java, Python and English. $u is either input, and $v the other one.
STATEMENTS = [
    ("$u = $v $op $a;", "$u = $v $op $a", "sets $u to $v $op $a"),
    ("$u = Math.$pick($u, $a);", "$u = $pick($u, $a)", "keeps the $pick of $u and $a"),
    ("if ($u $test $a) { $v += $b; }", "if $u $test $a:\n    $v += $b", "if $u is $test $a adds $b"),
    ("while ($u > $a) { $u -= $b; }", "while $u > $a:\n    $u -= $b", "while $u exceeds $a takes away $b"),
    ("for (int i = 0; i < $a; i++) { $u += i; }", "for i in range($a):\n    $u += i", "adds $a indices to $u"),
]
OPERATORS = {"op": ["+", "-", "*"], "test": ["<", ">", "=="], "pick": ["min", "max"]}
WORDS: dict[Any, str] = {"+": "plus", "-": "minus", "*": "times", "<": "below", ">": "over", "==": "exactly"}
WORDS |= {"min": "least", "max": "greatest"}
WORDS |= dict.fromkeys(range(10, 25), "a large number")
FUNCTION_NAMES = ["solve", "compute", "calc", "find", "process", "evaluate", "apply", "run"]
VARIABLES = "abcdghjkmnpqrstw"
INPUTS = [[x, y] for value in range(-3, 28) for x, y in ((value, value), (value, 40), (40, value), (value, 1 - value))]


def statement(rng: random.Random) -> tuple[str, str, str]:
    slots: dict[str, Any] = {name: rng.choice(choices) for name, choices in OPERATORS.items()}
    slots |= {"a": rng.randint(1, 24), "b": rng.randint(1, 24)} | dict(
        zip("uv", rng.sample(["$x", "$y"], 2), strict=True)
    )
    said = {name: WORDS.get(value, value) for name, value in slots.items()}
    java, python, english = map(Template, rng.choice(STATEMENTS))
    return java.substitute(slots), python.substitute(slots), english.substitute(said)


def programs(rng: random.Random) -> Iterator[dict[str, str]]:
    """An endless stream of distinct programs."""
    seen = set()
    while True:
        java, python, english = zip(*(statement(rng) for _ in range(rng.randint(1, 3))), strict=True)
        sign = rng.choice("+-")
        if (python, sign) in seen:
            continue
        seen.add((python, sign))
        names = {"f": rng.choice(FUNCTION_NAMES), **dict(zip("xy", rng.sample(VARIABLES, 2), strict=True))}
        texts = {
            "java": " ".join(["static int $f(int $x, int $y) {", *java, f"return $x {sign} $y; }}"]),
            "python": "\n  ".join(["def $f($x, $y):", *python, f"return $x {sign} $y"]),
            "english": " , ".join(
                ["given $x and $y", *english, f"gives their {'sum' if sign == '+' else 'difference'}"]
            ),
        }
        yield {language: Template(text).substitute(names) for language, text in texts.items()}


def write(folder: Path, seed: int, train: int = 3000, valid: int = 50, test: int = 200) -> Path:
    stream = programs(random.Random(seed))

    def take(count: int) -> list[Any]:
        return [next(stream) for _ in range(count)]

    (folder / "transcoder").mkdir(parents=True)
    with zipfile.ZipFile(folder / "transcoder/transcoder_evaluation_gfg.zip", "w") as archive:
        for split, parallel in {"test": take(test), "valid": take(valid)}.items():
            for language, suffix in (("java", "java"), ("python", "py")):
                lines = []
                for number, program in enumerate(parallel):
                    id, code = f"{split.upper()}_{number}", program[language]
                    lines.append(f"{id} | {LANGUAGES[language].syntax.tokenize(code)}\n")
                    archive.writestr(f"{language}/{id}.{suffix}", script(language, code, INPUTS))
                (folder / f"transcoder/transcoder_{split}.{language}.tok").write_text("".join(lines))
    for split, count in (("valid", valid), ("train", train)):
        for language in ("java", "python"):
            rows = [{"code": each[language], "docstring_tokens": each["english"].split()} for each in take(count)]
            (folder / "codexglue" / language).mkdir(parents=True, exist_ok=True)
            (folder / f"codexglue/{language}/{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder
