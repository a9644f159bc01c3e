"""The code of a user's own task, in the form that systems are shown it: as `apply` would, and with no documentation."""

import re
import textwrap
from collections.abc import Iterator
from itertools import islice

from harness.languages import LANGUAGES, tokens, trees
from harness.languages.functions import functions_of, undocumented_tokens
from harness.support.text import one_line

_LEAKED_WORDS = 3
_COMMENT = r"""/\*(?s:.*?)\*/|--\[\[(?s:.*?)\]\]|\(\*(?s:.*?)\*\)|\{-(?s:.*?)-\}|\"\"\"(?s:.*?)\"\"\""""
_COMMENT_LINES = r"(?:^[ \t]*+(?://|#(?![\[!]|include|define)|--|;;|%).*+\n)++"
_LEADING_COMMENTS = re.compile(rf"\A(?:\s*+(?:{_COMMENT}|{_COMMENT_LINES}))*+", re.MULTILINE)
_ANY_COMMENT = re.compile(rf"{_COMMENT}|{_COMMENT_LINES}|'''(?s:.*?)'''", re.MULTILINE)
_DOCSTRING = re.compile(r"""(?<=:) [rRuU]?(\"\"\"|''').*?\1""")


def without_documentation(language: str, code: str, summary: str) -> tuple[str, bool]:
    """Returns the source that a summarizer reads, and whether its summary had to be cut out of it."""
    code = re.sub(r"\r\n?", "\n", code)
    leaks = _found(summary, code) is not None
    if leaks:  # The rest of a comment that holds the summary says the same again.
        code = _ANY_COMMENT.sub(lambda comment: "" if _is_note(language, comment[0], summary) else comment[0], code)
    if tokens.is_tokenized(code):
        source = _DOCSTRING.sub("", code) if _has_docstrings(language) else code
    else:
        source = _parsed(language, code) or _LEADING_COMMENTS.sub("", code)
    # Outside a comment or a string, the same words are code: `return self.name` is not "Return self name".
    while (
        leaks
        and (span := _found(summary, source))
        and not re.search(r"[.(\[=]", source[span[0] : span[1]].replace(". ", ""))
    ):
        source = f"{source[: span[0]]} {source[span[1] :]}"
    return one_line(source), leaks


def _has_docstrings(language: str) -> bool:
    return language in LANGUAGES and LANGUAGES[language].has_docstrings


def _is_note(language: str, comment: str, summary: str) -> bool:
    """Whether a comment holds the summary. Docstrings are left to the parser, as a body may be only that."""
    return not (_has_docstrings(language) and comment[0] in "\"'") and _found(summary, comment) is not None


def _parsed(language: str, code: str) -> str | None:
    """Returns the tokens of its functions, or None for a language with no parser or for code with no function."""
    if language not in LANGUAGES:
        return None
    best = None
    for frame in ("{}", *LANGUAGES[language].frames):
        tree = trees.parse_file(language, frame.format(textwrap.dedent(code)))
        if not tree or not (functions := list(functions_of(language, tree.root_node))):
            continue
        if len(functions) == 1 and not tree.root_node.has_error:
            return functions[0].for_summary()
        best = best or tree  # A class, or a function that does not wholly parse.
    return best and " ".join(undocumented_tokens(language, best.root_node))


def _found(summary: str, code: str) -> tuple[int, int] | None:
    """Finds the summary's words, in order, in any case, and whatever comment marks stand between them."""
    words = [word.lower() for word in re.findall(r"\w+", summary)]
    if len(words) < _LEAKED_WORDS or not all(word in code.lower() for word in words[:8]):
        return None
    # A plain search takes linear time, where a pattern made of the words would not.
    before, found, _ = " ".join(["", *(match[0].lower() for match in _words(code)), ""]).partition(
        " ".join(["", *words, ""])
    )
    if not found:
        return None
    matches = list(islice(_words(code), before.count(" "), before.count(" ") + len(words)))
    return matches[0].start(), matches[-1].end()


def _words(code: str) -> Iterator[re.Match[str]]:
    return re.finditer(r"\w+", code)
