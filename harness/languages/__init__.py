"""What the harness knows about the text of each programming language. Nothing here runs code."""

import re
from collections.abc import Collection
from typing import Protocol

from harness.languages import cpp, java, python, tokens
from harness.languages.errors import Rule

_DIRECTIVE = re.compile(r"^[ \t]*+(#(?:.*\\\n)*.*)", re.MULTILINE)


class Language(Protocol):
    FENCES: tuple[str, ...]
    """How a Markdown code block names the language."""
    CODE_START: re.Pattern[str]
    """Matches a line that begins code rather than prose."""
    ERROR_RULES: list[Rule]

    def tokenize(self, code: str) -> str: ...

    def regroup(self, tokens: list[str]) -> list[str]:
        """Splits tokens as the released functions do, where the language leaves a choice."""

    def detokenize(self, line: str) -> str: ...

    def without_closing_prose(self, text: str) -> str: ...

    def function_names(self, code: str) -> list[str]: ...

    def program(self, script: str, code: str, names: Collection[str]) -> str:
        """The test script with the candidate in place. `names` are what its entry function is likely called."""

    def retry_program(self, script: str, code: str, names: Collection[str]) -> str | None:
        """The same with arguments converted to the candidate's types, where that is defined and makes a difference."""

    def reference_program(self, script: str) -> str:
        """The test script with its own reference as the candidate."""


LANGUAGES: dict[str, Language] = {"java": java, "python": python, "cpp": cpp}


def as_source(language: str, code: str) -> str:
    """In the form that the built-in tasks have, where the language has one. A directive keeps a line of its own."""
    if language not in LANGUAGES:
        return code.strip()
    parts = _DIRECTIVE.split(code) if language == "cpp" and not tokens.is_tokenized(code) else [code]
    lines = (part.strip() if place % 2 else " ".join(as_tokens(language, part)) for place, part in enumerate(parts))
    return "\n".join(filter(None, lines))


def as_plain(language: str, code: str) -> str:
    if language not in LANGUAGES:
        return code
    parts = _DIRECTIVE.split(code) if language == "cpp" and "\n" in code.strip() else [code]
    if not all(tokens.is_tokenized(part) for part in parts[::2] if part.strip()) or not "".join(parts[::2]).strip():
        return code
    lines = (part if place % 2 else LANGUAGES[language].detokenize(part.strip()) for place, part in enumerate(parts))
    return "\n".join(filter(None, lines))


def as_tokens(language: str, code: str) -> list[str]:
    """The same tokens for a function, however it is spaced and whether or not it is tokenized."""
    if language not in LANGUAGES:  # A user's own task may be in any.
        return re.findall(r"\w+|\S", code)
    if not tokens.is_tokenized(code):
        return LANGUAGES[language].tokenize(as_plain(language, code)).split()
    line = tokens.respace(code).split()
    return line if "NEW_LINE" in line else LANGUAGES[language].regroup(line)  # Python's tokens stay Python's.
