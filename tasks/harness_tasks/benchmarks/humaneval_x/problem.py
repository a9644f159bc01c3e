"""One of HumanEval-X's problems in one language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from harness.judging.tests.asserts import CodeTests
from harness.languages import LANGUAGES, trees
from harness.languages.entry import function_names

_LIBRARY = re.compile(r"\bboost\b|\bopenssl\b|js-md5|\b(?:rand|md5|Regex)::")
_RUST_IMPORTS = re.compile(r"^use .*\n", re.MULTILINE)
_IMPORTS = {
    "python": "import collections, copy, datetime, functools, hashlib, heapq, itertools, math, re\n"
    "import statistics, string, sys\nfrom typing import *\nfrom collections import *\nimport numpy, numpy as np\n",
    "java": "import java.security.*;\n",
}
"""What the authors' runner or declarations import, beyond what every program here has."""


@dataclass(frozen=True)
class Problem:
    language: str
    declaration: str
    """The imports and helpers that a system is shown, and then the head of the function."""
    body: str
    prompt: str
    """The same with documentation. Its helpers can differ."""
    test: str

    @classmethod
    def of(cls, language: str, row: Mapping[str, Any]) -> Self:
        """Every Rust declaration imports three crates, and few use them. One in Python has a stray quote."""
        declaration = _RUST_IMPORTS.sub("", row["declaration"]) if language == "rust" else row["declaration"]
        declaration = re.sub(r'^ *"\n', "", declaration, flags=re.MULTILINE)
        return cls(language, declaration.strip("\n") + "\n", row["canonical_solution"], row["prompt"], row["test"])

    @property
    def solution(self) -> str:
        return (self.declaration + self.body).rstrip()

    @property
    def name(self) -> str:
        """That of the function whose head ends the declaration."""
        heads = re.findall(
            r"^ {0,4}(?:[\w<>\[\],:*& ]+ [*&]?)?(\w+) ?(?:= ?)?[(<](?=.*[:{,]\s*$|.*\)\s*\{?$)",
            self.declaration,
            re.MULTILINE,
        )
        return heads[-1] if heads else ""

    @property
    def needs_a_library(self) -> bool:
        return bool(_LIBRARY.search(self.solution + self.test))

    def tests(self) -> CodeTests:
        return _Tests(self.test, problem=self)

    @cached_property
    def helpers(self) -> dict[str, str]:
        """The functions that come with the problem, by name."""
        syntax, given = LANGUAGES[self.language].syntax, self.prompt + self.declaration
        found = (each for code in (self.prompt + self.body, self.solution) for each in syntax.callees(code))
        return {
            each.name: _definition(each.node)
            for each in found
            if each.name != self.name and re.search(rf"\b{each.name} ?[(=]", given)
        }


def _definition(function: trees.Node) -> str:
    is_assigned = function.parent and function.parent.type == "variable_declarator"
    return trees.text(function.parent.parent if function.parent and is_assigned else function)


@dataclass(frozen=True)
class _Tests(CodeTests):
    problem: Problem | None = None

    def completed(self, code: str) -> str:
        """A reply that is a whole function may lack the helpers that it, or the test, relies on."""
        assert self.problem
        language = self.problem.language
        own = function_names(language, code)
        helpers = "".join(f"\n{text}\n" for name, text in self.problem.helpers.items() if name not in own)
        if language == "java" and re.search(r"\bclass\b", code):
            return _IMPORTS[language] + re.sub(r"(\bclass\b[^{]*\{)", lambda head: head[0] + helpers, code, count=1)
        if language == "cpp":
            return helpers + code
        return _IMPORTS.get(language, "") + code + helpers
