"""The summary in a reply. One line of plain text, as CodeXGLUE's systems write, is left as it is."""

import re

from harness.core import Candidates, Prediction
from harness.predictions.replies.markdown import Block, blocks
from harness.predictions.replies.markup import final_answer, joined_subwords, json_answer, tagged

_MAY_HAVE_MARKUP = re.compile(r"""[\n\r:<\[▁Ġ◁\ufeff]|@@| ##|\A\s*+["'`{#*/_>“-]""")
_TAG_FIRST = re.compile(r"(?:^|: )(?:<(?!code)\w+>|\[[A-Z]+\])", re.MULTILINE)
_NAME = r"(?:(?:final|short|brief|code|function|one[- ](?:line|sentence)) )*(?:summary|answer|description|docstring)"
_LABEL = re.compile(rf"[*_#\s]*+{_NAME}(?:[*_]*+:[*_]*+\s*+|[*_]*+$)", re.IGNORECASE)
_COURTESY = r"(?:sure|certainly|okay|ok|of course|absolutely)\b(?:[!,.:]| thing)"
_PREAMBLE = re.compile(
    rf"(?:{_COURTESY}[^\n:.!]*+[:.!]?\s*+)?"
    r"(?:(?:here|below)(?: is|['\u2019]s)\b[^\n:]{0,120}?(?:(?<! ):|(?<! )\.$))?\s*+",
    re.IGNORECASE,
)
_COMMENT = re.compile(r'''"""(.*?)(?:"""|\Z)|\'\'\'(.*?)\'\'\'|/\*+(.*?)\*/|\A\s*((?:(?:#|//)[^\n]*\s*)+)''', re.DOTALL)
_WRAPPED = re.compile(r'''("""|\'\'\'|\*\*|["`*])(?! )((?:(?!\1).)+)\1|“(.+)”|/\*\*(.+)\*/''')
_CODE_LINE = re.compile(r"(?:def|class|func|function|public|private|static|import|end)\b|[@#:{}]|\w+:|.*[{};]$")


def summaries_in(replies: Candidates) -> Prediction:
    """Returns each reply's summary. It keeps the first reply too, if its summary is only a part of it."""
    summaries = list(map(summary_in, replies))
    is_part = bool(replies) and summaries[0].split() != replies[0].split()
    return Prediction(summaries, {"reply": replies[0]} if is_part else {})


def summary_in(reply: str) -> str:
    if not _MAY_HAVE_MARKUP.search(reply):
        return reply
    text = joined_subwords(final_answer(reply)).strip()
    if _TAG_FIRST.search(text):  # Inside a sentence, a tag marks a name.
        text = next(reversed(tagged(re.sub("</?code>", "", text))), text).strip()
    text = json_answer(text) or text
    summary = _unwrapped(_from_blocks(blocks(text)) if re.search("\n|^```", text) else text)
    return reply if summary == reply.strip() else summary


def _from_blocks(found: list[Block]) -> str:
    """What follows the last label, or else the first paragraph that introduces nothing, or else a block's comment."""
    labels = [place for place, block in enumerate(found) if block.kind != "fence" and _LABEL.match(block.text)]
    found = found[labels[-1] :] if labels else found
    for block in found:
        if block.kind == "paragraph" and (sentence := _first_sentence(block.text)):
            if not _unwrapped(sentence).endswith((":", ":**")):
                return sentence
        elif block.kind == "fence" and (sentence := _from_code(block)):
            return sentence
    return next((block.text.strip().partition("\n")[0] for block in found if not _LABEL.fullmatch(block.text)), "")


def _from_code(block: Block) -> str:
    if answer := json_answer(block.text):
        return answer
    if comment := _COMMENT.search(block.text):
        return _first_sentence(re.sub(r"(?m)^\s*(?:[*#]+|//+)", "", comment[comment.lastindex or 0]).strip())
    return "" if block.label not in ("", "text") or _CODE_LINE.match(block.text) else _first_sentence(block.text)


def _first_sentence(paragraph: str) -> str:
    """The first line that says something, with the lines that it wraps onto."""
    lines = [line.strip() for line in paragraph.strip().strip('"').split("\n")]
    while lines and (not re.search(r"\w", _unwrapped(lines[0])) or (len(lines) > 1 and lines[0].endswith(":"))):
        lines.pop(0)
    taken = lines[:1]
    for line in lines[1:]:
        if not re.search(r"\w", line) or re.search(r"[.!?]\W?$", taken[-1]) or _CODE_LINE.match(line):
            break
        taken.append(line)
    return " ".join(taken)


def _unwrapped(line: str) -> str:
    """Returns the line without a preamble, a label, and the quotes or emphasis around all of it."""
    line = line[preamble.end() :] if (preamble := _PREAMBLE.match(line)) else line
    line = line[label.end() :] if (label := _LABEL.match(line)) else line
    return wrapped[wrapped.lastindex or 0].strip() if (wrapped := _WRAPPED.fullmatch(line)) else line
