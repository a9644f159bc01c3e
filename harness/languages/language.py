"""What the harness knows about a programming language, and the modules that its folder may have."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from harness.languages.classes import Class
    from harness.languages.entry import Callee, Entry
    from harness.languages.errors import Rule
    from harness.languages.tracing import Tracer
    from harness.sandbox.toolchain import Toolchain


class Syntax(Protocol):
    """A language's `syntax.py`, which makes it a source and a target of translation."""

    CODE_START: re.Pattern[str]
    """Matches a line that begins code rather than prose."""

    def tokenize(self, code: str) -> str:
        """Returns the code's tokens, separated by spaces."""

    def without_closing_prose(self, text: str) -> str: ...

    def callees(self, code: str) -> list["Callee"]:
        """Returns the functions of a candidate that a test could call."""


class TokenLine(Protocol):
    """What `syntax.py` also has if the language's tokens are TransCoder's one-line format."""

    def regroup(self, tokens: list[str]) -> list[str]:
        """Splits tokens as TransCoder's functions do, where the language leaves a choice."""

    def detokenize(self, line: str) -> str: ...


class Programs(Protocol):
    """A language's `programs.py`, which makes a toolchain's program of code that is more than a function."""

    def whole(self, code: str) -> str:
        """Returns a program that reads its standard input and prints. It fails by its exit status."""

    def with_test(self, code: str, test: str, ending: str) -> str:
        """Returns a program that runs test code on the code, and prints `ending` if that passes."""


class Classes(Protocol):
    """A language's `classes.py`, for the user's own files."""

    def classes(self, code: str) -> Iterator["Class"]: ...

    def program(self, code: str, owner: "Class", methods: Sequence["Callee"], prelude: str, traced: bool) -> str:
        """Returns a driver's program for sequences of calls to these methods."""

    def bundled(self, path: Path) -> tuple[str, str]:
        """Returns a file's code with what it needs from the files around it, and a prelude."""


class Driver(Protocol):
    """A language's `driver.py`, which calls a function on inputs that belong to no language."""

    TRACER: type["Tracer"]

    def program(self, code: str, entry: "Entry", prelude: str = "", traced: bool = False) -> str:
        """Returns a program that calls the function on each input that it reads, and reports each call."""

    def encode(self, inputs: Sequence[Sequence[Any]], again: bool = False) -> bytes:
        """Returns that program's input. With `again`, whatever the language leaves to chance turns out differently."""

    def variants(self, code: str) -> list[tuple[str, str | None]]:
        """Returns rewritings that change only what another language need not share, each with its event.

        That is `rounding` for single precision, say, and None for what is not even defined, as a hash table's order.
        """

    def constant(self, name: str, value: float) -> str:
        """Returns a constant's definition, for a prelude."""


@dataclass(frozen=True)
class Language:
    """The facts that need no import. The modules beside a language's record are loaded on first use."""

    name: str
    """Also of its folder and, after `tree_sitter_`, of its grammar's package."""
    title: str
    suffixes: tuple[str, ...]
    fences: tuple[str, ...]
    """How a Markdown code block names it."""
    function_nodes: tuple[str, ...]
    """The grammar's node types that define a function."""
    anonymous_function_nodes: tuple[str, ...] = ()
    """Those that may take their name from what they are assigned to."""
    scope_nodes: tuple[str, ...] = ()
    """Classes and namespaces."""
    wrapper_nodes: tuple[str, ...] = ()
    """What may stand around a definition, such as its decorators."""
    grammar_function: str = "language"
    frames: tuple[str, ...] = ()
    """What a bare function may need around it in order to parse, as format strings."""
    telltale: str | None = None
    """A pattern that is common in this language's functions, and rare in the others'."""
    ignored_modifier: str | None = None
    """A first token that BLEU and exact match leave out, as the papers' scripts do."""
    has_token_line: bool = False
    """Whether its code is stored in TransCoder's one-line format."""
    typed: bool = True
    """Whether parameters declare their types."""
    indented: bool = False
    """Whether indentation makes its blocks."""
    has_docstrings: bool = False
    has_directives: bool = False
    """Whether a line that starts with # is code that must keep its line."""
    has_tuple_assignment: bool = False

    def has(self, module: str) -> bool:
        return Path(__file__).with_name(self.name).joinpath(f"{module}.py").exists()

    @cached_property
    def syntax(self) -> Syntax:
        return self._module("syntax")

    @cached_property
    def token_line(self) -> TokenLine:
        return self._module("syntax")

    @cached_property
    def toolchain(self) -> type["Toolchain"]:
        return self._module("toolchain").TOOLCHAIN

    @cached_property
    def error_rules(self) -> Sequence["Rule"]:
        return self._module("errors").RULES

    @cached_property
    def programs(self) -> Programs:
        return self._module("programs")

    @cached_property
    def classes(self) -> Classes:
        return self._module("classes")

    @cached_property
    def driver(self) -> Driver:
        return self._module("driver")

    def _module(self, name: str) -> Any:
        return import_module(f"{__package__}.{self.name}.{name}")
