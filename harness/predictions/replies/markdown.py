"""A reply's blocks, by a Markdown parser, after mending the fences that models misplace."""

import re
from functools import cache
from typing import Any, Literal, NamedTuple

from harness.predictions.replies.markup import LANGUAGE_NAMES, outside_literals

_FENCE = r"(?<!`)`{3,}+"
_LABEL = re.compile(r"[ \t]*+(?:[\w+#-]++(?:[:{ ][^\n()`]*+)?|\{[^\n]*\})?[ \t]*+(?:\n|$)")
_LANGUAGE_BEFORE_CODE = re.compile(rf"(?:{LANGUAGE_NAMES}) ", re.IGNORECASE)
_LATEX_FENCE = re.compile(r"^\\(?:begin|end)\{(?:code|lstlisting|verbatim|minted)\}.*", re.MULTILINE)
_QUOTES_AS_FENCE = re.compile(rf"^'''(?:{LANGUAGE_NAMES})$", re.MULTILINE | re.IGNORECASE)
_MARGIN = re.compile(r"[ \t>]*")


class Block(NamedTuple):
    kind: Literal["heading", "paragraph", "fence"]
    text: str
    label: str = ""
    """The language that a fence names, in lower case."""


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    # Indentation is code's own, and HTML blocks would swallow the fences inside a pair of tags.
    return MarkdownIt("commonmark").disable(["code", "html_block", "reference", "inline", "text_join"])


def blocks(text: str) -> list[Block]:
    found, tokens = [], _parser().parse(_with_fences_mended(_with_backtick_fences(text)))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence":
            found.append(Block("fence", token.content, "".join(re.findall(r"[\w+#]+", token.info.lower())[:1])))
        elif token.type == "inline":
            found.append(Block("heading" if before and before.type == "heading_open" else "paragraph", token.content))
    return found


def _with_backtick_fences(text: str) -> str:
    """Rewrites what models use for a fence: LaTeX's environments, three quotes, or one backtick."""
    if re.fullmatch(r"\s*+`[^`\n]++\n[^`]++`\s*+", text):
        return f"```\n{text.strip().strip('`')}\n```"
    if _QUOTES_AS_FENCE.search(text):
        return re.sub(r"(?m)^'''(?=[\w+]*$)", "```", text)
    return _LATEX_FENCE.sub("```", text)


def _with_fences_mended(text: str) -> str:
    """Gives each fence a line of its own. A reply that continues an open block gets that block's opening fence."""
    fences = list(outside_literals(_FENCE, text))
    if fences and _first_closes_a_block(text, fences):
        return _with_fences_mended(f"```\n{text}")
    parts, done, opening, margin = [], 0, "", ""
    for fence in fences:
        if opening and len(fence[0]) < len(opening):  # A shorter one is the block's content.
            continue
        before, rest = text[done : fence.start()], fence.end()
        line = text[text.rfind("\n", 0, fence.start()) + 1 : fence.start()]
        alone = bool(_MARGIN.fullmatch(line))
        if opening:
            parts += [before, "" if alone else f"\n{margin}", fence[0], "\n"]
            opening = ""
        else:
            opening, margin = fence[0], line if alone else ""
            parts += [before, "" if alone else "\n\n", fence[0]]
            if not _LABEL.match(text, rest):  # The code starts on the fence's line.
                label = _LANGUAGE_BEFORE_CODE.match(text, rest)
                parts.append(f"{label[0] if label else ''}\n{margin}")
                rest = label.end() if label else rest
        done = rest
    return "".join([*parts, text[done:]])


def _first_closes_a_block(text: str, fences: list[re.Match[str]]) -> bool:
    """Only an opening fence has a label, and prose that introduces a block ends with a colon or a full stop."""
    before = text[: fences[0].start()].strip()
    if not before or before.endswith((":", ".", "!", "*")) or re.match(r"[ \t]*+\w", text[fences[0].end() :]):
        return False
    return len(fences) % 2 == 1 or text[fences[1].end() :][:1].isalpha()
