"""What the languages with braces share: their tokens, and a layout made from braces."""

import re
from collections.abc import Iterable

from harness.languages import tokens
from harness.languages.entry import ENTRY_NAME

_PROTECTED = ("//", "/*", "*/", '"""', r"\n", r"\r", r"\'", r"\"", ";", "{", "}")
_TOKEN = re.compile(
    r"(?P<comment>//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))"
    r'|(?P<literal>"""(?s:\\.|(?!""").)*+(?:""")?' + r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
    rf"|{tokens.NUMBER}|{tokens.WORD}|\.\.\.|->|::|\+\+|--|&&|\|\||(?:>>>|>>|<<|[-+*/%&|^<>=!])=?|\S"
)
_SENTENCE_NEXT = re.compile(r"[^\n]*\n\s*[A-Z][\w',]* [^\n;{}=]*[.:!?][ \t]*(?:\n|$)")
_DECLARATION = r"(?:[\w:.<>,\[\]*&]+[ \t]+){1,12}[*&]*\w+[ \t]*"


def code_start(openers: str) -> re.Pattern[str]:
    """A line that opens with one of these, begins a function's head, or ends as only code does."""
    head = rf"{_DECLARATION}\([^\n`]{{0,400}}(?:[,(]|\)[ \t]*\n\s*\{{|\{{.*)"
    return re.compile(rf"^[ \t]*+(?://|/\*|{openers}|(?:{head}|[^\n`]*[;{{])[ \t]*(?://.*)?$)", re.MULTILINE)


def raw_tokens(code: str) -> list[str]:
    """Returns the tokens without comments, and with each literal whole."""
    return [match[0] for match in _TOKEN.finditer(code) if not match["comment"]]


def lex(code: str) -> list[str]:
    return [tokens.cut_literal(token, _PROTECTED) if token[0] in "'\"" else token for token in raw_tokens(code)]


def detokenize(line: str) -> str:
    lines: list[str] = []
    statement: list[str] = []
    depth = parentheses = 0

    def end_line() -> None:
        if statement:
            lines.append("    " * min(max(depth, 0), 20) + tokens.joined(statement))
            statement.clear()

    for token in tokens.restored(line):
        parentheses += (token == "(") - (token == ")")
        if token == "}" and not parentheses:
            end_line()
            depth -= 1
        statement.append(token)
        if token in (";", "{", "}") and not parentheses:
            end_line()
            depth += token == "{"
    end_line()
    return "\n".join(lines)


def without_closing_prose(text: str) -> str:
    """Ends at the last line that closes every brace and comes before any sentence, unless the code is cut off."""
    depth, end = 0, len(text)
    for match in _TOKEN.finditer(text):
        depth += (match[0] == "{") - (match[0] == "}")
        line_ends = not text[match.end() : match.end() + 200].partition("\n")[0].partition("//")[0].strip()
        if depth <= 0 and match[0] in ("}", ";") and line_ends:
            end = match.end()
            if _SENTENCE_NEXT.match(text, end):
                break
    return text[:end] if depth <= 0 else text


def first_call(lexed: Iterable[str]) -> str:
    """Guesses a function's name in code that is too broken to parse: it is the token before the first bracket."""
    before = ENTRY_NAME
    for token in lexed:
        if token == "(":
            break
        before = token
    return before if before.isidentifier() else ENTRY_NAME


def spaced(raw: Iterable[str]) -> str:
    """Returns tokens on one line, with each string cut into tokens as the other languages' are."""
    return " ".join(
        tokens.cut_literal(token, _PROTECTED) if re.search(r"""["'`\s]""", token) else token for token in raw
    )


def up_to_the_closing_brace(head: str, body: str) -> str:
    """Returns the body as far as it closes the head's last brace, and then closes the others, such as a class's."""
    opened, depth = raw_tokens(head).count("{") - raw_tokens(head).count("}"), min(head.count("{"), 1)
    for match in _TOKEN.finditer(body):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] == "}" and depth <= 0:
            return body[: match.end()] + "\n}" * (opened - 1)
    return body
