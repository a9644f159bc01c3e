"""The programming languages. Each is a folder here, whose `__init__.py` has its record."""

from importlib import import_module
from pathlib import Path

from harness.languages.language import Language

LANGUAGES: dict[str, Language] = {
    path.parent.name: import_module(f"{__name__}.{path.parent.name}").LANGUAGE
    for path in sorted(Path(__file__).parent.glob("*/__init__.py"))
}
TRANSLATABLE = {name: language for name, language in LANGUAGES.items() if language.has("syntax")}
TOKENIZED = {name: language for name, language in LANGUAGES.items() if language.has_token_line}
EXECUTABLE = {name: language for name, language in LANGUAGES.items() if language.has("toolchain")}
SUFFIXES = {suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes}


def language_title(name: str) -> str:
    """Returns the name as people write it. A user's own task may be in a language that has no folder."""
    return LANGUAGES[name].title if name in LANGUAGES else name.replace("sharp", "#").title()
