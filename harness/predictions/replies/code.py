"""The code in a reply."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import cached_property

from harness.languages import LANGUAGES, TRANSLATABLE, tokens, trees
from harness.languages.functions import Function, functions_of
from harness.predictions.replies.markdown import Block, blocks
from harness.predictions.replies.markup import (
    LANGUAGE_NAMES,
    LONGEST_ANSWER,
    final_answer,
    joined_subwords,
    json_answer,
    tagged,
)

_MOST_BLOCKS = 20
_NOT_CODE = ("bash", "sh", "shell", "console", "output", "json", "xml")
_DEMONSTRATION = re.compile(r"main|_*(?:run_?)?(?:test|demo|example)s?(?:[_A-Z\d].*)?")
_NO_BODY = re.compile(r"[\s{}]*+(?:pass|\.\.\.|(?:#|//).*+)?[\s{}]*+")
# A grammar takes a word alone on the first line, which was a fence's label or a chat's role, for an expression.
_STRAY_LABEL = re.compile(rf"\A(?:assistant|{LANGUAGE_NAMES})\n+(?=\S)", re.IGNORECASE)
_IMPORT = re.compile(r"^(?:import|from|using|# *include)\b.*", re.MULTILINE)


def code_in(reply: str, language: str) -> str:
    """Returns the code, still tokenized if it was. A reply that is a program is kept whole, so no guess harms it."""
    whole = _Snippet(language, reply[:LONGEST_ANSWER])
    if not tokens.is_tokenized(whole.code) and whole.is_program:
        return whole.code
    text = joined_subwords(final_answer(reply))
    if (answer := json_answer(text)) is not None:
        text = answer
    answer_only = _Snippet(language, text)
    if answer_only.is_program:
        return answer_only.code
    found = _code_blocks(text)[-_MOST_BLOCKS:]
    if not found and tokens.is_tokenized(text):
        return answer_only.code
    if language in TRANSLATABLE:
        found = [part for block in found or [Block("paragraph", text)] for part in _without_prose(block, language)]
    return _assembled(found, language) if found else answer_only.code


class _Snippet:
    def __init__(self, language: str, code: str) -> None:
        self.language = language
        self.code = _STRAY_LABEL.sub("", textwrap.dedent(re.sub(r"\r\n?", "\n", code)).strip("\n"))

    @cached_property
    def tree(self) -> trees.Tree:
        return trees.parse(self.language, self.code)

    @cached_property
    def functions(self) -> list[Function]:
        """The functions with a body, other than tests and examples of use."""
        found = functions_of(self.language, self.tree.root_node)
        bodies = ((each, trees.field(each.node, "body")) for each in found)
        return [each for each, body in bodies if not (_NO_BODY.fullmatch(body) or _DEMONSTRATION.fullmatch(each.name))]

    @property
    def names(self) -> set[str]:
        return {function.name for function in self.functions}

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.code))

    @property
    def is_program(self) -> bool:
        """Whether it parses and has a function. A grammar may take a tag such as [CODE] for an expression."""
        if self.language not in TRANSLATABLE or re.match(r"\s*\[\w+\]\n", self.code):
            return False
        return not self.tree.root_node.has_error and bool(self.functions)

    def without(self, names: set[str]) -> "_Snippet":
        edits = [(each.node.start_byte, each.node.end_byte, "") for each in self.functions if each.name in names]
        return _Snippet(self.language, trees.edited(self.code, edits))


def _code_blocks(text: str) -> list[Block]:
    """Fenced blocks, inside the answer's tags if those hold any, or else the contents of the tags."""
    parts = tagged(text)
    for texts in (parts, [text]):
        if fenced := [block for each in texts for block in blocks(each) if block.kind == "fence"]:
            answers = ((block, json_answer(block.text)) for block in fenced)
            return [block if answer is None else Block("fence", answer) for block, answer in answers]
    return [Block("paragraph", json_answer(part) or part) for part in parts]


def _without_prose(block: Block, language: str) -> Iterator[Block]:
    """Text that had no fence is cut into its stretches of code."""
    syntax = LANGUAGES[language].syntax
    text = block.text
    if block.kind == "fence" or tokens.is_tokenized(text) or _Snippet(language, text).is_program:
        yield block
        return
    for _ in range(_MOST_BLOCKS):
        if not (start := syntax.CODE_START.search(text)):
            return
        code = syntax.without_closing_prose(text[start.start() :])
        yield block._replace(text=code)
        text = text[start.start() + max(len(code), 1) :]


def _assembled(found: Sequence[Block], language: str) -> str:
    """The last block that defines a function, with whatever it needs from the others, and they from it."""
    own = LANGUAGES[language].fences if language in LANGUAGES else (language,)
    foreign = {*_NOT_CODE, *(name for each in LANGUAGES.values() for name in each.fences)} - {*own}
    labelled = [block for block in found if block.label in own]
    if language not in TRANSLATABLE:  # With no parser, the longest is the likeliest to be the translation.
        return _Snippet(language, max(reversed(labelled or found), key=lambda block: len(block.text)).text).code
    for choice in (labelled, [block for block in found if block.label not in foreign], found):
        snippets = [_Snippet(language, block.text) for block in choice]
        if defining := [each for each in snippets if each.functions]:
            return _with_its_parts(snippets, defining)
    return _Snippet(language, (labelled or found)[0].text).code


def _with_its_parts(snippets: Sequence[_Snippet], defining: Sequence[_Snippet]) -> str:
    final = defining[-1]
    if not final.is_program and len(defining) > 1 and len(final.code) < len(defining[-2].code) / 2:
        final = defining[-2]  # The last is a fragment, quoted in an explanation or cut short.
    parts = [final]
    for earlier in reversed(snippets[: snippets.index(final)]):
        defined, used = (set[str]().union(*(getattr(part, name) for part in parts)) for name in ("names", "words"))
        rest = earlier.without(defined)
        if earlier.tree.root_node.has_error:
            continue
        calls_it = bool(rest.words & defined)
        if rest.names & used or (rest.functions and calls_it) or not (earlier.functions or calls_it):
            parts.insert(0, rest)  # A helper, its caller, or imports and constants.
        elif not any(_IMPORT.search(part.code) for part in parts) and (imports := _IMPORT.findall(earlier.code)):
            parts.insert(0, _Snippet(final.language, "\n".join(imports)))  # A correction seldom repeats them.
    return "\n\n".join(part.code for part in parts)
