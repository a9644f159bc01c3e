"""TransCoder's format: a function as one line of tokens, with its literals cut into tokens too."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

NUMBER = r"0[xX][\w.]+|(?:\d[\d_]*\.?[\d_]*|\.\d+)(?:[eE][-+]?\d+)?\w*"
WORD = r"(?:[^\W\d]|\$)[\w$]*"

_MARKERS = {" ": "▁", "\n": "STRNEWLINE", "\t": "TABSYMBOL"}
_CHARACTERS = {marker: character for character, marker in _MARKERS.items()}
# A literal that is never closed takes the rest of the line, which keeps matching linear.
_LITERAL = r"""(?P<quote>\"\"\"|'''|"|')(?:\\ *[^ ]?|(?!(?P=quote))[^\\])*+(?P=quote)?"""
_OPERATOR = r"\.\.\.|->|::|\+\+|--|&&|\|\||(?:>>>|>>|<<|\*\*|//|[-+*/%&|^<>=!:])=?"
_TOKEN = re.compile(rf"(?P<literal>{_LITERAL})|{NUMBER}|{WORD}|{_OPERATOR}|\S")
_PUNCTUATION = frozenset("()[]{};,")
_KEYWORDS = frozenset(["if", "elif", "for", "while", "switch", "catch", "return", "in", "and", "or", "not"])


def cut_literal(literal: str, protected: Sequence[str]) -> str:
    """Spaces out a literal as mteval-v14's international tokenizer does, keeping each `protected` text whole."""
    marked = "".join(f" {_MARKERS[character]} " if character in _MARKERS else character for character in literal)
    parts = re.split(f"({'|'.join(map(re.escape, protected))})", marked)
    last = len(parts) - 1
    # A protected text acts on its neighbours as a word between spaces would.
    spaced = (
        part if index % 2 else _space_out((" " if index > 0 else "") + part + (" " if index < last else ""))
        for index, part in enumerate(parts)
    )
    return " ".join(filter(None, " ".join(spaced).split(" ")))


def _space_out(text: str) -> str:
    for pattern, spaced in ((r"[^N]P", "{} {} "), (r"P[^N]", " {} {}"), (r"S", " {} ")):
        kinds = "".join("L" if character == "\\" else unicodedata.category(character)[0] for character in text)
        pieces, done = [], 0
        for match in re.finditer(pattern, kinds):
            pieces += [text[done : match.start()], spaced.format(*text[match.start() : match.end()])]
            done = match.end()
        text = "".join(pieces) + text[done:]
    return text


def restored(line: str) -> Iterator[str]:
    """A tokenized line's tokens, with each literal whole again."""
    for match in _TOKEN.finditer(line):
        yield "".join(_CHARACTERS.get(part, part) for part in match[0].split(" ")) if match["literal"] else match[0]


def respace(line: str) -> str:
    """Separates any tokens that a tokenized line runs together."""
    return " ".join(match[0] for match in _TOKEN.finditer(line))


def is_tokenized(code: str) -> bool:
    """Whether it is one line with NEW_LINE tokens, or with nearly all brackets and separators between spaces."""
    line = f" {code.strip()} "
    if "\n" in line:
        return False
    marks = [match for match in _TOKEN.finditer(line) if match[0] in _PUNCTUATION or match[0] == "NEW_LINE"]
    apart = sum(line[mark.start() - 1] == line[mark.end()] == " " for mark in marks)
    return any(mark[0] == "NEW_LINE" for mark in marks) or apart > 0.8 * len(marks)


def joined(tokens: Sequence[str]) -> str:
    """Returns one line of code, spaced much as a person would."""
    pieces = []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        call = token in ("(", "[") and (before in (")", "]") or before.isidentifier()) and before not in _KEYWORDS
        member = "." in (before, token) and not (before[0].isdigit() or token[0].isdigit())
        tight = call or before in ("(", "[") or token in (")", "]", ",", ";") or member
        pieces.append(token if tight or before + token in (">>", "<<") else f" {token}")
    return "".join(pieces)
