"""Code in its two forms: plain, and as TransCoder's line of tokens. Each function here takes either."""

import re

from harness.languages import TOKENIZED, TRANSLATABLE, tokens

_DIRECTIVE = re.compile(r"^[ \t]*+(#(?:.*\\\n)*.*)", re.MULTILINE)


def as_tokenized(language: str, code: str) -> str:
    """Returns the line of tokens, if the language has that form. A directive keeps a line of its own."""
    if language not in TOKENIZED:
        return code.strip()
    has_directives = TOKENIZED[language].has_directives and not tokens.is_tokenized(code)
    parts = _DIRECTIVE.split(code) if has_directives else [code]
    lines = (part.strip() if place % 2 else " ".join(as_tokens(language, part)) for place, part in enumerate(parts))
    return "\n".join(filter(None, lines))


def as_plain(language: str, code: str) -> str:
    if language not in TOKENIZED:
        return code
    own = TOKENIZED[language]
    parts = _DIRECTIVE.split(code) if own.has_directives and "\n" in code.strip() else [code]
    if not all(tokens.is_tokenized(part) for part in parts[::2] if part.strip()) or not "".join(parts[::2]).strip():
        return code
    lines = (part if place % 2 else own.token_line.detokenize(part.strip()) for place, part in enumerate(parts))
    return "\n".join(filter(None, lines))


def as_tokens(language: str, code: str) -> list[str]:
    """Returns the same tokens for a function, however it is spaced and whether or not it is tokenized."""
    if language not in TRANSLATABLE:
        return re.findall(r"\w+|\S", code)
    own = TRANSLATABLE[language]
    if not own.has_token_line or not tokens.is_tokenized(code):
        return own.syntax.tokenize(as_plain(language, code)).split()
    line = tokens.respace(code).split()
    return line if "NEW_LINE" in line else own.token_line.regroup(line)  # An indented language's stay as they are.
